package draft

import (
	"fmt"
	"slices"

	"flowgate/flow/control"
	"flowgate/flow/ledger"
	"flowgate/spec/plan"
	"flowgate/state"
)

// SkipAtGate skips a task that so far exists only in the plan at its gate, or for
// a retry, takes that back. It reports false if the command is for a card of the run.
func (d *Drafter) SkipAtGate(tx *ledger.Tx, c control.Command) (handled bool, err error) {
	document := tx.OpenGate()
	if document == nil || document.Phase != state.PhaseTasks || blocksApproval(document) || c.Card == "" {
		return false, nil
	}
	tasks := d.Files.PlanAt(tx.State, document.Latest().Hash).Tasks
	i := slices.IndexFunc(tasks, func(t plan.Task) bool { return t.Key == c.Card })
	card := tx.Owner(c.Card)
	if i < 0 && card == nil {
		return true, fmt.Errorf("the plan has no task %q", c.Card)
	}
	if card != nil && (i < 0 || card.Block == tasks[i].Block || addedByRun(tx.State, tasks[i]) || landedCard(tx.State, tasks[i]) != nil) {
		return false, nil
	}
	chosen := &state.SkipChosen{Task: c.Card, Fingerprint: tasks[i].Fingerprint(), Withdrawn: c.Verb == control.Retry, By: c.By}
	switch _, skipped := document.Skips[chosen.Fingerprint]; {
	case tasks[i].Ticked:
		return true, fmt.Errorf("task %s is done already", c.Card)
	case chosen.Withdrawn && !skipped:
		return true, fmt.Errorf("task %s is not skipped", c.Card)
	}
	tx.Record(chosen)
	d.refreshTasksGate(tx, document)
	return true, nil
}

// refreshTasksGate opens the tasks gate anew, after a change to what its approval covers.
func (d *Drafter) refreshTasksGate(tx *ledger.Tx, document *state.Document) {
	briefing := &state.Briefing{Agent: document.Briefing.Agent, Sandbox: document.Briefing.Sandbox}
	d.describe(tx.State, briefing)
	tx.Record(&state.GateOpened{OfDocument: state.OfDocument{Document: document.Phase}, Briefing: briefing})
}

// withoutSkipped notes the skipped tasks in a briefing. It returns the completed
// tasks with those ticked, so that no count or forecast includes them.
func withoutSkipped(document *state.Document, p *plan.Plan, completed []plan.Task, b *state.Briefing) []plan.Task {
	if len(document.Skips) == 0 {
		return completed
	}
	tasks := slices.Clone(completed)
	for i := range tasks {
		if by, skipped := document.Skips[p.Tasks[i].Fingerprint()]; skipped && !tasks[i].Ticked {
			tasks[i].Ticked, b.Skipped = true, append(b.Skipped, state.TaskNote{Task: tasks[i].Key, Text: by})
		}
	}
	return tasks
}

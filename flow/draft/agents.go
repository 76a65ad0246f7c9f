package draft

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"flowgate/flow/agent"
	"flowgate/flow/decide"
	"flowgate/spec/plan"
	"flowgate/state"
)

// describeCost says in a briefing how the agents' cost is counted, or that it cannot be.
func (d *Drafter) describeCost(s *state.State, b *state.Briefing) {
	b.NoCost = s.Spent.USD == 0
	for _, role := range []agent.Role{agent.Reviewer, agent.Evaluator, agent.Builder} {
		described := d.Calls.Describe(role)
		b.NoCost = b.NoCost && described.Reports == agent.ReportsNothing
		if described.Reports == agent.ReportsTokens {
			b.CostNote = decide.EstimateNote(described.Name)
		}
	}
}

// assignProtectedFilesToPerson returns the plan's additions, with each task that no builder
// can do made a person's. It notes in the briefing each task with a file that no builder can
// write. A task whose additions a person has changed stays as they left it.
func (d *Drafter) assignProtectedFilesToPerson(s *state.State, p *plan.Plan, additions []plan.Addition, b *state.Briefing) []plan.Addition {
	builder, supplied := d.Calls.Describe(agent.Builder), s.Document(state.PhaseTasks).Supplied
	for i, task := range p.Complete(additions, b.InOrder).Tasks {
		why, forPerson := d.unwritable(s, builder, task)
		if why == "" || task.Ticked || task.Checkpoint() || task.Kind == plan.Delivery || landedCard(s, task) != nil || addedByRun(s, task) {
			continue
		}
		b.Protected = append(b.Protected, state.TaskNote{Task: task.Key, Text: why})
		if !forPerson || supplied.Amended[p.Tasks[i].Fingerprint()] {
			continue
		}
		j := slices.IndexFunc(additions, func(a plan.Addition) bool { return a.Task == task.Key })
		if j < 0 {
			j, additions = len(additions), append(additions, plan.Addition{Task: task.Key})
		}
		additions[j].Kind = string(plan.Human)
	}
	return additions
}

// unwritable says which of a task's Files a builder cannot change, if any, and whether that leaves the task to a person.
func (d *Drafter) unwritable(s *state.State, builder agent.Description, task plan.Task) (why string, forPerson bool) {
	if i := slices.IndexFunc(task.Files, builder.Refuses); i >= 0 {
		return fmt.Sprintf("%s refuses to write %s", builder.Name, task.Files[i]), true
	}
	var notes []string
	for _, file := range task.Files {
		file = path.Join(s.Spec.Subproject, file)
		reason := d.Files.WhyReadOnly(s, file)
		if !s.Spec.InPlace && d.Lanes.Includes(file) {
			reason = "git ignores it"
		}
		if reason != "" {
			notes = append(notes, fmt.Sprintf("no builder can change %s, because %s", file, reason))
		}
	}
	return strings.Join(notes, "; "), len(notes) == len(task.Files)
}

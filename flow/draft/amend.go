package draft

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"flowgate/flow/control"
	"flowgate/flow/ledger"
	"flowgate/spec/plan"
	"flowgate/state"
)

// Amend changes or drops something that was added to the plan, and opens the
// tasks gate anew with the result. It calls no agent.
func (d *Drafter) Amend(tx *ledger.Tx, c control.Command) error {
	c.Document = state.PhaseTasks
	document, _, err := documentAtGate(tx, c)
	if err != nil {
		return err
	}
	if blocksApproval(document) {
		return fmt.Errorf("%s has errors; correct those first", document.Path)
	}
	change := &state.PlanCompleted{By: c.By}
	if c.Card == "" {
		change.Commands, err = d.amendCommands(tx.State, c)
	} else {
		change.Tasks, err = d.amendTask(tx.State, c)
	}
	if err != nil {
		return err
	}
	tx.Record(change)
	d.refreshTasksGate(tx, document)
	return nil
}

func (d *Drafter) amendCommands(s *state.State, c control.Command) (*state.Commands, error) {
	document := s.Document(state.PhaseTasks)
	commands, lines := document.Briefing.Proposed, []string{c.Text}
	var fixed bool
	switch c.Field {
	case plan.AddedSetup:
		commands.Setup, fixed = "", d.Settings.Setup != nil
	case plan.AddedBuild:
		commands.Build, fixed = "", d.Settings.Build != nil
	case plan.AddedQuality:
		fixed = d.Settings.Quality != nil || len(d.researchedQuality(s)) > 0
		commands.Quality, lines = nil, plan.NonBlankLines(c.Text)
	default:
		return nil, fmt.Errorf("the project has no command %q; use setup, build or quality, or name a task", c.Field)
	}
	if fixed {
		return nil, fmt.Errorf("the %s command comes from a setting or the research: change it with the `%[1]s` setting", c.Field)
	}
	for _, line := range lines {
		if strings.TrimSpace(line) == "" {
			continue
		}
		if err := addCommand(&commands, plan.Line{Field: c.Field, Value: plan.AsCode(line)}); err != nil {
			return nil, fmt.Errorf("that cannot be the %s command: %w", c.Field, err)
		}
	}
	return &commands, nil
}

func (d *Drafter) amendTask(s *state.State, c control.Command) (map[string]plan.Addition, error) {
	document := s.Document(state.PhaseTasks)
	p := d.Files.PlanAt(s, document.Latest().Hash)
	i := slices.IndexFunc(p.Tasks, func(t plan.Task) bool { return t.Key == c.Card })
	switch {
	case i < 0:
		return nil, fmt.Errorf("the plan has no task %s", c.Card)
	case p.Tasks[i].Ticked || landedCard(s, p.Tasks[i]) != nil:
		return nil, fmt.Errorf("task %s is done already", c.Card)
	case addedByRun(s, p.Tasks[i]):
		return nil, fmt.Errorf("the run added task %s; edit it in %s", c.Card, document.Path)
	}
	additions := slices.Clone(document.Briefing.Additions)
	addition, text := plan.Addition{Task: c.Card}, strings.TrimSpace(c.Text)
	if j := slices.IndexFunc(additions, func(a plan.Addition) bool { return a.Task == c.Card }); j >= 0 {
		if c.Field != "" {
			addition = additions[j]
		}
		additions = slices.Delete(additions, j, j+1)
	} else if text == "" {
		return nil, fmt.Errorf("nothing was added to task %s", c.Card)
	}
	if c.Field == plan.AddedVerify {
		text = plan.AsCode(text)
	}
	if c.Field != "" || text != "" {
		if err := addition.Set(c.Field, text); err != nil {
			return nil, err
		}
	}
	completed := p.Complete(append(additions, addition), document.Briefing.InOrder)
	if text != "" {
		if err := whyNotUsed(completed, i, c.Field); err != nil {
			return nil, fmt.Errorf("the %s of task %s stays as it was: %w", c.Field, c.Card, err)
		}
	}
	return map[string]plan.Addition{p.Tasks[i].Fingerprint(): addition}, nil
}

// whyNotUsed says why a field that a person has given the task at an index is not in the completed plan.
func whyNotUsed(completed plan.Completed, i int, field plan.Field) error {
	if len(completed.Refused) > 0 {
		return errors.New(completed.Refused[0].Why)
	}
	if supplied := completed.Tasks[i].Supplied; supplied == nil || !slices.ContainsFunc(supplied.Lines(), func(l plan.Line) bool { return l.Field == field }) {
		return errors.New("the plan already gives that field, or a task of this kind has none; edit the plan instead")
	}
	return nil
}

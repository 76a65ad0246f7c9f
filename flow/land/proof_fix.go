package land

import (
	"cmp"
	"context"
	"slices"

	"flowgate/spec/card/excerpt"
	"flowgate/spec/plan"
	"flowgate/state"
)

// excuse drops the failures that a reviewer says later work has outdated. Only a
// task's own check can be excused, and only while it is red.
func (p *Prover) excuse(ctx context.Context, todo *proofPlan, ended *state.FinalProofEnded) error {
	var red []RedCheck
	for _, failure := range ended.Failed {
		if failure.Task != "" && failure.Remedy == "" {
			red = append(red, RedCheck{failure.Task, *resultOf(ended, failure.Command)})
		}
	}
	if len(red) == 0 {
		return nil
	}
	excuses, err := p.Excuse(ctx, todo.commit, red)
	ended.Failed = slices.DeleteFunc(ended.Failed, func(failure state.ProofFailure) bool {
		tasks := todo.tasks[failure.Command]
		i := slices.IndexFunc(excuses, func(excuse state.TaskNote) bool { return slices.Contains(tasks, excuse.Task) })
		if i < 0 || failure.Task == "" {
			return false
		}
		for _, key := range tasks { // the same command is the same check
			ended.Superseded = append(ended.Superseded, state.TaskNote{Task: key, Text: excuses[i].Text})
		}
		return true
	})
	return err
}

// maxProofFixes bounds the fix tasks of one round. The next round sees the rest again.
const maxProofFixes = 8

// fixes makes a task of each failure that a builder can fix. They run one after
// another: red checks often have one cause, and a fix whose check is green by its turn needs no builder.
func (p *Prover) fixes(s *state.State, failures []state.ProofFailure) (fixes []state.TaskAdded) {
	last := s.Cards[len(s.Cards)-1]
	after, ids := last.Key, []string{}
	for _, failure := range failures {
		if failure.Remedy != "" || len(fixes) == maxProofFixes {
			continue
		}
		about, command := cmp.Or(s.Card(failure.Task), last), excerpt.Span(failure.Command)
		task := plan.Task{
			ID: p.Branch.Files.NextID(s, about.Key, ids...), Kind: plan.Fix, FixOf: about.Key, Depends: slices.Clone(ids),
			Title:    excerpt.Headline("Make " + command + " pass"),
			Do:       "Every task has landed, and this command fails in a fresh clone. Find the cause and fix it, without weakening any check or undoing what another task did",
			DoneWhen: "The command passes, and so do the checks of the other tasks",
			Check:    plan.Check{Text: command, Command: failure.Command},
			Subject:  excerpt.Headline("fix: make " + command + " pass"),
		}
		if failure.Task != "" {
			task.Title, task.Subject = "Make the check of task "+about.Key+" pass again", excerpt.Headline("fix: restore \""+about.Title+"\"")
		}
		if about.Serves { // its command passes only beside the server
			task.Check = plan.Check{}
			task.Do += ". The command is " + command
		}
		fixes = append(fixes, state.TaskAdded{Task: plan.Added(task, last.Phase), Origin: state.Origin{After: after, Proof: true}})
		after, ids = task.ID, append(ids, task.ID)
	}
	return fixes
}

package land

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"flowgate/flow/check"
	"flowgate/flow/lane"
	"flowgate/state"
)

// check runs what the candidates have not been proven with. Tasks that passed separately may
// fail together, so that is their own checks, and those of the tasks that landed
// since they began. Each distinct command runs once, on the last candidate's files.
func (b *batch) check(ctx context.Context, candidates []candidate) (failure *state.Failure, err error) {
	own, others, err := b.dueChecks(ctx, candidates)
	if err != nil || len(own)+len(others) == 0 {
		return nil, err
	}
	const where = "on the branch as it is now, "
	err = b.Checks.With(ctx, lane.ForProof, func(w *check.Workspace) error {
		err := w.Load(ctx, lane.Tree{Base: candidates[len(candidates)-1].end()})
		if failed, ok := errors.AsType[*check.PrepareFailed](err); ok {
			failure = cmp.Or(w.Fault(failed.Result, ""), failed.Result.Failure(where+failed.Step()))
			return nil
		}
		if err != nil {
			return err
		}
		due := slices.Concat(own, others)
		results, err := w.CheckAll(ctx, commandsOf(due))
		for i, result := range results {
			if result.Green() {
				continue
			}
			// Another task's check that is red without this work, too, is for the final proof to deal with.
			if i >= len(own) {
				if already, err := b.redOnTip(ctx, w, result.Command); err != nil {
					return err
				} else if already {
					continue
				}
			}
			failure = cmp.Or(w.Fault(&result, ""), result.Failure(where+"the check of "+due[i].Task))
			break
		}
		return err
	})
	if failure != nil && candidates[0].reformatted {
		failure.Summary = "after a commit hook changed the files, " + failure.Summary
	}
	return failure, err
}

func (b *batch) redOnTip(ctx context.Context, w *check.Workspace, command string) (bool, error) {
	if err := w.LoadAnyway(ctx, lane.Tree{Base: b.tip}); err != nil {
		return false, err
	}
	result, err := w.Check(ctx, command)
	return err == nil && !result.Green(), err
}

func (b *batch) dueChecks(ctx context.Context, candidates []candidate) (own, others []state.TaskNote, err error) {
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return !c.changes })
	var ownKeys, otherKeys, forks []string
	for _, c := range candidates {
		if len(candidates) > 1 || c.Base != b.tip || c.reformatted {
			ownKeys = append(ownKeys, c.keys...)
		}
		if c.Forked != b.tip && !slices.Contains(forks, c.Forked) {
			landed, err := b.Landed(ctx, c.Forked+".."+b.tip)
			if err != nil {
				return nil, nil, err
			}
			forks, otherKeys = append(forks, c.Forked), append(otherKeys, landed...)
		}
	}
	b.Ledger.View(func(s *state.State) {
		seen := map[string]bool{}
		distinct := func(keys []string, status state.Status) (checks []state.TaskNote) {
			for _, key := range keys {
				// A server's checks pass only in their own order, beside that server.
				if c := s.Card(key); c != nil && c.Status == status && !c.Check.Judged && !c.Serves && c.Superseded == "" && !seen[c.Check.Command] {
					seen[c.Check.Command], checks = true, append(checks, state.TaskNote{Task: key, Text: c.Check.Command})
				}
			}
			return checks
		}
		own, others = distinct(ownKeys, state.Evaluated), distinct(otherKeys, state.Done)
	})
	return own, others, nil
}

func commandsOf(checks []state.TaskNote) []string {
	commands := make([]string, len(checks))
	for i, c := range checks {
		commands[i] = c.Text
	}
	return commands
}

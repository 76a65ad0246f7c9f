package check

import (
	"context"
	"errors"
	"fmt"

	"flowgate/flow/lane"
	"flowgate/state"
)

// Baseline shows that a lane can be set up, and notes which of the build and the quality commands pass before any work.
func (r *Runner) Baseline(ctx context.Context) error {
	var commands state.Commands
	var unasked, open bool
	r.Ledger.Look(func(s *state.State) {
		// Whoever resumes after the warning has chosen to go on.
		commands, unasked, open = s.Commands, s.Spec.Quick || len(s.Baseline) > 0, s.WorkLeft()
	})
	if !open || commands.Equal(state.Commands{}) {
		return r.Ledger.Record(&state.BaselineTaken{})
	}
	tip, err := r.tip(ctx)
	if err != nil {
		return err
	}
	taken := &state.BaselineTaken{}
	var onlyInCheckout string
	err = r.With(ctx, lane.ForProof, func(w *Workspace) (err error) {
		w.commands.Build = "" // it is tried below, where a failure is only noted
		if err := w.Show(ctx, lane.Tree{Base: tip}); err != nil {
			if failed, ok := errors.AsType[*PrepareFailed](err); ok {
				fault := w.Blame(failed)
				return fmt.Errorf("a lane cannot be set up: %s. %s, then `flowgate run`\n%s", fault.Summary, fault.Cure, fault.Output)
			}
			return err
		}
		w.commands.Build, w.current = commands.Build, commands.Build == ""
		if taken.Results, err = w.CheckAll(ctx, commands.Standing()); err == nil && w.Lane.Private() {
			onlyInCheckout, err = r.passesInCheckout(ctx, taken.Results)
		}
		return err
	})
	if err != nil {
		return err
	}
	if onlyInCheckout != "" {
		return r.Ledger.Record(taken, lanesCannotBuild(onlyInCheckout, unasked))
	}
	return r.Ledger.Record(taken)
}

// passesInCheckout finds a command that was red in a lane and is green in the
// user's checkout. Where commands are confined, it can only read there.
func (r *Runner) passesInCheckout(ctx context.Context, results []state.CheckResult) (string, error) {
	for _, inLane := range results {
		if inLane.Green() {
			continue
		}
		result, err := r.run(ctx, command{line: inLane.Command, dir: r.Repo.Root, readOnly: true})
		if err != nil || result.Green() {
			return inLane.Command, err
		}
	}
	return "", nil
}

func lanesCannotBuild(command string, unasked bool) state.Body {
	text := fmt.Sprintf("`%s` passes in your checkout but not in a lane, which lacks your uncommitted and ignored files. "+
		"Name those in .worktreeinclude or set `setup`; or work in the checkout with `flowgate run --in-place`", command)
	if unasked {
		return &state.Noticed{Text: text}
	}
	return &state.Paused{Reason: state.PausedLanes, Message: text + "; or go on as it is with `flowgate run`"}
}

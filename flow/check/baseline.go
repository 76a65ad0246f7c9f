package check

import (
	"context"
	"fmt"

	"flowgate/state"
)

// Baseline shows that a lane can be set up, and notes which quality commands
// pass before any work: only those count against the run.
func (l *Runner) Baseline(ctx context.Context) error {
	var commands state.Commands
	var unasked, open bool
	l.Ledger.Look(func(s *state.State) {
		// Whoever resumes after the warning has chosen to go on.
		commands, unasked = s.Commands, s.Spec.Quick || len(s.Baseline) > 0
		open = s.WorkLeft()
	})
	if !open || commands.Equal(state.Commands{}) {
		return l.Ledger.Record(&state.BaselineTaken{})
	}
	tip, err := l.Repo.Tip(ctx, l.Branch)
	if err != nil {
		return err
	}
	var results []state.CheckResult
	var onlyInCheckout string
	err = l.With(ctx, tip, func(b *Workspace) error {
		for _, command := range commands.Quality {
			result, err := b.Check(ctx, command)
			if err != nil {
				return err
			}
			results = append(results, *result)
			if result.Green() || b.Lane.InPlace() || onlyInCheckout != "" {
				continue
			}
			if result, err = l.Run(ctx, Check{Command: command, Dir: l.Repo.Root}); err != nil {
				return err
			}
			if result.Green() {
				onlyInCheckout = command
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	events := []state.Body{&state.BaselineTaken{Results: results}}
	if onlyInCheckout != "" {
		events = append(events, lanesCannotBuild(onlyInCheckout, unasked))
	}
	return l.Ledger.Record(events...)
}

func lanesCannotBuild(command string, unasked bool) state.Body {
	text := fmt.Sprintf("`%s` passes in your checkout but not in a lane, which lacks your uncommitted and ignored files. "+
		"Name those in .worktreeinclude or set `setup`; or work in the checkout with `flowgate run --in-place`", command)
	if unasked {
		return &state.Noticed{Text: text}
	}
	return &state.Paused{Reason: state.PausedLanes, Message: text + "; or go on as it is with `flowgate run`"}
}

package build

import (
	"context"
	"fmt"

	"flowgate/flow/agent/calls"
	"flowgate/flow/ledger"
	"flowgate/flow/specfiles"
	"flowgate/state"
)

// accepted reports whether the cards and the commands are those that were last approved.
func accepted(s *state.State) bool {
	tasks := s.Document(state.PhaseTasks)
	return s.Accepted == tasks.Approval.Hash && s.Commands.Equal(tasks.Briefing.Commands)
}

// putInForce makes the approved plan the run's. It may replace a blocked card, so
// what a person has done in that card's lane is saved first.
func (l *Loop) putInForce(ctx context.Context) error {
	for key := range l.kept.all() {
		kept, err := l.saveKept(ctx, key)
		if err != nil {
			return err
		}
		if kept != nil {
			l.kept.set(key, kept)
		}
	}
	return l.Ledger.Update(func(tx *ledger.Tx) error {
		if tx.Phase() == state.PhaseRun && !accepted(tx.State) {
			l.accept(tx)
		}
		return nil
	})
}

// accept makes cards of the approved plan, and fixes the budget that was shown with it.
func (l *Loop) accept(tx *ledger.Tx) {
	tasks := tx.Document(state.PhaseTasks)
	p := l.Files.PlanAt(tx.State, tasks.Approval.Hash)
	tx.Record(
		&state.PlanAccepted{Hash: tasks.Approval.Hash, Phases: p.Phases, Tasks: specfiles.Tasks(p.Tasks), Commands: tasks.Briefing.Commands},
		&state.BudgetSet{Budget: tasks.Briefing.Budget},
	)
}

// baseline shows that a lane can be set up, and notes which quality commands
// pass before any work: only those count against the run.
func (l *Loop) baseline(ctx context.Context) error {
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
	tip, err := l.Branch.Tip(ctx)
	if err != nil {
		return err
	}
	var results []state.CheckResult
	var onlyInCheckout string
	err = l.atBench(ctx, tip, func(b *bench) error {
		for _, command := range commands.Quality {
			result, err := b.check(ctx, command)
			if err != nil {
				return err
			}
			results = append(results, *result)
			if result.Green() || b.lane.InPlace() || onlyInCheckout != "" {
				continue
			}
			if result, err = l.Calls.Run(ctx, calls.Check{Command: command, Dir: l.Repo.Root}); err != nil {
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

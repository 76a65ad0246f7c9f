package check

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/flow/proc"
	"flowgate/state"
)

// Workspace is a lane in use. It knows what the lane holds, and so resets it only
// when something may have changed that.
type Workspace struct {
	*Runner
	Lane  lane.Lane
	Scope *proc.Scope // of tasks that share a server

	Base, Work string // what the lane was last made to hold
	Touched    bool   // a process has run in it since
	Keep       bool   // it holds a blocked card

	Resting sync.WaitGroup // the lane is being readied for the next card
}

func (l *Runner) Take(ctx context.Context) (*Workspace, error) {
	taken, err := l.Lanes.Take(ctx)
	if err != nil {
		return nil, err
	}
	l.active.Add(1)
	return &Workspace{Runner: l, Lane: taken}, nil
}

func (b *Workspace) Leave(ctx context.Context) error {
	b.Scope.Close()
	b.active.Add(-1)
	if b.Keep {
		return nil
	}
	defer b.Lanes.Put(b.Lane)
	if !b.Lane.InPlace() {
		return nil
	}
	// The checkout is left on the branch's tip. Unlanded work is under its ref.
	ctx = context.WithoutCancel(ctx)
	tip, err := b.Repo.Tip(ctx, b.Branch)
	if err != nil {
		return err
	}
	return b.Lane.Reset(ctx, lane.Tree{Base: tip})
}

// With calls use with a Workspace that is ready to build a commit. In place the
// branch can't go back, so the Workspace is at its tip.
func (l *Runner) With(ctx context.Context, commit string, use func(*Workspace) error) (err error) {
	b, err := l.Take(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.Leave(ctx)) }()
	if b.Lane.InPlace() {
		if commit, err = l.Repo.Tip(ctx, l.Branch); err != nil {
			return err
		}
	}
	if err := b.Show(ctx, commit, ""); err != nil {
		return err
	}
	return use(b)
}

// Lend lends a lane that is ready to build a commit. Until the plan is in
// force, that is never the checkout: a person may still be working there.
func (l *Runner) Lend(ctx context.Context, commit string, use func(lane.Lane) error) error {
	if ledger.Read(l.Ledger, (*state.State).Phase) != state.PhaseRun {
		return l.Spare.With(ctx, lane.Tree{Base: commit}, use)
	}
	return l.With(ctx, commit, func(b *Workspace) error { return use(b.Lane) })
}

// Show makes the lane hold exactly some work on a base, ready to build.
func (b *Workspace) Show(ctx context.Context, base, work string) error {
	var setup string
	var overlay []lane.File
	stale := b.Touched || b.Base != base || b.Work != cmp.Or(work, base)
	b.Ledger.Look(func(s *state.State) {
		if setup = s.Commands.Setup; stale {
			overlay = b.Files.Uncommitted(s)
		}
	})
	if stale {
		if err := b.Lane.Reset(ctx, lane.Tree{Base: base, Work: work, Overlay: overlay}); err != nil {
			return err
		}
		b.Holds(base, work)
	}
	return b.Lane.Prepare(ctx, setup, b.Settings.CheckTimeout)
}

// Rest readies the lane for the next card while this one lands. Wait for
// b.Resting before using it again.
func (b *Workspace) Rest(ctx context.Context, commit string) {
	if b.Scope == nil { // a server may go on writing there
		b.Resting.Go(func() { _ = b.Lane.Rest(ctx, commit) }) // the next reset tries again, and reports
	}
}

func (b *Workspace) Holds(base, work string) {
	b.Base, b.Work, b.Touched = base, cmp.Or(work, base), false
}

// try runs a command once, beside other checks or alone.
func (b *Workspace) try(ctx context.Context, command string, share int64, timeout time.Duration) (*state.CheckResult, error) {
	leave, err := b.lock.acquire(ctx, share)
	if err != nil {
		return nil, err
	}
	defer leave()
	b.Touched = true
	return b.Run(ctx, Check{Command: command, Dir: b.Lane.Dir(), Env: b.Lane.Env(), Timeout: timeout, Scope: b.Scope})
}

// Check runs a command that should pass. Lanes share ports and databases, so
// if it goes red in company, it is the rerun with no other check that counts.
func (b *Workspace) Check(ctx context.Context, command string) (*state.CheckResult, error) {
	company := b.active.Load() > 1
	result, err := b.try(ctx, command, shared, 0)
	if err != nil || result.Green() || !company && b.active.Load() == 1 {
		return result, err
	}
	return b.Again(ctx, command, 0)
}

// Again reruns a command with no other check beside it.
func (b *Workspace) Again(ctx context.Context, command string, timeout time.Duration) (*state.CheckResult, error) {
	// What the first run left behind must not turn the second green.
	if err := b.Show(ctx, b.Base, b.Work); err != nil {
		return nil, err
	}
	return b.try(ctx, command, exclusive, timeout)
}

// Once runs a command beside other checks, and takes its result as it is.
func (b *Workspace) Once(ctx context.Context, command string, timeout time.Duration) (*state.CheckResult, error) {
	return b.try(ctx, command, shared, timeout)
}

// ShowCard puts a card's work in the lane. If that work is what keeps the lane
// from being set up, it is the card's failure and not the run's.
func (b *Workspace) ShowCard(ctx context.Context, card *state.Card) (*state.Failure, error) {
	err := b.Show(ctx, card.Base, card.Tree())
	if failed, ok := errors.AsType[*lane.SetupFailed](err); ok && card.Tree() != card.Base {
		return &state.Failure{Cause: state.CauseRed, Summary: "the set-up command fails with this work", Output: failed.Output}, nil
	}
	return nil, err
}

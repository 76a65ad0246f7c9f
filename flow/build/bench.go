package build

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"flowgate/flow/agent/calls"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/flow/proc"
	"flowgate/state"
)

// bench is a lane in use. It knows what the lane holds, and so resets it only
// when something may have changed that.
type bench struct {
	*Loop
	lane  *lane.Lane
	scope *proc.Scope // of tasks that share a server

	base, work string // what the lane was last made to hold
	touched    bool   // a process has run in it since
	keep       bool   // it holds a blocked card

	resting sync.WaitGroup // the lane is being readied for the next card
}

func (l *Loop) takeBench(ctx context.Context) (*bench, error) {
	taken, err := l.Lanes.Take(ctx)
	if err != nil {
		return nil, err
	}
	l.active.Add(1)
	return &bench{Loop: l, lane: taken}, nil
}

func (b *bench) leave(ctx context.Context) error {
	b.scope.Close()
	b.active.Add(-1)
	if b.keep {
		return nil
	}
	defer b.Lanes.Put(b.lane)
	if !b.lane.InPlace() {
		return nil
	}
	// The checkout is left on the branch's tip. Unlanded work is under its ref.
	ctx = context.WithoutCancel(ctx)
	tip, err := b.Branch.Tip(ctx)
	if err != nil {
		return err
	}
	return b.lane.Reset(ctx, lane.Tree{Base: tip})
}

// atBench calls use with a bench that is ready to build a commit. In place the
// branch can't go back, so the bench is at its tip.
func (l *Loop) atBench(ctx context.Context, commit string, use func(*bench) error) (err error) {
	b, err := l.takeBench(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.leave(ctx)) }()
	if b.lane.InPlace() {
		if commit, err = l.Branch.Tip(ctx); err != nil {
			return err
		}
	}
	if err := b.show(ctx, commit, ""); err != nil {
		return err
	}
	return use(b)
}

// Lend lends a lane that is ready to build a commit. Until the plan is in
// force, that is never the checkout: a person may still be working there.
func (l *Loop) Lend(ctx context.Context, commit string, use func(*lane.Lane) error) error {
	if ledger.Read(l.Ledger, (*state.State).Phase) != state.PhaseRun {
		return l.Spare.With(ctx, lane.Tree{Base: commit}, use)
	}
	return l.atBench(ctx, commit, func(b *bench) error { return use(b.lane) })
}

// show makes the lane hold exactly some work on a base, ready to build.
func (b *bench) show(ctx context.Context, base, work string) error {
	var setup string
	var overlay []lane.File
	stale := b.touched || b.base != base || b.work != cmp.Or(work, base)
	b.Ledger.Look(func(s *state.State) {
		if setup = s.Commands.Setup; stale {
			overlay = b.Files.Uncommitted(s)
		}
	})
	if stale {
		if err := b.lane.Reset(ctx, lane.Tree{Base: base, Work: work, Overlay: overlay}); err != nil {
			return err
		}
		b.holds(base, work)
	}
	return b.lane.Prepare(ctx, setup, b.Settings.CheckTimeout)
}

// rest readies the lane for the next card while this one lands. Wait for
// b.resting before using it again.
func (b *bench) rest(ctx context.Context, commit string) {
	if b.scope == nil { // a server may go on writing there
		b.resting.Go(func() { _ = b.lane.Rest(ctx, commit) }) // the next reset tries again, and reports
	}
}

func (b *bench) holds(base, work string) {
	b.base, b.work, b.touched = base, cmp.Or(work, base), false
}

// try runs a command once, beside other checks or alone.
func (b *bench) try(ctx context.Context, command string, share int64, timeout time.Duration) (*state.CheckResult, error) {
	leave, err := b.checks.take(ctx, share)
	if err != nil {
		return nil, err
	}
	defer leave()
	b.touched = true
	return b.Calls.Run(ctx, calls.Check{Command: command, Dir: b.lane.Dir, Env: b.lane.Env(), Timeout: timeout, Scope: b.scope})
}

// check runs a command that should pass. Lanes share ports and databases, so
// if it goes red in company, it is the rerun with no other check that counts.
func (b *bench) check(ctx context.Context, command string) (*state.CheckResult, error) {
	company := b.active.Load() > 1
	result, err := b.try(ctx, command, beside, 0)
	if err != nil || result.Green() || !company && b.active.Load() == 1 {
		return result, err
	}
	return b.again(ctx, command, 0)
}

// again reruns a command with no other check beside it.
func (b *bench) again(ctx context.Context, command string, timeout time.Duration) (*state.CheckResult, error) {
	// What the first run left behind must not turn the second green.
	if err := b.show(ctx, b.base, b.work); err != nil {
		return nil, err
	}
	return b.try(ctx, command, alone, timeout)
}

// request starts a request for an agent that works at this bench.
func (b *bench) request(r calls.Request) calls.Request {
	b.touched = true
	r.Lane, r.Scope = b.lane, b.scope
	return r
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"flowgate/flow"
	"flowgate/flow/host"
	"flowgate/flow/ledger"
	"flowgate/state"
)

// flushTimeout is how long an interrupted run waits for a reader that has stopped reading.
const flushTimeout = 3 * time.Second

// runHeadless coordinates in the foreground, and prints what happens. The
// printer reads the journal like any viewer, so stdout never holds up the work.
func (p project) runHeadless(ctx context.Context, l launch, shown display) error {
	surviveHangup()
	coordinator, server, err := p.serveWhenFree(ctx, l.name, l.mode)
	if err != nil {
		return err
	}
	out := newPrinter(os.Stdout, shown.json)
	if !l.fresh {
		out.from = coordinator.From()
	}
	printed := make(chan error, 1)
	go func() {
		feed, err := ledger.Follow(p.Journal(l.name), coordinator.Await)
		if err == nil {
			defer feed.Close()
			err = out.follow(context.WithoutCancel(ctx), feed, func() bool { return false })
		}
		printed <- err
	}()
	if l.autoplay {
		p.joinAsDemoUser(ctx, l.name, coordinator)
	}
	outcome, err := coordinator.Run(ctx)
	server.Close()

	gaveUp := make(chan struct{})
	defer context.AfterFunc(ctx, func() { time.AfterFunc(flushTimeout, func() { close(gaveUp) }) })()
	select {
	case <-gaveUp:
		return ctx.Err()
	case printErr := <-printed:
		if errors.Is(err, flow.ErrMoved) {
			if moved, reopenErr := flow.Reopen(ctx, l.name); reopenErr == nil {
				warn("the repository was moved; the run continues in " + moved.Repo.Root)
				return project{moved}.runHeadless(ctx, launch{name: l.name, mode: flow.Mode{Preflight: true}}, shown)
			}
		}
		if err = cmp.Or(err, printErr); err != nil {
			outcome = state.Incomplete
		}
	}
	out.summarise(outcome)
	return cmp.Or(failed(err), ended(outcome))
}

// follow prints a spec's events as a viewer of its coordinator.
func (p project) follow(ctx context.Context, name string, shown display) error {
	return p.printUntil(ctx, name, shown, 0, func(s *state.State) bool { return s.Outcome() != state.Waiting })
}

// printUntil prints the events after from, until the coordinator is idle in a state that is final.
func (p project) printUntil(ctx context.Context, name string, shown display, from int, final func(*state.State) bool) error {
	client, err := p.observe(ctx, name, host.Viewer{Name: p.person(ctx, shown.as), ReadOnly: true})
	if err != nil {
		return err
	}
	defer client.Close()
	known, err := p.Load(ctx, name)
	if err != nil {
		return err
	}
	out := newPrinter(os.Stdout, shown.json)
	out.from = from
	// A detached coordinator stays alive while anyone watches, so waiting for it to exit would never end.
	over := func() bool {
		s := out.state
		return s.Seq >= known.Seq && out.idle && final(s)
	}
	if err := out.follow(ctx, client, over); err != nil {
		return failed(err)
	}
	out.summarise(out.state.Outcome())
	return ended(out.state.Outcome())
}

// Package uitest scripts a spec from event bodies, and drives screens over it.
package uitest

import (
	"context"
	"slices"
	"sync"
	"time"

	"flowgate/flow/control"
	"flowgate/state"
)

// Run is a scripted coordinator: a control.Run whose journal a test writes.
type Run struct {
	// Reply, if set, answers each command with a refusal or the events it causes.
	Reply func(control.Command) ([]state.Body, error)

	mu      sync.Mutex
	clock   time.Time
	present bool
	state   state.State
	events  []state.Event
	sent    []control.Command
	changed chan struct{}
}

// Script starts a journal. Its events are a second apart, and begin in the past.
func Script(bodies ...state.Body) *Run {
	r := &Run{clock: time.Now().Add(-10 * time.Minute), changed: make(chan struct{})}
	return r.Add(bodies...)
}

// Add appends events, and panics at one that the fold refuses. A question or a
// comment with no ID gets its event's number, and a call the next free one.
func (r *Run) Add(bodies ...state.Body) *Run {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, body := range bodies {
		if r.clock = r.clock.Add(time.Second); r.present {
			r.clock = time.Now()
		}
		event := state.Event{Seq: len(r.events) + 1, At: r.clock, Body: body}
		switch b := body.(type) {
		case *state.Asked:
			fill(&b.ID, event.Seq)
		case *state.Commented:
			fill(&b.ID, event.Seq)
		case *state.CallStarted:
			fill(&b.ID, len(r.state.Calls)+1)
		}
		if err := r.state.Apply(event); err != nil {
			panic(err)
		}
		r.events = append(r.events, event)
	}
	close(r.changed)
	r.changed = make(chan struct{})
	return r
}

// Now moves the journal's clock to the present, so that what follows is news.
func (r *Run) Now() *Run {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.present = true
	return r
}

func fill(id *int, with int) {
	if *id == 0 {
		*id = with
	}
}

// Events returns the journal so far.
func (r *Run) Events() []state.Event {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clip(r.events)
}

// State folds the journal so far into a State of the caller's own.
func (r *Run) State() *state.State {
	s, _ := state.Fold(r.Events()) // Add has folded them once already
	return s
}

// Sent returns the commands received so far, refused ones included.
func (r *Run) Sent() []control.Command {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.sent)
}

// Since implements control.Run. It gives ErrGone after a CoordinatorExited.
func (r *Run) Since(ctx context.Context, seq int) ([]state.Event, error) {
	for {
		r.mu.Lock()
		events, live, changed := slices.Clip(r.events[seq:]), r.state.Live, r.changed
		r.mu.Unlock()
		switch {
		case len(events) > 0:
			return events, nil
		case !live:
			return nil, control.ErrGone
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Send implements control.Run.
func (r *Run) Send(_ context.Context, c control.Command) error {
	r.mu.Lock()
	r.sent = append(r.sent, c)
	r.mu.Unlock()
	if r.Reply == nil {
		return nil
	}
	bodies, err := r.Reply(c)
	r.Add(bodies...)
	return err
}

// Close lets a Run stand for an attachment.
func (*Run) Close() error { return nil }

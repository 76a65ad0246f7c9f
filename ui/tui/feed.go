package tui

import (
	"errors"
	"fmt"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/control"
	"flowgate/state"
)

// batch is what one call of Since gave.
type batch struct {
	session *session
	events  []state.Event
	err     error
}

// readEvents puts batches on a channel, so that catchUp can wait for one with a time limit.
func (s *session) readEvents() {
	for seq := 0; ; {
		events, err := s.run.Since(s.ctx, seq)
		select {
		case s.batches <- batch{s, events, err}:
		case <-s.ctx.Done():
			return
		}
		if err != nil {
			return
		}
		seq += len(events)
	}
}

// catchUp applies events until it sees one that is newer than the attachment, such as the
// record of this viewer's arrival. It also stops when the journal has been quiet for a moment.
func (s *session) catchUp() error {
	const silence = 250 * time.Millisecond
	var silent <-chan time.Time
	for !s.live() && !s.c.Gone {
		select {
		case b := <-s.batches:
			if err := s.apply(b); err != nil && (s.c.State.Seq == 0 || !errors.Is(err, control.ErrGone)) {
				return err
			}
			silent = time.After(silence)
		case <-silent:
			return nil
		case <-s.ctx.Done():
			return s.ctx.Err()
		}
	}
	return nil
}

// live reports whether the last event happened since the attachment.
func (s *session) live() bool { return !s.c.State.Updated.Before(s.since) }

func (s *session) apply(b batch) error {
	err := b.err
	for _, event := range b.events {
		if err = s.c.State.Apply(event); err != nil {
			break
		}
		s.history.add(s.c.State, event)
	}
	s.c.Gone, s.needs = s.c.Gone || errors.Join(err, b.err) != nil, s.c.State.Needs()
	return err
}

func (s *session) listen() tea.Cmd {
	if s.c.Gone {
		return nil
	}
	return func() tea.Msg {
		select {
		case b := <-s.batches:
			return b
		case <-s.ctx.Done():
			return nil
		}
	}
}

// applyBatch applies a live batch.
func (a *app) applyBatch(b batch) tea.Cmd {
	s := b.session
	if s != a.session {
		return nil
	}
	before := s.needs
	if err := s.apply(b); err != nil && !errors.Is(err, control.ErrGone) {
		a.fail(fmt.Errorf("lost the connection to the background process (%w): press ctrl+r to attach again", err))
	}
	a.showPullWhenFound(b.events)
	var notify tea.Cmd
	if message := s.notificationText(before, b.events); message != "" && a.Notify {
		notify = a.writeSequence(notification(s.c.State.Spec.Name, message))
	}
	return tea.Batch(notify, s.listen(), a.announceChanges(append([]state.Event{}, b.events...)))
}

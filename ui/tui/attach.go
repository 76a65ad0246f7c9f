package tui

import (
	"context"
	"errors"
	"fmt"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/control"
	"flowgate/state"
	"flowgate/ui/kit"
)

// opening is a spec that is being attached to.
type opening struct {
	name   string
	since  time.Time
	needed bool // the command line named it, so the app fails without it
	cancel context.CancelFunc
	typed  []tea.KeyMsg
}

type opened struct {
	opening *opening
	session *session
	err     error
}

// batch is what one call of Since gave.
type batch struct {
	session *session
	events  []state.Event
	err     error
}

// open attaches to a spec, and folds its history away from the keys and the screen.
func (a *app) open(name string, resume bool) tea.Cmd {
	attach := a.Project.Attach
	if resume {
		attach = a.Project.Resume
	}
	ctx, cancel := context.WithCancel(a.ctx)
	o, c := &opening{name: name, since: time.Now(), cancel: cancel}, a.newContext(ctx, new(state.State))
	a.opening, a.cover = o, nil
	return func() tea.Msg {
		run, err := attach(ctx, name)
		if err != nil {
			cancel()
			return opened{o, nil, err}
		}
		s := newSession(c, run, o)
		go s.pump()
		if err := s.catchUp(); err != nil {
			s.close()
			return opened{o, nil, fmt.Errorf("open %s: %w", name, err)}
		}
		return opened{o, s, nil}
	}
}

// pump reads the next batch while the last is being folded.
func (s *session) pump() {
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

// catchUp folds events until one is newer than the attachment, as this viewer's
// own arrival is. A journal that falls silent before that is taken as read.
func (s *session) catchUp() error {
	const silence = 250 * time.Millisecond
	var silent <-chan time.Time
	for !s.live() && !s.c.Gone {
		select {
		case b := <-s.batches:
			if err := s.fold(b); err != nil && (s.c.State.Seq == 0 || !errors.Is(err, control.ErrGone)) {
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

func (s *session) fold(b batch) error {
	err := b.err
	for _, event := range b.events {
		if err = s.c.State.Apply(event); err != nil {
			break
		}
		s.story.tell(s.c.State, event)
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

// close detaches, after a moment for the commands that are still on their way.
func (s *session) close() {
	defer time.AfterFunc(2*time.Second, s.cancel).Stop()
	s.c.Flush()
	s.cancel()
	_ = s.run.Close() // the coordinator notices either way
}

func closing(s *session) tea.Cmd {
	if s == nil {
		return nil
	}
	return func() tea.Msg {
		s.close()
		return nil
	}
}

// enter shows a spec that has been opened.
func (a *app) enter(msg opened) tea.Cmd {
	if msg.opening != a.opening {
		return closing(msg.session)
	}
	if a.opening = nil; msg.err != nil {
		if msg.opening.needed {
			a.err = msg.err
			return tea.Quit
		}
		return kit.Fail(msg.err)
	}
	old, s := a.session, msg.session
	a.session, a.result, s.c.Now = s, Result{msg.opening.name, s.c.State}, time.Now()
	if old == nil && s.story.missed(s.c.State.LastSeen[a.Viewer], s.since) {
		a.cover = newStorySheet(s.c, &s.story, true)
	}
	cmds := []tea.Cmd{closing(old), s.listen(), a.settle(nil)}
	// Keys typed ahead are kept for an answer, but never act on what nobody has seen.
	for _, key := range msg.opening.typed {
		if _, field := a.shown.(kit.Field); field && (kit.Printable(key) || kit.Typing(a.shown)) {
			cmds = append(cmds, a.shown.Update(key))
		}
	}
	return tea.Batch(cmds...)
}

// follow applies a live batch.
func (a *app) follow(b batch) tea.Cmd {
	s := b.session
	if s != a.session {
		return nil
	}
	before := s.needs
	if err := s.fold(b); err != nil && !errors.Is(err, control.ErrGone) {
		a.fail(fmt.Errorf("lost the coordinator (%w): press ctrl+r to attach again", err))
	}
	var ring tea.Cmd
	if news := s.news(before, b.events); news != "" && a.Notify {
		ring = a.signal(notification(s.c.State.Spec.Name, news))
	}
	return tea.Batch(ring, s.listen(), a.settle(append([]state.Event{}, b.events...)))
}

// leave detaches, and goes home.
func (a *app) leave() tea.Cmd {
	if a.opening != nil {
		a.opening.cancel()
	}
	old := a.session
	a.opening, a.session, a.cover, a.lobby.Now = nil, nil, nil, time.Now()
	return closing(old)
}

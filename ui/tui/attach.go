package tui

import (
	"context"
	"fmt"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/state"
	"flowgate/ui/kit"
)

// opening is a spec that is being attached to.
type opening struct {
	name     string
	since    time.Time
	required bool // the command line named it, so the app fails without it
	cancel   context.CancelFunc
	typed    []tea.KeyMsg
}

type opened struct {
	opening *opening
	session *session
	err     error
}

// open attaches to a spec, and reads its journal in a command, so that keys and frames go on meanwhile.
func (a *app) open(name string, resume bool) tea.Cmd {
	attach := a.Project.Attach
	if resume {
		attach = a.Project.Resume
	}
	ctx, cancel := context.WithCancel(a.ctx)
	o, c := &opening{name: name, since: time.Now(), cancel: cancel}, a.newContext(ctx, new(state.State))
	a.opening, a.overlay = o, nil
	return func() tea.Msg {
		run, err := attach(ctx, name)
		if err != nil {
			cancel()
			return opened{o, nil, err}
		}
		s := newSession(c, run, o)
		go s.readEvents()
		if err := s.catchUp(); err != nil {
			s.close()
			return opened{o, nil, fmt.Errorf("open %s: %w", name, err)}
		}
		return opened{o, s, nil}
	}
}

// close detaches, after a moment for the commands that are still on their way.
func (s *session) close() {
	defer time.AfterFunc(2*time.Second, s.cancel).Stop()
	s.c.Flush()
	s.cancel()
	_ = s.run.Close() // the coordinator notices either way
}

func closeCmd(s *session) tea.Cmd {
	if s == nil {
		return nil
	}
	return func() tea.Msg {
		s.close()
		return nil
	}
}

// showOpened shows a spec that has been opened.
func (a *app) showOpened(msg opened) tea.Cmd {
	if msg.opening != a.opening {
		return closeCmd(msg.session)
	}
	if a.opening = nil; msg.err != nil {
		if msg.opening.required {
			a.err = msg.err
			return tea.Quit
		}
		return kit.Fail(msg.err)
	}
	old, s := a.session, msg.session
	a.session, a.result, s.c.Now = s, Result{msg.opening.name, s.c.State}, time.Now()
	s.openOnChanges()
	if old == nil && s.visiting == "" && s.history.missed(s.c.State.LastSeen[a.Viewer], s.since) {
		a.overlay = newHistoryPage(s.c, &s.history, true)
	}
	a.showPull()
	cmds := []tea.Cmd{closeCmd(old), s.listen(), a.announceChanges(nil)}
	// Keys typed ahead are kept for an answer, but never act on what nobody has seen.
	for _, key := range msg.opening.typed {
		if _, field := a.shown.(kit.Field); field && (kit.Printable(key) || kit.Typing(a.shown)) {
			cmds = append(cmds, a.shown.Update(key))
		}
	}
	return tea.Batch(cmds...)
}

// leave detaches, and goes home.
func (a *app) leave() tea.Cmd {
	if a.opening != nil {
		a.opening.cancel()
	}
	old := a.session
	a.opening, a.session, a.overlay, a.homeContext.Now = nil, nil, nil, time.Now()
	return closeCmd(old)
}

package tui

import (
	"bytes"
	"cmp"
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/exp/teatest"
	"github.com/muesli/termenv"

	"flowgate/spec/experience"
	"flowgate/state"
	"flowgate/ui/uitest"
)

// project has one scripted spec, whose coordinator starts when it is attached to.
type project struct {
	*uitest.Repository
	run     *uitest.Run
	library string
	refusal error
}

func (p *project) Attach(context.Context, string) (Attachment, error) {
	if p.refusal != nil {
		return nil, p.refusal
	}
	if p.run.Now(); !p.run.State().Live {
		p.run.Add(&state.CoordinatorStarted{})
	}
	return p.run.Add(&state.ViewerJoined{Viewer: state.Viewer{ID: 1, Name: uitest.Viewer}}), nil
}

func (p *project) Resume(ctx context.Context, name string) (Attachment, error) {
	p.run.Add(&state.Resumed{})
	return p.Attach(ctx, name)
}

func (p *project) Experience(context.Context) (*experience.Library, error) {
	return experience.Open(p.library)
}

func (*project) PullRequest(context.Context, string) (string, error) { return "", nil }

// watched is the app, with each frame and signal kept for a test to wait on.
type watched struct {
	*app
	t       *testing.T
	program *teatest.TestModel

	mu      sync.Mutex
	frame   string
	signals bytes.Buffer
	changed chan struct{}
}

func (w *watched) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if check, ok := msg.(func()); ok {
		check()
		return w, nil
	}
	_, cmd := w.app.Update(msg)
	return w, cmd
}

func (w *watched) View() string {
	view := w.app.View()
	w.record(func() { w.frame = view })
	return view
}

func (w *watched) Write(signal []byte) (int, error) {
	w.record(func() { w.signals.Write(signal) })
	return len(signal), nil
}

func (w *watched) record(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
	close(w.changed)
	w.changed = make(chan struct{})
}

func start(t *testing.T, p *project, options Options) *watched {
	p.library = t.TempDir()
	options.Project = p
	return watch(t, options)
}

func watch(t *testing.T, options Options) *watched {
	options.Viewer, options.Notify = cmp.Or(options.Viewer, uitest.Viewer), true
	w := &watched{t: t, changed: make(chan struct{})}
	w.app = newApp(t.Context(), options, w, termenv.TrueColor)
	w.program = teatest.NewTestModel(t, w, teatest.WithInitialTermSize(80, 24))
	t.Cleanup(func() { _ = w.program.Quit() })
	return w
}

func attach(t *testing.T, run *uitest.Run) *watched {
	return start(t, &project{Repository: uitest.Busy(), run: run}, Options{Spec: "oauth-login"}).sees("oauth-login", "help")
}

func (w *watched) send(msg tea.Msg) *watched {
	w.program.Send(msg)
	return w
}

func (w *watched) press(keys ...string) *watched {
	for _, key := range keys {
		w.send(uitest.Key(key))
	}
	return w
}

// inside runs f in the app's loop, after all that was sent before.
func (w *watched) inside(f func()) {
	done := make(chan struct{})
	w.send(func() { f(); close(done) })
	<-done
}

func (w *watched) until(what string, holds func() bool) {
	w.t.Helper()
	w.inside(func() {})
	for timeout := time.After(20 * time.Second); ; {
		w.mu.Lock()
		ok, frame, changed := holds(), w.frame, w.changed
		w.mu.Unlock()
		if ok {
			return
		}
		select {
		case <-changed:
		case <-timeout:
			w.t.Fatalf("never saw %q:\n%s", what, ansi.Strip(frame))
		}
	}
}

func (w *watched) sees(texts ...string) *watched {
	w.t.Helper()
	for _, s := range texts {
		w.until(s, func() bool { return strings.Contains(ansi.Strip(w.frame), s) })
	}
	return w
}

// fits checks the whole window at every size.
func (w *watched) fits() *watched {
	w.t.Helper()
	for _, size := range uitest.Sizes {
		var screen, window string
		var room int
		w.send(tea.WindowSizeMsg{Width: size[0], Height: size[1]}).inside(func() {
			screen, window, room = w.shown.View(), w.app.View(), w.context().Height
		})
		uitest.Fits(w.t, screen, size[0], room)
		uitest.Fits(w.t, window, size[0], size[1])
	}
	return w.send(tea.WindowSizeMsg{Width: 80, Height: 24})
}

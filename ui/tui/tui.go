// Package tui is the terminal app: one Bubble Tea model that follows a spec's
// journal, and shows the screen that its phase calls for.
package tui

import (
	"context"
	"errors"
	"fmt"
	"os"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"flowgate/flow/control"
	"flowgate/state"
	"flowgate/ui/home"
	"flowgate/ui/hush"
	"flowgate/ui/kit"
)

// Attachment is a viewer's connection to a coordinator.
type Attachment interface {
	control.Run
	Close() error
}

// Project is all that the app needs of a repository. Its methods may be slow,
// and may be called at the same time.
type Project interface {
	home.Project
	kit.Services
	// Attach joins a spec's coordinator, and starts a detached one if none runs.
	Attach(ctx context.Context, name string) (Attachment, error)
	// Resume is Attach that also lifts a pause.
	Resume(ctx context.Context, name string) (Attachment, error)
}

// Options say what the app opens on: Spec, or else Start, or else home.
type Options struct {
	Project Project
	Spec    string         // to attach to at once
	Resume  bool           // lift that spec's pause
	Start   *control.Start // to fill in the new-spec form

	Viewer   string // the name that the coordinator knows this viewer by
	ReadOnly bool
	Theme    string // "light" or "dark"; anything else follows the terminal
	Notify   bool   // ring the terminal when a person is needed or the run ends
}

// Result is the last spec that was open, as it then stood. State is nil if none was.
type Result struct {
	Name  string
	State *state.State
}

// Run shows the app until the person leaves it, which stops no coordinator. It
// fails if Options.Spec cannot be opened, or if ctx ends.
func Run(ctx context.Context, options Options) (Result, error) {
	hush.Restore()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	a := newApp(ctx, options, os.Stdout, termenv.NewOutput(os.Stdout).EnvColorProfile())
	// The renderer wakes at this rate even when nothing changes, which is most of what an overnight run's screen costs.
	const framesPerSecond = 40
	_, err := tea.NewProgram(a, tea.WithContext(ctx), tea.WithAltScreen(), tea.WithMouseCellMotion(), tea.WithFPS(framesPerSecond)).Run()
	if a.session != nil {
		a.session.close()
	}
	switch {
	case ctx.Err() != nil:
		return a.result, ctx.Err()
	case err != nil && !errors.Is(err, tea.ErrInterrupted):
		return a.result, fmt.Errorf("show the terminal app: %w; --headless works without it", err)
	}
	return a.result, a.err
}

// Package picker is the screen of `flowgate setup`: tick the companions to have,
// and see the commands before they run.
package picker

import (
	"context"
	"errors"
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/setup"
	"flowgate/ui/kit"
	"flowgate/ui/theme"
)

// Choose shows the picker, and returns the changes asked for. It makes none itself.
// accepted is false if the person left without them.
func Choose(ctx context.Context, t *theme.Theme, claude *setup.Claude) (changes []setup.Change, accepted bool, err error) {
	p := newPicker(t, claude)
	_, err = tea.NewProgram(p, tea.WithContext(ctx), tea.WithAltScreen(), tea.WithMouseCellMotion()).Run()
	if err != nil && !errors.Is(err, tea.ErrInterrupted) {
		return nil, false, fmt.Errorf("show the picker: %w; `flowgate setup NAME` works without it", err)
	}
	return p.changes(), p.accepted, nil
}

type picker struct {
	theme         *theme.Theme
	claude        *setup.Claude
	list          kit.List
	toggled       []bool // by row: it is to be other than it is
	width, height int
	accepted      bool
}

func newPicker(t *theme.Theme, claude *setup.Claude) *picker {
	return &picker{theme: t, claude: claude, toggled: make([]bool, len(claude.Companions))}
}

func (p *picker) changes() (changes []setup.Change) {
	for i, s := range p.claude.Companions {
		if p.toggled[i] {
			changes = append(changes, setup.Change{Name: s.Name, Remove: s.State == setup.Installed})
		}
	}
	return changes
}

func (p *picker) actions() []kit.Action {
	return append([]kit.Action{
		{Keys: kit.Keys(" ", "x"), Short: "tick or untick", Do: kit.Do(p.toggle)},
		{Keys: kit.Keys("enter"), Short: "apply", When: func() bool { return slices.Contains(p.toggled, true) }, Do: p.accept},
		{Keys: kit.Keys("q", "esc", "ctrl+c"), Short: "leave as it is", Do: func() tea.Cmd { return tea.Quit }},
	}, kit.Motions(p.move, p.listHeight)...)
}

func (p *picker) move(rows int) { p.list.Move(rows, len(p.toggled)) }
func (p *picker) toggle()       { p.toggled[p.list.Cursor] = !p.toggled[p.list.Cursor] }

func (p *picker) accept() tea.Cmd {
	p.accepted = true
	return tea.Quit
}

func (p *picker) Init() tea.Cmd { return nil }

func (p *picker) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if p.accepted {
		return p, nil // what was shown is what runs
	}
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		p.width, p.height = msg.Width, msg.Height
	case tea.MouseMsg:
		p.move(kit.Wheel(msg))
		if y := msg.Y - listTop; kit.Clicked(msg) && y < p.listHeight() && p.list.Click(y, len(p.toggled)) {
			p.toggle()
		}
	case tea.KeyMsg:
		if action, ok := kit.Find(p.actions(), msg.String()); ok {
			return p, action.Do()
		}
	}
	return p, nil
}

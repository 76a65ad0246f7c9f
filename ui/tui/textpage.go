package tui

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/ui/kit"
)

// textPage is a page of entries to read, over the present screen.
type textPage struct {
	c            *kit.Context
	title, empty string
	note         func() string
	count        func() int
	rows         func(entry int) []string
	log          kit.Log
	under        kit.Screen // the page that it covers, if any
}

func (s *textPage) Animated() bool { return false }

func (s *textPage) Update(msg tea.Msg) tea.Cmd {
	if mouse, ok := msg.(tea.MouseMsg); ok && kit.Wheel(mouse) != 0 {
		s.log.Scroll(kit.WheelRows * kit.Wheel(mouse))
	}
	return nil
}

func (s *textPage) Actions() []kit.Action {
	motions := kit.Motions(s.log.Scroll, func() int { return s.c.Height - 3 })
	keys := []string{"enter", "esc"}
	if s.title == helpTitle {
		keys = append(keys, "q")
	}
	return append(motions, kit.Action{Keys: keys, Short: "continue", Help: "Close this page", Do: func() tea.Cmd { return kit.Emit(kit.Back{}) }})
}

func (s *textPage) View() string {
	t := s.c.Theme
	pane := kit.Pane{Title: s.title, Height: s.c.Height - 2, Focused: true}
	if s.note != nil {
		pane.Note = s.note()
	}
	if pane.Lines = s.log.View(pane.Height, s.count(), s.rows); len(pane.Lines) == 0 {
		pane.Lines = kit.Empty(t, s.empty, kit.Inner(s.c.Width))
	}
	if s.log.Top() > 0 {
		pane.Footer = t.Dim.Render("↑ more")
	}
	if s.log.Below() {
		pane.Footer = t.Join(pane.Footer, t.Dim.Render("↓ more"))
	}
	return strings.Join(kit.Stack(t, s.c.Width, pane), "\n")
}

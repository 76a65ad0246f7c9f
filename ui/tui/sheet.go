package tui

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/ui/kit"
	"flowgate/ui/text"
)

// sheet is a page of entries to read, over the present screen.
type sheet struct {
	c            *kit.Context
	title, empty string
	note         func() string
	count        func() int
	rows         func(entry int) []string
	log          kit.Log
	under        kit.Screen // the page that it covers, if any
}

func (s *sheet) Moving() bool { return false }

func (s *sheet) Update(msg tea.Msg) tea.Cmd {
	if mouse, ok := msg.(tea.MouseMsg); ok && kit.Wheel(mouse) != 0 {
		s.log.Scroll(3 * kit.Wheel(mouse))
	}
	return nil
}

func (s *sheet) Actions() []kit.Action {
	motions := kit.Motions(s.log.Scroll, func() int { return s.c.Height - 3 })
	return append(motions, kit.Action{Keys: []string{"enter", "esc", "q"}, Short: "continue", Help: "Close this page", Do: func() tea.Cmd { return kit.Emit(kit.Back{}) }})
}

func (s *sheet) View() string {
	t := s.c.Theme
	pane := kit.Pane{Title: s.title, Note: s.note(), Height: s.c.Height - 2, Focused: true}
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

const helpTitle = "Help"

// newHelp lists a screen's keys, then the app's. Those that don't apply now are dim.
func newHelp(c *kit.Context, tables ...KeyTable) *sheet {
	var entries []func() []string
	for _, table := range tables {
		entries = append(entries, func() []string { return []string{c.Theme.Bold.Render(table.Screen)} })
		for _, action := range table.Actions {
			if len(action.Keys) > 0 {
				applies := action.Applies() && (!action.Changes || !c.ReadOnly)
				entries = append(entries, func() []string { return helpRows(c, action, applies) })
			}
		}
		entries = append(entries, func() []string { return []string{""} })
	}
	help := &sheet{
		c: c, title: helpTitle,
		note:  func() string { return c.Theme.Dim.Render("dim keys don't apply now") },
		count: func() int { return len(entries) - 1 },
		rows:  func(i int) []string { return entries[i]() },
	}
	help.log.Show(0)
	return help
}

func helpRows(c *kit.Context, action kit.Action, applies bool) []string {
	const column = 20
	keys, words := c.Theme.Accent, c.Theme.Plain
	if !applies {
		keys, words = c.Theme.Dim, c.Theme.Dim
	}
	names := text.Fit("  "+keys.Render(strings.Join(action.KeyNames(), " ")), column)
	return text.Hang(names, text.Wrap(words.Render(action.Help), kit.Inner(c.Width)-column))
}

package gate

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"flowgate/ui/kit"
)

// search moves to the first match as the query is typed. Cancelling goes back.
func (s *Screen) search() tea.Cmd {
	s.focus = mainPane
	p, _ := s.main()
	start := *p
	return s.c.Ask(kit.Prompt{
		Title: "Search", Optional: true,
		Change: func(query string) tea.Cmd {
			if s.query, *p = query, start; query != "" {
				s.seek(start.Cursor-1, 1)
			}
			return s.paint()
		},
		Submit: func(query string) tea.Cmd {
			if query == "" {
				return nil
			}
			return s.matchFrom(p.Cursor-1, 1)
		},
		Cancel: func() { s.query, *p = "", start },
	})
}

func (s *Screen) nextMatch(by int) tea.Cmd {
	p, _ := s.main()
	return s.matchFrom(p.Cursor, by)
}

func (s *Screen) matchFrom(entry, by int) tea.Cmd {
	if !s.seek(entry, by) {
		return kit.Say("Nothing here matches “" + s.query + "”.")
	}
	return nil
}

// seek puts the next match in view, also deep in a tall entry.
func (s *Screen) seek(from, by int) bool {
	p, sheet := s.main()
	query := searchable(s.query)
	has := func(words string) bool { return strings.Contains(searchable(words), query) }
	entry := next(from, by, sheet.Count, func(i int) bool { return has(sheet.Text(i)) })
	if entry < 0 {
		return false
	}
	p.Jump(entry)
	for y, row := range sheet.Rows(entry, false) {
		if has(ansi.Strip(row)) {
			p.Y = min(p.Y, sheet.Height/2-y)
			break
		}
	}
	return true
}

// searchable drops case, and the markup that the rendering does not show.
func searchable(words string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(words, "**", ""), "`", ""))
}

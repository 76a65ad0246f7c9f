package changes

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/state"
	"flowgate/ui/kit"
)

// main returns what the main pane shows now, and the cursor in it.
func (s *Screen) main() (*kit.Pager, kit.Sheet) {
	if s.atGate() {
		return &s.proposal.pager, s.proposalSheet()
	}
	return &s.pager, s.sheet()
}

// tabOrder are the panes that tab visits, in order.
func (s *Screen) tabOrder() []pane {
	order := []pane{diffPane, filesPane, requestsPane, findingsPane}
	if s.proposal.Proposal != nil {
		return append([]pane{proposalPane}, order...)
	}
	return order
}

func (s *Screen) cycle(by int) {
	order := s.tabOrder()
	s.focusOn(order[(slices.Index(order, s.focus)+by+len(order))%len(order)])
}

// bookmark is a place in the diff pane that outlasts a new layout.
type bookmark struct {
	entry entry
	pager kit.Pager
}

// focusOn gives a pane the focus. In the lists of requests and findings, keys act on
// the selected row, so the diff's cursor goes to that row's entry. It returns to where
// it was if the person leaves the list without choosing a row.
func (s *Screen) focusOn(p pane) {
	if s.returnTo != nil {
		s.pager = s.returnTo.pager
		s.pager.Cursor, s.returnTo = s.document.nearest(s.returnTo.entry, s.returnTo.pager.Cursor), nil
	}
	if s.focus = p; p == requestsPane || p == findingsPane {
		left := &bookmark{s.selected(), s.pager}
		s.moveInList(0)
		s.returnTo = left
	}
}

// jump shows an entry: a file from its top, and anything else below the lines that lead to it.
func (s *Screen) jump(i int) {
	s.pager, s.returnTo = kit.Pager{Cursor: i, Y: s.layout().Height / 3}, nil
	if s.selected().kind == fileEntry {
		s.pager.Y = 0
	}
}

// row is the row of a side list that the diff's cursor is at or has last passed.
func (s *Screen) row(p pane) int {
	i, found := slices.BinarySearch(s.document.lists[p], s.pager.Cursor)
	if found {
		return i
	}
	return max(0, i-1)
}

func (s *Screen) move(by int) {
	if s.focus == diffPane || s.atGate() {
		p, sheet := s.main()
		p.Move(sheet, by)
		return
	}
	s.moveInList(by)
}

func (s *Screen) moveInList(by int) {
	if list := s.document.lists[s.focus]; len(list) > 0 {
		s.jump(list[max(0, min(s.row(s.focus)+by, len(list)-1))])
	}
}

// step goes to the next or the previous entry of some kind, if there is one.
func (s *Screen) step(by int, wanted func(entry) bool) {
	for i := s.pager.Cursor + by; i >= 0 && i < len(s.document.entries); i += by {
		if wanted(s.document.entries[i]) {
			s.jump(i)
			return
		}
	}
}

func (s *Screen) escape() {
	if s.query != "" {
		s.query = ""
	} else {
		s.focusOn(diffPane)
	}
}

func (s *Screen) pickFile() tea.Cmd {
	var choices []kit.Choice
	for _, i := range s.document.lists[filesPane] {
		f := s.document.entries[i].file
		choices = append(choices, kit.Choice{Label: pathText(f.Path), Note: string(f.Folded), Do: func() tea.Cmd {
			// The document may have been laid out again while the picker was open.
			s.focus = diffPane
			s.jump(s.document.nearest(entry{file: f}, s.pager.Cursor))
			return s.fetch()
		}})
	}
	return s.c.Pick("Jump to a file", choices)
}

func (s *Screen) search() tea.Cmd {
	if !s.atGate() {
		s.focusOn(diffPane)
	}
	return s.c.Ask(kit.Prompt{Title: "Search", Placeholder: "text to find", Submit: func(query string) tea.Cmd {
		s.query = query
		return tea.Batch(s.nextMatch(1), s.fetch())
	}})
}

// nextMatch goes round the end, back to the cursor's own entry.
func (s *Screen) nextMatch(by int) tea.Cmd {
	p, sheet := s.main()
	pattern := kit.Pattern(s.query)
	for n := 1; n <= sheet.Count; n++ {
		if i := (p.Cursor + n*by + sheet.Count) % sheet.Count; pattern.MatchString(sheet.Text(i)) {
			p.Jump(i)
			return nil
		}
	}
	return kit.Say("Nothing here matches “" + s.query + "”. Folded files are not searched.")
}

func (s *Screen) mouse(m tea.MouseMsg) {
	if at := kit.TabAt(s.tabs(), m.X-1); s.c.Narrow() && m.Y == 0 {
		if kit.Clicked(m) && at >= 0 {
			s.focusOn(s.tabOrder()[at])
		}
		return
	}
	under, row := s.paneAt(m.X, m.Y)
	isMain := under == diffPane || under == proposalPane
	switch wheel := kit.Wheel(m); {
	case wheel != 0 && isMain:
		p, sheet := s.main()
		p.Move(sheet, wheel*kit.WheelRows)
	case wheel != 0:
		s.focus = under
		s.moveInList(wheel)
	case !kit.Clicked(m) || row < 0 || row >= s.layout().Height:
	case isMain:
		s.focus, s.returnTo = under, nil
		if p, sheet := s.main(); sheet.Count > 0 {
			p.Click(sheet, row)
		}
	case s.lists[under].Click(row, len(s.document.lists[under])):
		s.focus = under
		s.jump(s.document.lists[under][s.lists[under].Cursor])
	}
}

// selectLine puts the cursor on a line of code, if the diff has it.
func (s *Screen) selectLine(at state.CodeLine) {
	if i := slices.IndexFunc(s.document.entries, func(e entry) bool {
		return e.kind == lineEntry && e.file.Path == at.File && e.number == at.Line
	}); i >= 0 {
		s.pager.Cursor, s.pager.Y = i, s.layout().Height*2/3
	}
}

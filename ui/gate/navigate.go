package gate

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/ui/kit"
)

// tabStop is a place that tab reaches. On a narrow screen each is a tab.
type tabStop struct {
	side       side
	onBriefing bool
}

func (s *Screen) tabStops() []tabStop {
	tabStops := []tabStop{{mainPane, false}, {outlinePane, s.onBriefing}, {commentsPane, s.onBriefing}, {problemsPane, s.onBriefing}}
	if s.briefing != nil {
		return slices.Insert(tabStops, 0, tabStop{mainPane, true})
	}
	return tabStops
}

func (s *Screen) tabStop() int { return slices.Index(s.tabStops(), tabStop{s.focus, s.onBriefing}) }

func (s *Screen) visit(to tabStop) { s.focus, s.onBriefing = to.side, to.onBriefing }

func (s *Screen) cycle(by int) {
	tabStops := s.tabStops()
	s.visit(tabStops[(s.tabStop()+by+len(tabStops))%len(tabStops)])
}

func (s *Screen) move(rows int) {
	s.awaitsAnswer = false
	if s.focus == mainPane {
		p, sheet := s.main()
		p.Move(sheet, rows)
		return
	}
	list, panel := &s.lists[s.focus], s.panel(s.focus)
	if list.Move(rows, panel.count); panel.count > 0 && !s.c.Narrow() {
		panel.show(list.Cursor)
	}
}

// goToSelected goes to what the selected row of a side pane or of the briefing is about.
func (s *Screen) goToSelected() {
	if s.focus == mainPane {
		s.showBlock(s.block())
	} else if panel := s.panel(s.focus); panel.count > 0 {
		panel.show(min(s.lists[s.focus].Cursor, panel.count-1))
	}
	s.focus = mainPane
}

func (s *Screen) showBlock(block int) { s.showLine(s.page.lineOf(rendered, max(0, block))) }

// showLine leaves the diff, which may not hold the line.
func (s *Screen) showLine(line int) {
	if s.onBriefing = false; s.viewMode == changes {
		s.viewMode = rendered
	}
	s.pager.Jump(s.page.entryAt(s.viewMode, line))
}

// toggle turns to a form or back from it, at the same place. A diff is read from its top.
func (s *Screen) toggle(f viewMode) {
	line := s.page.lineOf(s.viewMode, s.pager.Cursor)
	if s.viewMode == f && !s.onBriefing {
		f = rendered
	}
	if f == changes {
		line = 0
	}
	s.viewMode, s.pager.Cursor = f, s.page.entryAt(f, line)
	s.visit(tabStop{side: mainPane})
}

func (s *Screen) escape() {
	switch {
	case s.query != "":
		s.query = ""
	case s.focus != mainPane:
		s.focus = mainPane
	default:
		s.toggle(rendered)
	}
}

// next finds the first of count places after from that is wanted, going round
// the end and so to from itself, or returns -1.
func next(from, by, count int, wanted func(int) bool) int {
	for step := 1; step <= count; step++ {
		if i := ((from+by*step)%count + count) % count; wanted(i) {
			return i
		}
	}
	return -1
}

func (s *Screen) nextMark(by int) tea.Cmd {
	p := s.page
	block := next(s.block(), by, len(p.Blocks), func(i int) bool {
		return len(p.comments[i])+len(p.inquiries[i])+len(p.problems[i]) > 0 || p.changed(i)
	})
	if block < 0 {
		return kit.Say("There is no comment, problem or change to go to.")
	}
	s.showBlock(block)
	return nil
}

func (s *Screen) pickHeading() tea.Cmd {
	entries := s.outline()
	choices := make([]kit.Choice, entries.count)
	for i := range choices {
		choices[i] = kit.Choice{Label: entries.label(i), Note: entries.note(i), Do: func() tea.Cmd {
			entries.show(i)
			s.focus = mainPane
			return s.paint()
		}}
	}
	return s.c.Pick("Jump to", choices)
}

func (s *Screen) mouse(m tea.MouseMsg) {
	wheel := kit.Wheel(m)
	if !s.written() || wheel == 0 && !kit.Clicked(m) {
		return
	}
	if tab := s.tabAt(m.X, m.Y); tab >= 0 && wheel == 0 {
		s.visit(s.tabStops()[tab])
		return
	}
	under, row := s.layout().PaneAt(m.X, m.Y, int(s.focus), s.listLengths())
	side := side(under)
	s.focus, s.awaitsAnswer = side, false
	p, sheet := s.main()
	switch {
	case side == mainPane && wheel != 0:
		p.Move(sheet, wheel*kit.WheelRows)
	case side == mainPane && row >= 0 && row < sheet.Height:
		p.Click(sheet, row)
	case wheel != 0:
		s.move(wheel)
	case side != mainPane && s.lists[side].Click(row, s.panel(side).count):
		s.goToSelected()
	}
}

package gate

import (
	"fmt"
	"strings"

	"flowgate/ui/kit"
	"flowgate/ui/text"
)

// View implements kit.Screen.
func (s *Screen) View() string {
	s.noteFirstDrawn()
	t, width := s.c.Theme, s.c.Width
	var rows []string
	switch {
	case !s.c.Narrow():
		rows = kit.Beside(kit.Stack(t, s.sideWidth(), s.sidePanes()...), kit.Stack(t, width-s.sideWidth(), s.mainPane()))
	case s.focus == mainPane:
		rows = append([]string{s.tabRow()}, kit.Stack(t, width, s.mainPane())...)
	default:
		rows = append([]string{s.tabRow()}, kit.Stack(t, width, s.sidePane(s.focus, width, s.paneHeight()))...)
	}
	if status := s.status(); status != "" {
		rows = append(rows, text.Truncate(" "+status, width))
	}
	return strings.Join(rows, "\n")
}

func (s *Screen) mainInView() bool { return s.focus == mainPane || !s.c.Narrow() }

func (s *Screen) sideWidth() int {
	if s.c.Narrow() {
		return 0
	}
	return min(44, s.c.Width*3/10)
}

// tabRows is how many rows stand above the panes.
func (s *Screen) tabRows() int {
	if s.c.Narrow() {
		return 1
	}
	return 0
}

// paneHeight is the rows inside the main pane.
func (s *Screen) paneHeight() int {
	height := s.c.Height - 2 - s.tabRows()
	if s.status() != "" {
		height--
	}
	return max(1, height)
}

// sideHeights gives comments and checks what they need, up to a quarter each.
func (s *Screen) sideHeights() (heights [sides]int) {
	room := s.paneHeight() - 2
	for _, which := range []side{commentsPane, checksPane} {
		heights[which] = max(1, min(s.panel(which).count, room/4))
	}
	heights[outlinePane] = room - heights[commentsPane] - heights[checksPane]
	return heights
}

func (s *Screen) sidePanes() []kit.Pane {
	var panes []kit.Pane
	for which, heights := outlinePane, s.sideHeights(); which < sides; which++ {
		panes = append(panes, s.sidePane(which, s.sideWidth(), heights[which]))
	}
	return panes
}

// paneAt finds the pane under a cell, and the row within it.
func (s *Screen) paneAt(x, y int) (side, int) {
	row := y - 1 - s.tabRows()
	switch {
	case s.c.Narrow():
		return s.focus, row
	case x >= s.sideWidth():
		return mainPane, row
	}
	which, heights := outlinePane, s.sideHeights()
	for ; which < checksPane && row >= heights[which]; which++ {
		row -= heights[which] + 1
	}
	return which, row
}

// tabs names the stops.
func (s *Screen) tabs() []string {
	tabs := []string{"Document"}
	if s.briefing != nil {
		tabs = []string{"Briefing", "Plan"}
	}
	if !s.c.Narrow() {
		return tabs
	}
	tabs = append(tabs, "Outline")
	for _, p := range []panel{s.comments(), s.checks()} {
		tabs = append(tabs, strings.TrimSuffix(fmt.Sprintf("%s %d", p.title, p.count), " 0"))
	}
	return tabs
}

func (s *Screen) tabRow() string {
	return text.Truncate(" "+kit.Tabs(s.c.Theme, s.tabs(), s.stop()), s.c.Width)
}

// tabAt is the stop whose tab is at a cell, or -1.
func (s *Screen) tabAt(x, y int) int {
	switch {
	case y != 0:
		return -1
	case s.c.Narrow():
		return kit.TabAt(s.tabs(), x-1)
	}
	return s.mainPane().TabAt(x-s.sideWidth(), s.c.Width-s.sideWidth())
}

func (s *Screen) mainPane() kit.Pane {
	t := s.c.Theme
	p, sheet := s.main()
	rows, atEnd := p.View(sheet)
	pane := kit.Pane{Title: s.name(), Lines: kit.MarkMatches(t, rows, s.query), Height: sheet.Height, Focused: s.focus == mainPane}
	if sheet.Count == 0 {
		pane.Lines = kit.Empty(t, s.emptyText(), kit.Inner(s.c.Width-s.sideWidth()))
	}
	progress, query := "end", ""
	if !atEnd {
		progress = fmt.Sprintf("%d%%", 100*p.Cursor/sheet.Count)
	}
	if s.query != "" {
		query = t.Accent.Render("/" + text.Truncate(s.query, 20))
	}
	pane.Note, pane.Footer = s.revisionNote(), t.Join(query, t.Dim.Render(progress))
	if s.briefing != nil && !s.c.Narrow() {
		pane.Tabs, pane.Footer = s.tabs(), t.Join(pane.Note, pane.Footer)
		if !s.onBriefing {
			pane.Tab = 1
		}
	}
	return pane
}

func (s *Screen) emptyText() string {
	switch {
	case !s.written():
		return "The document will appear here once it is written."
	case s.form != changes:
		return "This document is empty."
	case s.page.diff == nil:
		return "Comparing the revisions…"
	}
	return fmt.Sprintf("The text is the same as revision %d.", s.page.since)
}

// revisionNote says which text this is, and how much of it is new to the viewer.
func (s *Screen) revisionNote() string {
	t, p := s.c.Theme, s.page
	if !s.written() {
		return ""
	}
	revision, change := fmt.Sprintf("revision %d", p.number), ""
	if p.diff != nil && (p.unseen || s.form == changes) {
		since := " since you last looked"
		if !p.unseen {
			since = fmt.Sprintf(" since revision %d", p.since)
		}
		change = t.Delta(p.diff.added, p.diff.removed) + t.Dim.Render(since)
		if len(p.diff.lines) == 0 {
			change = t.Warn.Render("unchanged") + t.Dim.Render(since)
		}
	}
	if s.document().Latest().ByHand {
		revision += ", by hand"
	}
	return t.Join(t.Dim.Render(revision), change)
}

package gate

import (
	"fmt"

	"flowgate/ui/kit"
)

// View implements kit.Screen.
func (s *Screen) View() string {
	s.noteFirstDrawn()
	return s.layout().View(kit.Panes{
		Main: s.mainPane, List: func(which, width, height int) kit.Pane { return s.sidePane(side(which), width, height) },
		Lengths: s.listLengths(), Focus: int(s.focus), Tabs: s.tabs(), Tab: s.tabStop(), Status: s.status.line(),
	})
}

func (s *Screen) layout() kit.Layout { return s.c.Layout(s.status.line() != "") }

func (s *Screen) listLengths() kit.ListLengths {
	return kit.ListLengths{s.comments().count, s.problems().count}
}

func (s *Screen) mainInView() bool { return s.focus == mainPane || !s.c.Narrow() }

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
	for _, p := range []panel{s.comments(), s.problems()} {
		tabs = append(tabs, kit.CountedTab(p.title, p.count))
	}
	return tabs
}

// tabAt is the stop whose tab is at a cell, or -1.
func (s *Screen) tabAt(x, y int) int {
	switch {
	case y != 0:
		return -1
	case s.c.Narrow():
		return kit.TabAt(s.tabs(), x-1)
	}
	return s.mainPane().TabAt(x-s.layout().SideWidth, s.layout().MainWidth)
}

func (s *Screen) mainPane() kit.Pane {
	t := s.c.Theme
	p, sheet := s.main()
	pane := s.c.PagerPane(p, sheet, s.query)
	pane.Title, pane.Note, pane.Focused = s.name(), s.revisionNote(), s.focus == mainPane
	if sheet.Count == 0 {
		pane.Lines = kit.Empty(t, s.emptyText(), kit.Inner(s.layout().MainWidth))
	}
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
	case s.viewMode != changes:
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
	if p.diff != nil && (p.unseen || s.viewMode == changes) {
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

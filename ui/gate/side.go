package gate

import (
	"fmt"
	"sort"
	"strings"

	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// side names a pane.
type side int

const (
	mainPane side = iota
	outlinePane
	commentsPane
	checksPane
	sides
)

// panel is the content of a pane beside the main one.
type panel struct {
	title, empty string
	count        int
	label, note  func(i int) string
	show         func(i int) // turns the main pane to it
}

func (s *Screen) panel(which side) panel {
	switch which {
	case commentsPane:
		return s.comments()
	case checksPane:
		return s.checks()
	default:
		return s.outline()
	}
}

func (s *Screen) outline() panel {
	if s.briefed {
		b := s.briefing
		return panel{
			title: "Outline", count: len(b.sections),
			label: func(i int) string { return b.items[b.sections[i]].words },
			note:  func(int) string { return "" },
			show:  func(i int) { b.pager.Jump(b.sections[i]) },
		}
	}
	p := s.page
	return panel{
		title: "Outline", empty: "Headings appear here.", count: len(p.outline),
		label: func(i int) string {
			b := p.Blocks[p.outline[i]]
			depth := max(0, b.Level-2)
			if b.Task {
				depth = 1
			}
			return text.Spaces(2*depth) + strings.NewReplacer("**", "", "`", "").Replace(b.Title)
		},
		note: s.marks,
		show: func(i int) { s.showBlock(p.outline[i]) },
	}
}

// marks sums up the blocks from one entry of the outline to the next.
func (s *Screen) marks(entry int) string {
	p := s.page
	end := len(p.Blocks)
	if entry+1 < len(p.outline) {
		end = p.outline[entry+1]
	}
	open, changed := 0, false
	for block := p.outline[entry]; block < end; block++ {
		changed = changed || p.changed(block)
		for _, c := range p.comments[block] {
			if c.Fate == nil {
				open++
			}
		}
	}
	marks := ""
	if changed {
		marks = "± "
	}
	if open > 0 {
		marks += fmt.Sprintf("%s%d", theme.Needed, open)
	}
	return strings.TrimSpace(marks)
}

// section is the entry of the outline that the main cursor is under.
func (s *Screen) section() int {
	starts, at := s.page.outline, s.block()
	if s.briefed {
		starts, at = s.briefing.sections, s.briefing.pager.Cursor
	}
	return max(0, sort.SearchInts(starts, at+1)-1)
}

func (s *Screen) comments() panel {
	comments := s.document().Comments
	return panel{
		title: "Comments", empty: "None yet.", count: len(comments),
		label: func(i int) string {
			mark, _ := fate(comments[i])
			return s.c.Theme.Mark(mark) + " " + s.c.Theme.Dim.Render(s.c.Author(comments[i].By)+":") + " " + text.Line(comments[i].Text)
		},
		note: func(i int) string {
			if comments[i].Fate == nil {
				return ""
			}
			return fmt.Sprintf("rev %d", comments[i].FateIn)
		},
		show: func(i int) { s.showBlock(s.page.anchor(comments[i])) },
	}
}

func (s *Screen) checks() panel {
	problems := s.document().Problems
	return panel{
		title: "Checks", empty: "Lint found nothing.", count: len(problems),
		label: func(i int) string {
			return s.c.Theme.Mark(severity(problems[i])) + " " + text.Line(problems[i].Message)
		},
		note: func(i int) string { return lineNote(problems[i]) },
		show: func(i int) { s.showLine(max(0, problems[i].Line-1)) },
	}
}

func lineNote(p state.Problem) string {
	if p.Line == 0 {
		return ""
	}
	return fmt.Sprintf(":%d", p.Line)
}

func (s *Screen) sidePane(which side, width, height int) kit.Pane {
	t, p, list, focused := s.c.Theme, s.panel(which), &s.lists[which], s.focus == which
	inner, noteStyle := kit.Inner(width), t.Dim
	if which == outlinePane {
		if noteStyle = t.Warn; !focused {
			list.Cursor = s.section()
		}
	}
	lines := list.View(height, p.count, func(i int, selected bool) string {
		label, note := p.label(i), p.note(i)
		if note != "" {
			note = noteStyle.Render(note)
		}
		row := text.Spread(t.Point(selected && (focused || which == outlinePane))+label, note, inner)
		if selected && focused {
			return t.Highlight(row)
		}
		return row
	})
	pane := kit.Pane{Title: p.title, Lines: lines, Height: height, Focused: focused}
	switch {
	case p.count == 0:
		pane.Lines = kit.Empty(t, p.empty, inner)
	case p.count > height:
		pane.Note = t.Dim.Render(fmt.Sprintf("%d/%d", list.Cursor+1, p.count))
	}
	return pane
}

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
	problemsPane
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
	case problemsPane:
		return s.problems()
	default:
		return s.outline()
	}
}

func (s *Screen) outline() panel {
	if s.onBriefing {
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
		marks += fmt.Sprintf("%s%d", theme.NeedsPerson, open)
	}
	return strings.TrimSpace(marks)
}

// section is the entry of the outline that the main cursor is under.
func (s *Screen) section() int {
	starts, at := s.page.outline, s.block()
	if s.onBriefing {
		starts, at = s.briefing.sections, s.briefing.pager.Cursor
	}
	return max(0, sort.SearchInts(starts, at+1)-1)
}

// comments lists the comments, and then the questions.
func (s *Screen) comments() panel {
	type remark struct {
		mark            theme.Mark
		id              int
		by, text, quote string
		note            string
	}
	var remarks []remark
	for _, c := range s.document().Comments {
		r := remark{id: c.ID, by: c.By, text: c.Text, quote: c.Quote}
		if r.mark, _ = fate(c); c.Fate != nil {
			r.note = fmt.Sprintf("rev %d", c.FateIn)
		}
		remarks = append(remarks, r)
	}
	for _, inquiry := range s.inquiries() {
		remarks = append(remarks, remark{mark: theme.Question, id: inquiry.ID, by: inquiry.By, text: inquiry.Text, quote: inquiry.Quote})
	}
	return panel{
		title: "Comments", empty: "None yet.", count: len(remarks),
		label: func(i int) string {
			return s.c.Theme.Mark(remarks[i].mark) + " " + s.c.Theme.Dim.Render(s.c.Author(remarks[i].by)+":") + " " + text.Line(remarks[i].text)
		},
		note: func(i int) string { return remarks[i].note },
		show: func(i int) { s.showBlock(s.page.anchor(remarks[i].id, remarks[i].quote)) },
	}
}

func (s *Screen) problems() panel {
	problems := s.document().Problems
	return panel{
		title: "Problems", empty: "None found.", count: len(problems),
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

package gate

import (
	"fmt"
	"slices"
	"strconv"

	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/markdown"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

const (
	gutter        = 2   // cells for the cursor or the mark of a change
	maxProseWidth = 110 // prose is hard to read in longer lines
)

// main returns the main pane's sheet and the cursor in it.
func (s *Screen) main() (*kit.Pager, kit.Sheet) {
	if s.onBriefing {
		return &s.briefing.pager, s.sheet()
	}
	return &s.pager, s.sheet()
}

func (s *Screen) sheet() kit.Sheet {
	width := kit.Inner(s.layout().MainWidth) - gutter
	var sh kit.Sheet
	switch {
	case s.onBriefing:
		sh = s.briefingSheet(min(width, maxProseWidth))
	case s.viewMode == source:
		sh = s.sourceSheet(width)
	case s.viewMode == changes:
		sh = s.changesSheet(width)
	default:
		sh = s.renderedSheet(min(width, maxProseWidth))
	}
	sh.Height = s.layout().Height
	return sh
}

func (s *Screen) renderedSheet(width int) kit.Sheet {
	blocks := s.page.Blocks
	return kit.Sheet{
		Count: len(blocks),
		Text:  func(i int) string { return blocks[i].Source },
		Rows: func(i int, selected bool) []string {
			rows := slices.Concat(s.renderer.Rows(blocks[i], width), s.notes(i, width))
			return spaced(blocks[i].Gap, s.withGutter(rows, selected, s.page.changed(i)))
		},
	}
}

func (s *Screen) sourceSheet(width int) kit.Sheet {
	p, t := s.page, s.c.Theme
	digits := len(strconv.Itoa(len(p.Lines)))
	return kit.Sheet{
		Count: len(p.Lines),
		Text:  func(i int) string { return p.Lines[i] },
		Rows: func(i int, selected bool) []string {
			number := t.Dim.Render(fmt.Sprintf("%*d ", digits, i+1))
			rows := text.Hang(number, markdown.Fold(t, p.Lines[i], width-digits-1))
			if block := p.BlockAt(i); len(p.Blocks) > 0 && p.Blocks[block].End == i+1 {
				rows = append(rows, s.notes(block, width)...)
			}
			return s.withGutter(rows, selected, p.unseen && p.diff != nil && p.diff.touches(i, i+1))
		},
	}
}

func (s *Screen) changesSheet(width int) kit.Sheet {
	var lines []string
	if s.page.diff != nil {
		lines = s.page.diff.lines
	}
	return kit.Sheet{
		Count: len(lines),
		Text:  func(i int) string { return lines[i] },
		Rows: func(i int, selected bool) []string {
			return spaced(i > 0 && lines[i][0] == '@', s.withGutter(markdown.DiffLine(s.c.Theme, lines[i], width), selected, false))
		},
	}
}

// withGutter draws the gutter, in place.
func (s *Screen) withGutter(rows []string, selected, changed bool) []string {
	t, mark := s.c.Theme, "  "
	switch {
	case selected && s.focus == mainPane:
		mark = t.Accent.Render("▌ ")
	case selected:
		mark = t.Faint.Render("▌ ")
	case changed:
		mark = t.Warn.Render("± ")
	}
	for i, row := range rows {
		rows[i] = mark + row
	}
	return rows
}

func spaced(gap bool, rows []string) []string {
	if gap {
		return slices.Insert(rows, 0, "")
	}
	return rows
}

// notes are the rows of lint, comments and questions under a block.
func (s *Screen) notes(block, width int) []string {
	var rows []string
	for _, problem := range s.page.problems[block] {
		rows = append(rows, marked(s.c.Theme, severity(problem), text.Line(problem.Message), width)...)
	}
	for _, c := range s.page.comments[block] {
		rows = append(rows, s.commentRows(c, width)...)
	}
	for _, inquiry := range s.page.inquiries[block] {
		rows = append(rows, s.c.InquiryRows(inquiry, s.whereOn(inquiry.ID, inquiry.Quote), width)...)
	}
	return rows
}

func severity(p state.Problem) theme.Mark {
	if p.Error {
		return theme.Failed
	}
	return theme.Warning
}

// marked wraps clean words beside a glyph, all in its colour.
func marked(t *theme.Theme, mark theme.Mark, words string, width int) []string {
	return text.Hang(t.Mark(mark)+" ", theme.Paint(t.Style(mark), text.Wrap(words, width-2)))
}

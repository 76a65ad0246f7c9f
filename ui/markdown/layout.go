package markdown

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"flowgate/ui/text"
)

func (p *drawer) block(b *Block, width int) []string {
	var rows []string
	for _, part := range b.parts {
		first, rest := p.indent(part.first, width), p.indent(part.rest, width)
		for _, row := range p.part(part, max(2, width-text.Width(rest))) {
			rows, first = append(rows, first+row), rest
		}
	}
	if len(rows) == 0 {
		return []string{""}
	}
	return rows
}

// indent leaves half the width to the text, however deep the nesting.
func (p *drawer) indent(markers string, width int) string {
	if extra := text.Width(markers) - width/2; extra > 0 {
		markers = ansi.TruncateLeft(markers, extra, "")
	}
	switch {
	case strings.TrimSpace(markers) == "":
		return markers
	case strings.HasSuffix(markers, "✓ "):
		return p.theme.Good.Render(markers)
	}
	return p.theme.Dim.Render(markers)
}

func (p *drawer) part(part part, width int) []string {
	t := p.theme
	switch part.kind {
	case heading:
		style := t.Title
		if part.level > 2 {
			style = t.Bold
		}
		hashes := t.Faint.Render(strings.Repeat("#", part.level)) + " "
		return text.Hang(hashes, text.Wrap(under(style, p.prose(part.text)), width-part.level-1))
	case label:
		if part.text == "" && part.first == part.rest {
			return nil
		}
		return p.code(text.Spaces(width-2-text.Width(part.text))+t.Dim.Render(part.text), width)
	case code:
		if part.language == "" {
			return p.code(part.text, width)
		}
		return p.code(p.styled(span{part.text, part.language}), width)
	case rule:
		return []string{p.rule("─", width)}
	case header, row:
		return p.tableRow(part, width)
	case task:
		title, more, found := strings.Cut(p.prose(part.text), "\n")
		if found {
			more = "\n" + more
		}
		return text.Wrap(under(t.Bold, title)+more, width)
	default:
		return text.Wrap(p.prose(part.text), width)
	}
}

func (p *drawer) rule(stroke string, width int) string {
	return p.theme.Faint.Render(strings.Repeat(stroke, max(0, width)))
}

// code lies on a band of the surface colour, or else beside a line.
func (p *drawer) code(source string, width int) []string {
	t, edge := p.theme, " "
	if t.Profile >= termenv.ANSI {
		edge = t.Faint.Render("│") + " "
	}
	var rows []string
	for line := range strings.SplitSeq(source, "\n") {
		for _, row := range Fold(t, line, width-2) {
			rows = append(rows, t.Highlight(text.Pad(edge+row, width)))
		}
	}
	return rows
}

func (p *drawer) tableRow(part part, width int) []string {
	columns := part.table.columns(width)
	switch {
	case columns != nil:
		return p.gridRow(part, columns)
	case part.kind == header:
		return text.Wrap(under(p.theme.Dim, p.prose(strings.Join(part.cells, " · "))), width)
	}
	return p.record(part, width)
}

func (p *drawer) gridRow(part part, columns []int) []string {
	var rows []string
	left, wraps := 0, false
	for i, width := range columns {
		if wraps = wraps || width < part.table.natural[i]; i < len(part.cells) {
			cell := p.prose(part.cells[i])
			if part.kind == header {
				cell = under(p.theme.Bold, cell)
			}
			for y, line := range text.Wrap(cell, width) {
				if y == len(rows) {
					rows = append(rows, "")
				}
				rows[y] = text.Pad(rows[y], left) + line
			}
		}
		left += width + columnGap
	}
	switch {
	case part.kind == header:
		return append(rows, p.rule("─", left-columnGap))
	case wraps:
		return append(rows, p.rule("┄", left-columnGap))
	}
	return rows
}

// record draws a row as a list of its cells, each beside its heading.
func (p *drawer) record(part part, width int) []string {
	names := make([]string, len(part.cells))
	nameWidth := 0
	for i, name := range part.table.headings[:min(len(names), len(part.table.headings))] {
		names[i] = text.Truncate(ansi.Strip(p.prose(name)), width/3)
		nameWidth = max(nameWidth, text.Width(names[i]))
	}
	rows := []string{p.rule("┄", width)}
	for i, cell := range part.cells {
		name := p.theme.Dim.Render(text.Pad(names[i], nameWidth+columnGap))
		rows = append(rows, text.Hang(name, text.Wrap(p.prose(cell), width-nameWidth-columnGap))...)
	}
	return rows
}

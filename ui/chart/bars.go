package chart

import (
	"strings"

	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// bar is one row: a name, a length, and figures that line up in columns.
type bar struct {
	name    string
	value   float64
	figures []string
}

const (
	minBar = 6
	// maxWidth keeps a bar's figures within a glance of its name.
	maxWidth = 110
)

// bars draws a heading and its rows to one scale. Where width is short, the
// last columns give way.
func bars(t *theme.Theme, title string, heads []string, rows []bar, width int) []string {
	if len(rows) == 0 {
		return nil
	}
	width = min(width, maxWidth)
	names, most := text.Width(title)-2, 0.0
	columns := make([]int, len(heads))
	for i, head := range heads {
		columns[i] = text.Width(head)
		for _, row := range rows {
			columns[i] = max(columns[i], text.Width(row.figures[i]))
		}
	}
	for _, row := range rows {
		names, most = max(names, text.Width(text.Line(row.name))), max(most, row.value)
	}
	names = min(max(names, 24), width/3)
	room := func() int { return width - names - 3 - text.Width(figures(heads, columns)) }
	for len(columns) > 1 && room() < minBar {
		columns = columns[:len(columns)-1]
	}
	length := max(0, room())
	lines := []string{"", t.Bold.Render(text.Fit(title, names+3+length)) + t.Dim.Render(figures(heads, columns))}
	for _, row := range rows {
		drawn := t.Accent.Render(text.Pad(blocks(row.value, most, length), length))
		lines = append(lines, "  "+text.Fit(text.Line(row.name), names)+" "+drawn+figures(row.figures, columns))
	}
	return lines
}

func figures(cells []string, columns []int) string {
	var b strings.Builder
	for i, width := range columns {
		b.WriteString(text.Spaces(2+width-text.Width(cells[i])) + cells[i])
	}
	return b.String()
}

// blocks draws value in whole cells, and at least a sliver of anything above zero.
func blocks(value, most float64, length int) string {
	if value <= 0 || length == 0 {
		return ""
	}
	if cells := int(value/most*float64(length) + 0.5); cells > 0 {
		return strings.Repeat("━", cells)
	}
	return "╸"
}

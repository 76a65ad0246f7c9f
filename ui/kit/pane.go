package kit

import (
	"strings"

	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// Pane is a titled box. Its texts must be clean, and may be styled.
type Pane struct {
	Title   string
	Tabs    []string // at the right of the top border
	Tab     int      // the one that is open
	Note    string   // at the right of the top border, if there are no tabs
	Footer  string   // in the bottom border; only the last pane of a stack has one
	Lines   []string // cut or padded to Inner(width) by Height
	Height  int      // rows inside the borders
	Focused bool
}

// Inner is the width of the lines in a pane of some width. They begin at its third cell.
func Inner(width int) int { return max(0, width-4) }

// Stack draws panes one above another, sharing borders. It takes the sum of
// their heights, a row for each pane, and one more.
func Stack(t *theme.Theme, width int, panes ...Pane) []string {
	var rows []string
	border := t.Faint
	for i, p := range panes {
		if border = t.Faint; p.Focused {
			border = t.Accent
		}
		top, left, right := border, "╭", "╮"
		if i > 0 {
			left, right = "├", "┤"
			if panes[i-1].Focused {
				top = t.Accent
			}
		}
		rows = append(rows, rule(top.Render, left, p.title(t), p.corner(t), right, width))
		side := border.Render("│")
		for _, line := range text.Block(p.Lines, Inner(width), p.Height) {
			rows = append(rows, side+" "+line+" "+side)
		}
	}
	return append(rows, rule(border.Render, "╰", "", panes[len(panes)-1].Footer, "╯", width))
}

func (p Pane) title(t *theme.Theme) string {
	switch {
	case p.Title == "":
		return ""
	case p.Focused:
		return t.Title.Render(p.Title)
	}
	return t.Bold.Render(p.Title)
}

func (p Pane) corner(t *theme.Theme) string {
	if len(p.Tabs) == 0 {
		return p.Note
	}
	return Tabs(t, p.Tabs, p.Tab)
}

// TabAt is the tab under cell x of the top border of a pane of some width, or -1.
func (p Pane) TabAt(x, width int) int {
	return TabAt(p.Tabs, x-(width-2-text.Width(strings.Join(p.Tabs, "  "))-2))
}

// Tabs draws a row of tabs. The open one is in brackets, so that it shows without colour.
func Tabs(t *theme.Theme, tabs []string, open int) string {
	var b strings.Builder
	for i, tab := range tabs {
		if i == open {
			b.WriteString(t.Title.Render("[" + tab + "]"))
		} else {
			b.WriteString(t.Dim.Render(" " + tab + " "))
		}
	}
	return b.String()
}

// TabAt is the tab under cell x of a row that Tabs drew, or -1.
func TabAt(tabs []string, x int) int {
	for i, tab := range tabs {
		width := text.Width(tab) + 2
		if 0 <= x && x < width {
			return i
		}
		x -= width
	}
	return -1
}

// rule draws a border with a label near each end. The title is cut first.
func rule(paint func(...string) string, left, title, note, right string, width int) string {
	label := func(s string, room int) string {
		if s == "" || room < 3 {
			return ""
		}
		return " " + text.Truncate(s, room-2) + " "
	}
	note = label(note, width-3)
	title = label(title, width-3-text.Width(note))
	fill := strings.Repeat("─", max(0, width-2-text.Width(title)-text.Width(note)))
	return paint(left) + title + paint(fill) + note + paint(right)
}

// Beside joins columns of equal height, each of one width, from left to right.
func Beside(columns ...[]string) []string {
	rows := make([]string, len(columns[0]))
	for _, column := range columns {
		for i := range min(len(rows), len(column)) {
			rows[i] += column[i]
		}
	}
	return rows
}

// Empty is what a pane says while it has nothing to show.
func Empty(t *theme.Theme, words string, width int) []string {
	return theme.Paint(t.Dim, text.Wrap(words, width))
}

// Bar draws a progress bar of some width.
func Bar(t *theme.Theme, done, total, width int) string {
	full := max(0, width) * min(done, total) / max(1, total)
	return t.Accent.Render(strings.Repeat("━", full)) + t.Faint.Render(strings.Repeat("─", max(0, width-full)))
}

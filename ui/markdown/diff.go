package markdown

import (
	"strings"

	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// DiffLine draws one line of a unified diff in colour, in rows of at most width cells.
func DiffLine(t *theme.Theme, line string, width int) []string {
	style := t.Plain
	switch {
	case startsWithAny(line, "diff "):
		style = t.Bold
	case startsWithAny(line, "--- a/", "+++ b/", "--- /dev/null", "+++ /dev/null", "index ", "new file ", "deleted file ", `\ `):
		style = t.Dim
	case startsWithAny(line, "@@"):
		style = t.Accent
	case startsWithAny(line, "+"):
		style = t.Good
	case startsWithAny(line, "-"):
		style = t.Bad
	}
	return Fold(t, style.Render(Reveal(line)), width)
}

func startsWithAny(line string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(line, prefix) {
			return true
		}
	}
	return false
}

// Fold wraps a clean line of code, and marks the rows that continue it.
func Fold(t *theme.Theme, line string, width int) []string {
	if text.Width(line) <= width {
		return []string{line}
	}
	rows := text.Wrap(line, width-2)
	for i := 1; i < len(rows); i++ {
		rows[i] = t.Faint.Render("↪ ") + rows[i]
	}
	return rows
}

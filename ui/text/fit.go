package text

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Width is the number of cells that a line takes. Like all of this file, it
// ignores colour codes.
func Width(line string) int { return ansi.StringWidth(line) }

// Spaces returns n spaces, or none if n is negative.
func Spaces(n int) string { return strings.Repeat(" ", max(0, n)) }

// Truncate cuts a line that is wider than width, and ends it with "…".
func Truncate(line string, width int) string {
	if width <= 0 {
		return ""
	}
	return ansi.Truncate(line, width, "…")
}

// Pad adds spaces to a line that is narrower than width.
func Pad(line string, width int) string { return line + Spaces(width-Width(line)) }

// Fit makes a line exactly width cells wide.
func Fit(line string, width int) string {
	if w := Width(line); w <= width {
		return line + Spaces(width-w)
	}
	return Pad(Truncate(line, width), width)
}

// Spread puts left and right at the two ends of exactly width cells. Left is
// cut first.
func Spread(left, right string, width int) string {
	room := width - Width(right) - 1
	if right == "" || room < 0 {
		return Fit(left+right, width)
	}
	return Fit(left, room) + " " + right
}

// Block makes lines exactly width by height cells.
func Block(lines []string, width, height int) []string {
	block := make([]string, max(0, height))
	for i := range block {
		if i < len(lines) {
			block[i] = Fit(lines[i], width)
		} else {
			block[i] = Spaces(width)
		}
	}
	return block
}

// Hang puts a prefix before the first line, and indents the others to match.
func Hang(prefix string, lines []string) []string {
	hung, indent := make([]string, len(lines)), Spaces(Width(prefix))
	for i, line := range lines {
		hung[i], prefix = prefix+line, indent
	}
	return hung
}

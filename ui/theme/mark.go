package theme

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
)

// Mark is a state's glyph. Each has one colour, so nothing is lost without colours.
type Mark string

// The marks.
const (
	Done        Mark = "✓"
	Failed      Mark = "✗"
	Warning     Mark = "!"
	NeedsPerson Mark = "◆" // a person is needed, or has said something
	Question    Mark = "?"
	Retrying    Mark = "↻"
	Paused      Mark = "‖"
	Active      Mark = "●"
	Pending     Mark = "○"
	Skipped     Mark = "–"
	Pointer     Mark = "▸"
)

// Style is a mark's colour.
func (t *Theme) Style(m Mark) lipgloss.Style {
	switch m {
	case Done:
		return t.Good
	case Failed:
		return t.Bad
	case Warning, NeedsPerson, Retrying, Paused:
		return t.Warn
	case Active, Pointer, Question:
		return t.Accent
	default:
		return t.Dim
	}
}

// Mark draws a glyph in its colour.
func (t *Theme) Mark(m Mark) string { return t.Style(m).Render(string(m)) }

// Say draws a glyph and one line of words in the glyph's colour.
func (t *Theme) Say(m Mark, words string) string { return t.Style(m).Render(string(m) + " " + words) }

// Delta draws how many lines were added and removed.
func (t *Theme) Delta(added, removed int) string {
	return t.Good.Render(fmt.Sprintf("+%d", added)) + " " + t.Bad.Render(fmt.Sprintf("−%d", removed))
}

// Point is the two cells before a row: the pointer if it is selected.
func (t *Theme) Point(selected bool) string {
	if selected {
		return t.Mark(Pointer) + " "
	}
	return "  "
}

// Highlight puts the selection's background behind a row, and keeps its styles.
// With few colours it does nothing, so a selected row also needs Point.
func (t *Theme) Highlight(row string) string { return t.Background(t.Palette.Surface, row) }

// Background puts a background, given as "#rrggbb" or as one of the 256 colours, behind
// a row and keeps its styles. With few colours it does nothing.
func (t *Theme) Background(colour, row string) string {
	if t.Profile >= termenv.ANSI {
		return row
	}
	const reset = "\x1b[0m"
	on := termenv.CSI + t.Profile.Color(colour).Sequence(true) + "m"
	return on + strings.ReplaceAll(row, reset, reset+on) + reset
}

// Join puts a dot between the parts that are not empty.
func (t *Theme) Join(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, t.Faint.Render(" · "))
}

// Paint styles each row by itself.
func Paint(style lipgloss.Style, rows []string) []string {
	painted := make([]string, len(rows))
	for i, row := range rows {
		painted[i] = style.Render(row)
	}
	return painted
}

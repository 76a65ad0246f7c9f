package kit

import (
	"slices"

	"github.com/charmbracelet/lipgloss"

	"flowgate/state"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// LastActivity is the last thing that a running agent did or said, on one line.
func LastActivity(call *state.Call) string {
	for _, line := range slices.Backward(call.Lines) {
		if line.Kind != "result" {
			if words := text.Line(line.Tool + " " + line.Text); words != "" {
				return words
			}
		}
	}
	return "starting"
}

// OutputStyle is how a line of an agent's output is drawn: what leads it, and the style of its words.
func OutputStyle(t *theme.Theme, line state.Line) (lead string, style lipgloss.Style) {
	const toolWidth = 7
	switch line.Kind {
	case "tool":
		return t.Accent.Render(text.Pad(text.Truncate(text.Line(line.Tool), 2*toolWidth)+" ", toolWidth)), t.Plain
	case "result":
		return text.Spaces(toolWidth), t.Dim
	case "error":
		return text.Spaces(toolWidth-2) + t.Mark(theme.Failed) + " ", t.Bad
	}
	return "", t.Plain
}

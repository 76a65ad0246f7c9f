package kit

import (
	"slices"

	"flowgate/state"
	"flowgate/ui/text"
)

// Doing is the last thing that a running agent did or said, on one line.
func Doing(call *state.Call) string {
	for _, line := range slices.Backward(call.Lines) {
		if line.Kind != "result" {
			if words := text.Line(line.Tool + " " + line.Text); words != "" {
				return words
			}
		}
	}
	return "starting"
}

package kit

import (
	"flowgate/state"
	"flowgate/ui/text"
)

// Doing is the last thing that a running agent did or said, on one line.
func Doing(call *state.Call) string {
	for i := len(call.Lines) - 1; i >= 0; i-- {
		if line := call.Lines[i]; line.Kind != "result" {
			if words := text.Line(line.Tool + " " + line.Text); words != "" {
				return words
			}
		}
	}
	return "starting"
}

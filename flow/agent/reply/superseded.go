package reply

import (
	"strings"

	"flowgate/spec/doc"
	"flowgate/state"
)

var supersededLabel = doc.Pattern(`^SUPERSEDED(?:` + colon + `|\s+)(?:(?i:task)\s+)?\x60?([^\s:：,\x60]+)\x60?`)

// Superseded reads a reviewer's excuses for red checks: each names a task, and gives the reason. One with no reason excuses nothing.
func Superseded(message string) []state.TaskNote {
	var notes []state.TaskNote
	for _, r := range records(split(message), supersededLabel()) {
		if reason := trimSeparators(r.value); reason != "" {
			notes = append(notes, state.TaskNote{Task: strings.TrimRight(r.label[1], ".*"), Text: reason})
		}
	}
	return notes
}

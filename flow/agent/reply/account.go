package reply

import "slices"

// Account returns what a builder's message says of its work: the text before its
// first labelled line or its signal.
func Account(message string) string {
	lines := split(message)
	end := slices.IndexFunc(lines, func(l line) bool {
		return l.is(taskComplete) || !l.quoted && buildLabel().MatchString(l.plain())
	})
	if end >= 0 {
		lines = lines[:end]
	}
	return joinLines(lines)
}

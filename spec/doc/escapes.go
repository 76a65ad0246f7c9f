package doc

import "strings"

// escapes matches a terminal's control sequences, and its title and link strings.
var escapes = Pattern(`\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(?:\a|\x1b\\)|[()][0-9A-Z])`)

// StripEscapes returns text without colour codes and other terminal escape sequences.
func StripEscapes(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return escapes().ReplaceAllString(text, "")
}

// Package front separates a Markdown file's front matter from its body.
package front

import "strings"

// Split returns what stands between the opening pair of "---" lines, and what
// follows it. Without such a pair, ok is false.
func Split(text string) (matter, body string, ok bool) {
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if !isRule(first) {
		return "", text, false
	}
	at := 0
	for line := range strings.Lines(rest) {
		if isRule(line) {
			return rest[:at], rest[at+len(line):], true
		}
		at += len(line)
	}
	return "", text, false
}

func isRule(line string) bool { return strings.TrimRight(line, " \t\r\n") == "---" }

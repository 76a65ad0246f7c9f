package doc

import "strings"

// SplitFrontMatter returns the text between the opening pair of "---" lines, and what
// follows it. Without such a pair, ok is false.
func SplitFrontMatter(text string) (matter, body string, ok bool) {
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if !isFrontMatterRule(first) {
		return "", text, false
	}
	at := 0
	for line := range strings.Lines(rest) {
		if isFrontMatterRule(line) {
			return rest[:at], rest[at+len(line):], true
		}
		at += len(line)
	}
	return "", text, false
}

func isFrontMatterRule(line string) bool { return strings.TrimRight(line, " \t\r\n") == "---" }

package doc

import "strings"

// OpeningFence returns the backticks or tildes with which a line opens a code
// block, or "" if it opens none. The line has no space around it.
func OpeningFence(line string) string {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	info := strings.TrimLeft(line, line[:1])
	if line[0] == '`' && strings.Contains(info, "`") {
		return "" // a code span
	}
	return line[:len(line)-len(info)]
}

// ClosesFence reports whether a line ends the code block that opening began.
// The line has no space around it.
func ClosesFence(line, opening string) bool {
	return strings.HasPrefix(line, opening) && OpeningFence(line) == line
}

// CloseFence ends the code block that a text leaves open, if there is one.
func CloseFence(text string) string {
	lines, unclosed := Lines(text)
	if unclosed == 0 {
		return text
	}
	opening := lines[unclosed-1]
	return text + "\n" + strings.Repeat(" ", opening.Indent) + OpeningFence(opening.Content)
}

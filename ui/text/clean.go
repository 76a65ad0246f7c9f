// Package text makes other people's text safe to show, and fits it to a
// terminal by cell width.
package text

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"mvdan.cc/sh/v3/syntax"
)

const tabWidth = 4

// Clean returns s as only text: valid UTF-8 with LF line ends, tabs expanded,
// and no escape sequence, control character or bidi control.
func Clean(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r == unicode.ReplacementChar || isControl(r) }) {
		return s
	}
	s = strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\r\n", "\n")
	lines := strings.Split(strings.ReplaceAll(s, "\r", "\n"), "\n")
	for i, line := range lines {
		// A line at a time, so that an unfinished escape cannot hide the lines after it.
		lines[i] = cleanLine(line)
	}
	return strings.Join(lines, "\n")
}

func cleanLine(line string) string {
	cells := strings.Split(line, "\t")
	for i, cell := range cells {
		cells[i] = strings.Map(dropControl, ansi.Strip(cell))
		if i < len(cells)-1 {
			cells[i] += Spaces(tabWidth - Width(cells[i])%tabWidth)
		}
	}
	return strings.Join(cells, "")
}

func dropControl(r rune) rune {
	if isControl(r) {
		return -1
	}
	return r
}

func isControl(r rune) bool {
	if r < unicode.MaxASCII {
		return r < ' ' && r != '\n'
	}
	return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Line is Clean for a place that holds one line: each run of white space
// becomes one space.
func Line(s string) string { return strings.Join(strings.Fields(Clean(s)), " ") }

// Lines cleans s and splits it, with no empty line for a final line end.
func Lines(s string) []string {
	if s = strings.TrimRight(Clean(s), "\n"); s == "" {
		return nil
	}
	return strings.Split(s, "\n")
}

// Quote is Line for a word of a command that a person may paste into a shell.
func Quote(word string) string {
	quoted, _ := syntax.Quote(Line(word), syntax.LangBash) // fails only on a NUL, which Line removes
	return quoted
}

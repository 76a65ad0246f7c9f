package report

import (
	"strings"
	"unicode"
)

// lineLimit bounds, in runes, one piece of text from an agent or a person.
const lineLimit = 400

// oneLine flattens text to a line with no control characters, and cuts it after limit runes.
func oneLine(text string, limit int) string {
	words := strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	})
	runes := []rune(strings.Join(words, " "))
	if len(runes) > limit {
		return string(runes[:limit]) + "…"
	}
	return string(runes)
}

// plain makes text read as itself in Markdown. A code host looks for mentions
// and issue numbers after it has undone escapes, so a word joiner breaks those.
func plain(text string) string {
	var b strings.Builder
	for _, r := range oneLine(text, lineLimit) {
		if strings.ContainsRune("\\`*_[]<>|~&#$", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
		if r == '@' || r == '#' {
			b.WriteRune('\u2060')
		}
	}
	return b.String()
}

// code puts text in a code span that it cannot close.
func code(text string) string {
	text = oneLine(text, lineLimit)
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// cell keeps a code span in its table cell, where a bare pipe would end it.
func cell(span string) string { return strings.ReplaceAll(span, "|", `\|`) }

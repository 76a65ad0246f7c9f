package report

import (
	"slices"
	"strings"
	"unicode"

	"flowgate/spec/card/excerpt"
	"flowgate/spec/doc"
)

// lineLimit bounds, in runes, one piece of text from an agent or a person.
const lineLimit = 400

// oneLine flattens text to a line with no control characters, and cuts it after limit runes.
func oneLine(text string, limit int) string {
	words := strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	})
	return excerpt.Shorten(strings.Join(words, " "), limit)
}

// plain makes text read as itself in Markdown, with its code spans shown as code.
// The result is safe in a table's cell too.
func plain(text string) string { return Plain(text, lineLimit) }

// Plain is plain for a text of up to limit runes that is posted outside the report.
func Plain(text string, limit int) string {
	text = oneLine(text, limit)
	var b strings.Builder
	runs, done := backtickRuns().FindAllStringIndex(text, -1), 0
	for i, open := range runs {
		// A span ends at the next run of as many backticks.
		n := slices.IndexFunc(runs[i+1:], func(run []int) bool { return run[1]-run[0] == open[1]-open[0] })
		if open[0] < done || n < 0 {
			continue
		}
		end := runs[i+1+n]
		b.WriteString(withoutMentions(escaped(text[done:open[0]])))
		if openAddress().MatchString(b.String()) {
			b.WriteByte(' ')
		}
		if span := text[open[0]:end[1]]; strings.Contains(span, "|") {
			// A pipe in a span needs a backslash in a table, and would show it anywhere else.
			b.WriteString("<code>" + escaped(strings.TrimSpace(text[open[1]:end[0]])) + "</code>")
		} else {
			b.WriteString(span)
		}
		done = end[1]
	}
	return b.String() + withoutMentions(escaped(text[done:]))
}

var (
	backtickRuns = doc.Pattern("`+")
	markup       = doc.Pattern("[\\\\`*_\\[\\]<>|~&#$]")
	mention      = doc.Pattern(`[@#]`)
	// An address runs on to the next space, so it would swallow the opening of a span that touches it.
	openAddress = doc.Pattern(`(?i)(://|www\.)\S*$`)
)

func escaped(text string) string { return markup().ReplaceAllString(text, `\$0`) }

// withoutMentions breaks mentions and issue numbers with a word joiner. A code
// host looks for them after it has undone escapes.
func withoutMentions(text string) string { return mention().ReplaceAllString(text, "$0\u2060") }

// code puts text in a code span that it cannot close.
func code(text string) string { return excerpt.Span(oneLine(text, lineLimit)) }

// cell keeps a code span in its table cell, where a bare pipe would end it.
func cell(span string) string { return strings.ReplaceAll(span, "|", `\|`) }

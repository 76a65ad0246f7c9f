// Package excerpt puts other people's text into a card or a prompt. The text is fenced,
// so that it cannot be mistaken for the words around it, and cut to a limit, so that
// it cannot grow with the run.
//
// A function that cuts takes rest, a phrase such as "see `tasks.md`" that tells the
// reader where the remainder is. It may be empty.
package excerpt

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"flowgate/spec/doc"
)

// Block fences the whole of text, unchanged.
func Block(text string) string {
	fence := strings.Repeat("`", max(3, backticks(text)+1))
	return fence + "\n" + strings.TrimRight(text, "\r\n") + "\n" + fence
}

// Span makes text a code span on one line.
func Span(text string) string {
	text = Line(text)
	n := backticks(text)
	if n > 0 {
		text = " " + text + " "
	}
	ticks := strings.Repeat("`", n+1)
	return ticks + text + ticks
}

// Line puts text on one line.
func Line(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' }), " ")
}

// Head fences the first limit bytes of text.
func Head(limit int, rest, text string) string {
	if len(text) <= limit {
		return Block(text)
	}
	kept := start(text, limit)
	return Block(kept) + cut(len(text)-len(kept), "more bytes", rest)
}

// Diff fences the first limit bytes of a diff. Partial says that it was cut before it
// came here, so that how much is missing isn't known.
func Diff(limit int, rest, text string, partial bool) string {
	if !partial {
		return Head(limit, rest, text)
	}
	if len(text) > limit {
		text = start(text, limit)
	}
	return Block(text) + mark("the diff goes on", rest)
}

// Ends fences limit bytes of a command's output: some of its start, where the first
// error is, and more of its end, where the result is. Colour codes are left out.
func Ends(limit int, rest, text string) string {
	if text = doc.StripEscapes(text); len(text) <= limit {
		return Block(text)
	}
	first := start(text, limit/3)
	from := len(text) - (limit - len(first))
	for from < len(text) && !utf8.RuneStart(text[from]) {
		from++
	}
	return Block(first+"\n[…]\n"+text[from:]) + cut(from-len(first), "bytes in the middle", rest)
}

// First fences a list of the first items that fit in limit bytes.
func First(limit int, rest string, items []string) string {
	kept := fit(limit, slices.All(items))
	return Block(strings.Join(kept, "\n")) + cut(len(items)-len(kept), "more", rest)
}

// Last fences a list of the last items that fit in limit bytes, in their order.
func Last(limit int, rest string, items []string) string {
	kept := fit(limit, slices.Backward(items))
	slices.Reverse(kept)
	return Block(strings.Join(kept, "\n")) + cut(len(items)-len(kept), "earlier", rest)
}

// fit makes list items until limit is spent. No item gets more than half of it, so
// that a long one cannot crowd out all the others.
func fit(limit int, items iter.Seq2[int, string]) []string {
	var kept []string
	room := limit
	for _, item := range items {
		if item = strings.TrimSpace(item); len(item) > limit/2 {
			item = start(item, limit/2) + " [cut]"
		}
		item = "- " + strings.ReplaceAll(item, "\n", "\n  ")
		if room -= len(item) + 1; room < 0 && len(kept) > 0 {
			break
		}
		kept = append(kept, item)
	}
	return kept
}

// start gives at most limit bytes of a longer text, ending between characters.
func start(text string, limit int) string {
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}

func cut(n int, what, rest string) string {
	if n == 0 {
		return ""
	}
	return mark(fmt.Sprintf("%d %s", n, what), rest)
}

func mark(missing, rest string) string {
	if rest != "" {
		rest = "; " + rest
	}
	return "\n(Cut: " + missing + rest + ".)"
}

// backticks gives the longest run of them that a reader could see in text. On a line
// with colour codes they all count as one run, since stripping the codes may join them.
func backticks(text string) int {
	longest := 0
	for line := range strings.Lines(text) {
		if strings.Contains(line, "\x1b") {
			longest = max(longest, strings.Count(line, "`"))
			continue
		}
		for run := range strings.FieldsFuncSeq(line, func(r rune) bool { return r != '`' }) {
			longest = max(longest, len(run))
		}
	}
	return longest
}

// Headline makes a text one line of at most 200 characters.
func Headline(text string) string {
	const most = 200
	return Shorten(Line(text), most)
}

// Shorten keeps a text's first characters, and marks a cut with an ellipsis.
func Shorten(text string, most int) string {
	runes := []rune(text)
	if len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return string(runes)
}

// Package reply reads agents' final messages. Its parsers are pure and never fail:
// what isn't understood is no answer.
//
// Only an agent's own words count. Whatever is fenced, block-quoted or inside a tool's
// output is skipped, so that an echoed prompt or a pasted log can't answer for it.
package reply

import (
	"slices"
	"strings"

	"flowgate/spec/doc"
	"flowgate/state"
)

var (
	listMark = doc.Pattern(`^(?:(?:[-*+•]|#{1,6}|\d{1,3}[.)])\s+)+`)
	toolTag  = doc.Pattern(`^<((?:tool|function)[_-]\w+|output|stdout|stderr|thinking|pre|blockquote)(?:\s[^>]*)?>`)
)

// line is one line of a message.
type line struct {
	text   string // as written
	quoted bool   // not the agent's own words
}

func (l line) blank() bool { return strings.TrimSpace(l.text) == "" }

// plain gives the line without its list or heading mark, and without bold.
func (l line) plain() string {
	return strings.ReplaceAll(unmarked(l.text), "**", "")
}

func unmarked(text string) string {
	text = strings.TrimSpace(text)
	if text == "" || !strings.ContainsAny(text[:1], "-*+#0123456789") && !strings.HasPrefix(text, "•") {
		return text
	}
	return text[len(listMark().FindString(text)):]
}

// indent counts a tab as Markdown does.
func (l line) indent() int {
	space := l.text[:len(l.text)-len(strings.TrimLeft(l.text, " \t"))]
	return len(space) + 3*strings.Count(space, "\t")
}

// is reports whether the line is signal and nothing else. Emphasis and a closing stop
// are allowed; quotation marks, a code span, a list mark and a code indent are not.
func (l line) is(signal string) bool {
	text := strings.TrimLeft(l.text, " *_#✅❌")
	item := strings.HasPrefix(strings.TrimSpace(l.text), "* ")
	return !l.quoted && !item && l.indent() < 4 && strings.TrimRight(text, " \t*_.!,;。！✅❌") == signal
}

// split gives a message's lines, marking those that are quoted.
func split(message string) []line {
	message = doc.StripEscapes(strings.TrimPrefix(message, "\ufeff"))
	var lines []line
	var closes func(line) bool // set while a quotation is open
	for text := range strings.SplitSeq(message, "\n") {
		// A copy, so that what a run keeps of one line doesn't keep the whole message.
		l := line{text: strings.Clone(strings.TrimRight(text, "\r")), quoted: true}
		switch {
		case closes == nil:
			closes, l.quoted = opensQuotation(l)
		case closes(l):
			closes = nil
		}
		lines = append(lines, l)
	}
	return lines
}

// opensQuotation reports whether l is quoted and, if the quotation continues, how to tell its last line.
func opensQuotation(l line) (closes func(line) bool, quoted bool) {
	text := unmarked(l.text)
	switch fence := doc.OpeningFence(text); {
	case fence != "":
		return func(end line) bool {
			return doc.ClosesFence(strings.TrimSpace(end.text), fence) && end.indent() < l.indent()+4
		}, true
	case strings.HasPrefix(text, "<!--"):
		return closedBy("-->", text), true
	case strings.HasPrefix(text, `"""`):
		return closedBy(`"""`, text[3:]), true
	case strings.HasPrefix(text, "<"):
		if tag := toolTag().FindStringSubmatch(text); tag != nil {
			return closedBy("</"+tag[1]+">", text), true
		}
	}
	return nil, strings.HasPrefix(text, ">")
}

func closedBy(end, first string) func(line) bool {
	if strings.Contains(first, end) {
		return nil
	}
	return func(l line) bool { return strings.Contains(l.text, end) }
}

var verdictLabel = doc.Pattern(`^(?i:(?:final |overall )?verdict)` + colon)

// verdict reads the signal that ends a message, and gives the lines before it.
func verdict(message, pass, fail string) (state.Verdict, []line) {
	lines := split(message)
	for i, l := range slices.Backward(lines) {
		if announced, value := l.labelled(verdictLabel()); announced != nil && value != "" && l.indent() < 4 {
			l.text = value
		}
		switch {
		case l.blank():
			continue
		case l.is(fail):
			return state.Fail, lines[:i]
		case l.is(pass) && refusalBefore(lines[:i]) == "":
			return state.Pass, lines[:i]
		}
		break
	}
	return state.Silent, nil
}

var withholding = doc.Pattern(`(?i)\b(?:i|we)\b[^.;]*(?:not|n[’']t|never)\s+(?:\w+\s+)?(?:say|print|output|emit|report|write|signal|claim|give|answer|end with|reply with)(?:\s+(?:this|the signal))?\s*[:：]?$`)

// refusalBefore returns the line before a signal, if that is the agent's own refusal to
// give it. "With --quiet it does not print" is about the work.
func refusalBefore(before []line) string {
	for _, l := range slices.Backward(before) {
		if l.blank() {
			continue
		}
		if !l.quoted && withholding().MatchString(lastWords(l.plain())) {
			return clip(l.plain())
		}
		break
	}
	return ""
}

// maxDistance is how far, in bytes, a word can be from the phrase that it changes.
const maxDistance = 100

func lastWords(text string) string { return text[max(0, len(text)-maxDistance):] }

// textLimit bounds any one text taken from a message, as these end up in the journal.
const textLimit = 8000

func clip(text string) string {
	text = strings.TrimSpace(text)
	if len(text) > textLimit {
		text = text[:textLimit] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

func joinLines(lines []line) string {
	var text strings.Builder
	for _, l := range lines {
		if text.Len() > textLimit {
			break
		}
		text.WriteString(l.text + "\n")
	}
	return clip(text.String())
}

package interview

import (
	"strings"
	"unicode/utf8"
)

// The lines that we write under a bullet. Quoting keeps a value's own headings
// and fences from becoming the file's, and tells our lines from a person's.
const (
	moreMark  = "  >"
	askedMark = "  - Asked: "
)

// item is what a bullet says: "- label: text", or only "- text".
type item struct {
	label, text, asked string
}

func (it item) key() string { return strings.ToLower(strings.TrimSuffix(it.label, assumedMark)) }

func (it item) lines() []string {
	text := it.text
	if it.label != "" {
		text = it.label + ": " + text
	}
	parts := strings.Split(text, "\n")
	out := append(prefixed("-", parts[:1]), prefixed(moreMark, parts[1:])...)
	if it.asked != "" {
		out = append(out, askedMark+it.asked)
	}
	return out
}

// bullet is an item in the file. Its text includes lines that someone wrapped
// by hand; own, start and end cover only the lines in our form.
type bullet struct {
	item
	own        string
	start, end int
}

// labelled splits "Label: text", also with a bold label or a full-width colon.
func (b bullet) labelled() item {
	at := strings.IndexAny(b.text, ":：")
	if at < 0 {
		return b.item
	}
	_, width := utf8.DecodeRuneInString(b.text[at:])
	label, text := b.text[:at], b.text[at+width:]
	if strings.Count(label, "**") == 1 {
		text = strings.TrimPrefix(text, "**")
	}
	return item{strings.Trim(label, "* "), strings.TrimSpace(text), b.asked}
}

// bullets returns a section's top-level bullets, its subsections' included.
func (n *notes) bullets(heading string) []bullet {
	start, end, _ := n.section(heading)
	fenced := n.fenced()
	var found []bullet
	for i := start; i < end; i++ {
		if line := n.lines[i]; !fenced[i] && isBullet(line) {
			found = append(found, n.bulletAt(i, end, fenced))
		}
	}
	return found
}

func isBullet(line string) bool {
	return strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "* ")
}

func (n *notes) bulletAt(start, limit int, fenced []bool) bullet {
	b := bullet{start: start, end: start + 1}
	parts := []string{n.lines[start][2:]}
	for ; b.end < limit && strings.HasPrefix(n.lines[b.end], moreMark); b.end++ {
		parts = append(parts, strings.TrimPrefix(n.lines[b.end][len(moreMark):], " "))
	}
	if b.end < limit && strings.HasPrefix(n.lines[b.end], askedMark) {
		b.asked = n.lines[b.end][len(askedMark):]
		b.end++
	}
	b.own = normalize(strings.Join(parts, "\n"))
	wrapped := []string{b.own}
	for i := b.end; i < limit && !fenced[i] && strings.HasPrefix(n.lines[i], "  "); i++ {
		line := strings.TrimSpace(n.lines[i])
		if line == "" || isBullet(line) {
			break
		}
		wrapped = append(wrapped, line)
	}
	b.text = strings.Join(wrapped, " ")
	return b
}

package agent

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/aymanbagabas/go-udiff"

	"flowgate/spec/doc"
	"flowgate/state"
)

// The kinds of Line.
const (
	KindText   = "text"   // what the agent says
	KindTool   = "tool"   // what it does
	KindResult = "result" // the end of a failed tool's output
	KindError  = "error"  // the program's own trouble, such as a retry
)

const (
	maxLine     = 500 // bytes
	failureRows = 5
	// The stream shows up to maxBurst lines at once, and one for each lineInterval after that.
	maxBurst     = 200
	lineInterval = 20 * time.Millisecond
)

// throttle limits how fast lines are shown. Each one moves busyUntil on by lineInterval.
type throttle struct{ busyUntil time.Time }

func (t *throttle) spend() {
	if now := time.Now(); t.busyUntil.Before(now) {
		t.busyUntil = now
	}
	t.busyUntil = t.busyUntil.Add(lineInterval)
}

// showing reports whether a line would be shown now, so that callers can skip preparing one that would not.
func (t *turn) showing() bool {
	return t.OnLine != nil && time.Until(t.live.busyUntil) < maxBurst*lineInterval
}

func (t *turn) show(kind, tool, text string) {
	if !t.showing() {
		return
	}
	t.live.spend()
	text = strings.TrimRightFunc(strings.ReplaceAll(clip(text), "\n", " "), unicode.IsSpace)
	if t.Dir != "" {
		text = strings.ReplaceAll(text, t.Dir+"/", "")
	}
	if text != "" || tool != "" {
		t.OnLine(state.Line{Kind: kind, Tool: clip(tool), Text: text})
	}
}

func (t *turn) showRows(kind, text string) {
	for row := range strings.Lines(text) {
		if !t.showing() {
			return
		}
		t.show(kind, "", row)
	}
}

func (t *turn) showText(text string) { t.showRows(KindText, text) }

func (t *turn) showFailure(output string) { t.showRows(KindResult, lastLines(output)) }

// showFile shows a tool that acts on one file.
func (t *turn) showFile(tool, path, note string) {
	if t.showing() {
		rel, _ := t.inLane(clip(path))
		t.show(KindTool, tool, rel+note)
	}
}

func (t *turn) showEdit(path, before, after string) {
	if t.showing() {
		t.showFile("Edit", path, EditSize(before, after))
	}
}

// EditSize is what follows the path in an Edit line.
func EditSize(before, after string) string {
	added, removed := 0, 0
	before, after = endLine(before), endLine(after)
	for _, edit := range udiff.Lines(before, after) {
		added += strings.Count(edit.New, "\n")
		removed += strings.Count(before[edit.Start:edit.End], "\n")
	}
	return fmt.Sprintf("  +%d −%d", added, removed)
}

func endLine(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

func lastLines(text string) string {
	rows := strings.Split(strings.TrimSpace(text[max(0, len(text)-failureRows*maxLine):]), "\n")
	return strings.Join(rows[max(0, len(rows)-failureRows):], "\n")
}

// clip returns the start of text as plain text. It is a copy, so the whole text can be freed.
func clip(text string) string {
	if len(text) > maxLine {
		text = strings.ToValidUTF8(text[:maxLine], "") + "…"
	}
	return strings.Clone(plain(text))
}

// plain returns text as valid UTF-8 with no control characters but line breaks and tabs.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case unicode.IsControl(r) && r != '\n' && r != '\t':
			return -1
		}
		return r
	}, strings.ReplaceAll(doc.StripEscapes(text), "\r\n", "\n"))
}

package agent

import (
	"bytes"
	"strings"

	"flowgate/spec/doc"
)

const messageSize = 64 << 10

// message keeps the end of a text of any length. Cutting must not turn a quoted word
// such as TASK_COMPLETE into a signal. So a code fence that was open at the cut is
// opened again, and the rest of a cut line is marked as such.
type message struct {
	tail    []byte
	fence   fence // the state where tail begins
	midLine bool  // tail begins inside a line
}

func (m *message) reset() { *m = message{tail: m.tail[:0]} }

func (m *message) add(text string) {
	m.tail = append(m.tail, text...)
	m.trimAt(4 * messageSize)
}

func (m *message) Write(p []byte) (int, error) {
	m.tail = append(m.tail, p...)
	m.trimAt(4 * messageSize)
	return len(p), nil
}

// trimAt cuts the text down to messageSize if it is over limit.
func (m *message) trimAt(limit int) {
	if len(m.tail) <= limit {
		return
	}
	cut := len(m.tail) - messageSize
	// Prefer to cut at the end of a line, even if that loses up to half of what would be kept.
	if rest := bytes.IndexByte(m.tail[cut:cut+messageSize/2], '\n'); rest >= 0 {
		cut += rest + 1
	} else if start := bytes.LastIndexByte(m.tail[:cut], '\n') + 1; start > 0 && cut-start < maxLine {
		cut = start
	}
	m.fence = m.fenceAfter(m.tail[:cut])
	m.midLine = m.tail[cut-1] != '\n'
	m.tail = append(m.tail[:0], m.tail[cut:]...)
}

// fenceAfter returns the state after start, which is a prefix of tail.
func (m *message) fenceAfter(start []byte) fence {
	state := m.fence
	if m.midLine {
		_, start, _ = bytes.Cut(start, []byte("\n"))
	}
	if bytes.Contains(start, []byte("```")) || bytes.Contains(start, []byte("~~~")) {
		for line := range bytes.Lines(start) {
			state = state.after(line)
		}
	}
	return state
}

// lastLine returns the last line that is not blank, unless it is cut or in a fence.
func (m *message) lastLine() []byte {
	text := bytes.TrimRight(m.tail, " \t\r\n")
	start := bytes.LastIndexByte(text, '\n') + 1
	if len(text)-start > maxLine || (start == 0 && m.midLine) || m.fenceAfter(text[:start]).open() {
		return nil
	}
	return text[start:]
}

func (m *message) String() string { return plain(m.raw()) }

func (m *message) raw() string {
	m.trimAt(messageSize)
	lead := ""
	if m.fence.open() {
		lead = string(m.fence) + "\n"
	}
	if m.midLine {
		lead += "…"
	}
	return lead + string(m.tail)
}

// fence is the opening of the Markdown code block that a line is in, or "" outside one.
type fence string

func (f fence) open() bool { return f != "" }

// after returns the fence that the next line is in.
func (f fence) after(line []byte) fence {
	text := string(bytes.TrimSpace(line))
	switch {
	case !f.open():
		opening := doc.OpeningFence(strings.TrimLeft(text, "-*+0123456789.) ")) // a list item may open one
		return fence(strings.Clone(opening[:min(len(opening), maxLine)]))
	case doc.ClosesFence(text, string(f)):
		return ""
	}
	return f
}

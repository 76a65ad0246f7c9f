package agent

import (
	"bytes"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	// wholeLine is the longest line that is parsed as it came.
	wholeLine = 1 << 20
	// maxEvent is the most that is left of a longer one; beyond it the event is dropped.
	maxEvent = 4 << 20
)

// jsonLines is a writer that takes JSON lines of any length and handles each as an event.
type jsonLines struct {
	handle func(gjson.Result)
	line   []byte
	huge   *stringShortener // set while a line longer than wholeLine goes by
}

func (e *jsonLines) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		piece, ends := bytes.CutSuffix(piece, []byte("\n"))
		if e.huge == nil && len(e.line)+len(piece) > wholeLine {
			e.huge = &stringShortener{}
			e.huge.add(e.line)
		}
		if e.huge != nil {
			e.huge.add(piece)
		} else {
			e.line = append(e.line, piece...)
		}
		if ends {
			e.endLine()
		}
	}
	return len(p), nil
}

// Close handles a last line that has no line break, unless it was cut short.
func (e *jsonLines) Close() error {
	if gjson.ValidBytes(e.current()) {
		e.endLine()
	}
	return nil
}

func (e *jsonLines) current() []byte {
	if e.huge != nil {
		return e.huge.out
	}
	return e.line
}

func (e *jsonLines) endLine() {
	if line := bytes.TrimSpace(e.current()); len(line) > 0 && len(line) <= maxEvent && line[0] == '{' {
		e.handle(gjson.ParseBytes(line))
	}
	e.line, e.huge = e.line[:0], nil
}

// stringShortener copies JSON, and keeps only the end of each long string, as message does.
type stringShortener struct {
	out      []byte
	inString bool
	escaped  bool
	// text is the current string, with its white space unescaped so that lines and
	// fences show. Quotes and backslashes are \u escapes, which are safe to cut.
	text    message
	pending []byte
}

var (
	safeEscapes = [256]string{'n': "\n", 'r': "\r", 't': "\t", '"': `\u0022`, '\\': `\u005c`}
	escapeSpace = strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", `\t`)
)

func (s *stringShortener) add(p []byte) {
	for len(p) > 0 && len(s.out) <= maxEvent {
		if s.inString {
			p = s.addString(p)
			continue
		}
		outside, rest, opens := bytes.Cut(p, []byte(`"`))
		s.out, s.inString, p = append(s.out, outside...), opens, rest
	}
}

// addString takes p up to the end of the current string, and returns the rest.
func (s *stringShortener) addString(p []byte) []byte {
	text := s.pending[:0]
	for i, c := range p {
		switch {
		case s.escaped && safeEscapes[c] != "":
			text, s.escaped = append(text, safeEscapes[c]...), false
		case s.escaped:
			text, s.escaped = append(text, '\\', c), false
		case c == '\\':
			s.escaped = true
		case c == '"':
			_, _ = s.text.Write(text)
			s.out = append(s.out, `"`+escapeSpace.Replace(s.text.raw())+`"`...)
			s.text.reset()
			s.inString = false
			return p[i+1:]
		default:
			text = append(text, c)
		}
	}
	_, _ = s.text.Write(text)
	s.pending = text
	return nil
}

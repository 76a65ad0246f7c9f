package plan

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"strings"
	"unicode/utf16"
)

// source is a plan's file as lines that keep their own ends.
type source struct {
	bom   []byte
	order binary.ByteOrder // nil for UTF-8
	lines []string
	size  int // of the lines as they were read
	eol   string
}

func openSource(raw []byte) *source {
	s := &source{eol: "\n"}
	for bom, order := range map[string]binary.ByteOrder{"\xef\xbb\xbf": nil, "\xff\xfe": binary.LittleEndian, "\xfe\xff": binary.BigEndian} {
		if bytes.HasPrefix(raw, []byte(bom)) {
			s.bom, s.order = []byte(bom), order
		}
	}
	text := string(raw[len(s.bom):])
	if s.order != nil {
		units := make([]uint16, len(text)/2)
		_, _ = binary.Decode(raw[len(s.bom):], s.order, units) // units is sized to fit
		text = string(utf16.Decode(units))
	}
	s.size, s.lines = len(text), make([]string, 0, strings.Count(text, "\n")+1)
	for text != "" {
		end := strings.IndexAny(text, "\r\n") + 1
		if end == 0 {
			end = len(text)
		} else if strings.HasPrefix(text[end-1:], "\r\n") {
			end++
		}
		s.lines, text = append(s.lines, text[:end]), text[end:]
	}
	return s
}

func (s *source) markBox(line int, done bool, mark byte) {
	if !done {
		mark = ' '
	}
	text := s.lines[line]
	at := strings.IndexByte(text, '[') + 1
	s.lines[line] = text[:at] + string(rune(mark)) + text[at+1:]
}

func (s *source) markHeading(line int, done bool) {
	text := s.lines[line]
	start, end := findMark(strings.TrimRight(text, "\r\n"))
	mark := box(done)
	if end == 0 {
		start = len(strings.TrimRight(text, " \t\r\n"))
		end, mark = start, " "+mark
	}
	s.lines[line] = text[:start] + mark + text[end:]
}

// bytes encodes the file with lines added before those of the given indexes.
func (s *source) bytes(added map[int][]string) []byte {
	var b strings.Builder
	b.Grow(s.size)
	for _, line := range added[0] {
		b.WriteString(line + s.eol)
	}
	for i, line := range s.lines {
		content := strings.TrimRight(line, "\r\n")
		ending := line[len(content):]
		s.eol = cmp.Or(ending, s.eol)
		b.WriteString(content)
		for _, line := range added[i+1] {
			b.WriteString(s.eol + line)
		}
		b.WriteString(ending)
	}
	if s.order == nil {
		return append(s.bom, b.String()...)
	}
	encoded, _ := binary.Append(s.bom, s.order, utf16.Encode([]rune(b.String()))) // any []uint16 encodes
	return encoded
}

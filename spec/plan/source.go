package plan

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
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
	s.lines[line] = text[:at] + string(rune(mark)) + text[at+strings.IndexByte(text[at:], ']'):]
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
	return s.encode(b.String())
}

// splice replaces the bytes of a text between two offsets.
type splice struct {
	from, to int
	text     string
}

// spliced encodes the file with the changes that edit finds for its text and its line end.
func (s *source) spliced(edit func(text, eol string) []splice) []byte {
	text := strings.Join(s.lines, "")
	splices := edit(text, cmp.Or(s.lines[0][len(strings.TrimRight(s.lines[0], "\r\n")):], s.eol))
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Compare(a.from, b.from) })
	var b strings.Builder
	from := 0
	for _, change := range splices {
		b.WriteString(text[from:change.from] + change.text)
		from = change.to
	}
	return s.encode(b.String() + text[from:])
}

// marginAt returns the indentation of what is at an offset, or "" if it doesn't start a line.
func marginAt(text string, offset int) string {
	before := strings.TrimRight(text[:offset], " \t")
	if !strings.HasSuffix(before, "\n") && !strings.HasSuffix(before, "\r") {
		return ""
	}
	return text[len(before):offset]
}

// lineCounter returns a function from offsets in a text to line indexes. The offsets must not decrease.
func lineCounter(text string) func(offset int) int {
	line, from := 0, 0
	return func(offset int) int {
		line, from = line+strings.Count(text[from:offset], "\n"), offset
		return line
	}
}

func (s *source) encode(text string) []byte {
	if s.order == nil {
		return append(s.bom, text...)
	}
	encoded, _ := binary.Append(s.bom, s.order, utf16.Encode([]rune(text))) // any []uint16 encodes
	return encoded
}

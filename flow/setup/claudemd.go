package setup

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"flowgate/spec/doc"
)

const (
	beginMarker = "<!-- BEGIN flowgate -->"
	endMarker   = "<!-- END flowgate -->"
	preamble    = "These companions are installed. Use one where it helps. (`flowgate setup` rewrites this block.)"
	bom         = "\uFEFF"
)

// lineText matches a line without its indentation, whatever ends the file's lines.
var lineText = doc.Pattern("[^ \t\r\n" + bom + "][^\r\n]*")

// claudeMD is the user's CLAUDE.md.
type claudeMD struct {
	text       string // with its own byte order mark and line ends
	encoding   encoding.Encoding
	begin, end int // the block, markers included; end is 0 if there is none
}

func readClaudeMD(path string) (claudeMD, error) {
	raw, err := doc.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	var n claudeMD
	if err == nil {
		if n, err = parseClaudeMD(raw); err != nil {
			err = fmt.Errorf("%s %w", path, err)
		}
	}
	if err != nil {
		return n, fmt.Errorf("%w; or leave the file alone with --no-claude-md", err)
	}
	return n, nil
}

func parseClaudeMD(raw []byte) (claudeMD, error) {
	n := claudeMD{encoding: encoding.Nop}
	if bytes.HasPrefix(raw, []byte{0xff, 0xfe}) {
		n.encoding = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	} else if bytes.HasPrefix(raw, []byte{0xfe, 0xff}) {
		n.encoding = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	n.text, _ = n.encoding.NewDecoder().String(string(raw)) // what it can't read fails the comparison
	if !bytes.Equal(n.encode(n.text), raw) {
		return n, errors.New("is not valid UTF-16: save it as UTF-8")
	}
	switch at := markers(n.text); {
	case len(at) == 2 && strings.HasPrefix(n.text[at[0]:], beginMarker) && strings.HasPrefix(n.text[at[1]:], endMarker):
		n.begin, n.end = at[0], at[1]+len(endMarker)
	case len(at) > 0:
		// To guess where the block ends could delete the user's text.
		return n, fmt.Errorf("has broken markers from line %d: keep one %s and then one %s, or delete them all",
			1+strings.Count(n.text[:at[0]], "\n"), beginMarker, endMarker)
	}
	return n, nil
}

// markers finds the markers that begin a line, except for examples in code fences.
// A fence that is never closed hides none, or it would hide a block added below it.
func markers(text string) (at []int) {
	fence, outside := "", 0
	for _, span := range lineText().FindAllStringIndex(text, -1) {
		switch line := strings.TrimSpace(text[span[0]:span[1]]); {
		case strings.HasPrefix(line, beginMarker) || strings.HasPrefix(line, endMarker):
			at = append(at, span[0])
		case fence == "":
			fence, outside = doc.OpeningFence(line), len(at)
		case doc.ClosesFence(line, fence):
			fence, at = "", at[:outside]
		}
	}
	return at
}

func (n claudeMD) encode(text string) []byte {
	raw, _ := n.encoding.NewEncoder().Bytes([]byte(text)) // both encodings hold any text
	return raw
}

// with returns the text with a block of these lines, or with no block if there are none.
func (n claudeMD) with(lines []string) string {
	eol := lineEnd(n.text)
	block := strings.Join(slices.Concat([]string{beginMarker, preamble, ""}, lines, []string{endMarker}), eol)
	switch {
	case len(lines) == 0:
		return n.withoutBlock(eol)
	case n.end > 0:
		return n.text[:n.begin] + block + n.text[n.end:]
	case strings.TrimPrefix(n.text, bom) == "":
		return n.text + block + eol
	case strings.HasSuffix(n.text, eol):
		return n.text + eol + block + eol
	}
	return n.text + eol + eol + block
}

// withoutBlock also takes back the line ends that came with the block.
func (n claudeMD) withoutBlock(eol string) string {
	before, after := n.text[:n.begin], n.text[n.end:]
	switch {
	case n.end == 0:
		return n.text
	case after == "":
		return strings.TrimSuffix(before, eol+eol)
	case after == eol && strings.HasSuffix(before, eol+eol):
		return strings.TrimSuffix(before, eol)
	}
	return before + strings.TrimPrefix(after, eol)
}

// lineEnd is what ends a text's first line.
func lineEnd(text string) string {
	rest := strings.TrimLeftFunc(text, func(r rune) bool { return r != '\r' && r != '\n' })
	if strings.HasPrefix(rest, "\r\n") {
		return "\r\n"
	}
	return cmp.Or(rest, "\n")[:1]
}

// Package markdown draws documents for a person who must approve them. It
// works block by block, so that the first screen of a long document is quick
// and a comment has something to stick to, and it hides nothing that an agent
// would read in the source.
package markdown

import (
	"slices"
	"sort"
	"strings"
)

// Document is a text cut into blocks. Lines are counted from 0.
type Document struct {
	Lines  []string // the source, made safe to print
	Blocks []*Block
}

// Block is what a cursor rests on: a heading, a paragraph, a list item, a
// table row or a stretch of code. Every line that is not blank is in one block.
type Block struct {
	Line, End int    // its source is Lines[Line:End]
	Source    string // those lines as they were written
	Level     int    // of a heading, else 0
	Task      bool   // it is a list item with a checkbox
	Title     string // the first line of its text, without markers
	Gap       bool   // a blank line comes before it

	parts []part
	drawn drawing
}

// part is a run of text under one indent.
type part struct {
	kind        kind
	text        string
	line        int
	first, rest string // what stands before its first row, and before the others
	level       int    // of a heading
	language    string // of code
	table       *table // of a row
	cells       []string
}

type kind int

const (
	prose kind = iota
	heading
	task // the words after a checkbox
	code
	label // a fence's info string
	rule
	header
	row
)

// BlockAt returns the index of the block that holds a line, or of the nearest before it.
func (d *Document) BlockAt(line int) int {
	after := sort.Search(len(d.Blocks), func(i int) bool { return d.Blocks[i].Line > line })
	return max(0, after-1)
}

// assignLineRanges gives each block the lines up to the next one.
func (d *Document) assignLineRanges(source []string) {
	end := len(d.Lines)
	for i, b := range slices.Backward(d.Blocks) {
		for b.End = end; b.End > b.Line+1 && d.blank(b.End-1); {
			b.End--
		}
		b.Source = strings.Join(source[b.Line:b.End], "\n")
		b.Gap = i > 0 && (b.Level > 0 || d.blank(b.Line-1))
		b.Title, _, _ = strings.Cut(b.parts[0].text, "\n")
		end = b.Line
	}
}

func (d *Document) blank(line int) bool { return strings.Trim(d.Lines[line], " >") == "" }

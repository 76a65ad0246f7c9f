package gate

import (
	"strings"

	"flowgate/state"
	"flowgate/ui/markdown"
)

// page is one revision, with all that is attached to its blocks.
type page struct {
	*markdown.Document
	number     int
	hash, text string
	outline    []int // the blocks that are headings or tasks

	since  int   // the revision that diff starts from
	unseen bool  // which is the last that the viewer looked at
	diff   *diff // nil until it has been worked out

	anchors   map[int]int // from the id of a comment or an inquiry to its block; -1 if it is on none
	comments  map[int][]*state.Comment
	inquiries map[int][]*state.Inquiry
	problems  map[int][]state.Problem
}

func newPage(number int, r *state.Revision) *page {
	p := &page{Document: markdown.Parse(r.Text), number: number, hash: r.Hash, text: r.Text, anchors: map[int]int{}}
	for i, b := range p.Blocks {
		if b.Level > 0 || b.Task {
			p.outline = append(p.outline, i)
		}
	}
	return p
}

// annotate attaches comments, questions and lint to blocks. A comment that is on
// none goes under the first; one that was dealt with before the viewer last looked
// leaves the page.
func (p *page) annotate(d *state.Document, inquiries []*state.Inquiry) {
	p.inquiries = map[int][]*state.Inquiry{}
	for _, inquiry := range inquiries {
		block := max(0, p.anchor(inquiry.ID, inquiry.Quote))
		p.inquiries[block] = append(p.inquiries[block], inquiry)
	}
	p.comments, p.problems = map[int][]*state.Comment{}, map[int][]state.Problem{}
	for _, c := range d.Comments {
		if c.Fate == nil || c.FateIn > p.since {
			block := max(0, p.anchor(c.ID, c.Quote))
			p.comments[block] = append(p.comments[block], c)
		}
	}
	for _, problem := range d.Problems {
		if problem.Line > 0 {
			block := p.BlockAt(problem.Line - 1)
			p.problems[block] = append(p.problems[block], problem)
		}
	}
}

func (p *page) anchor(id int, quote string) int {
	block, known := p.anchors[id]
	if !known {
		block = p.find(quote, 0)
		p.anchors[id] = block
	}
	return block
}

// changed reports whether a block differs from what the viewer last looked at.
func (p *page) changed(block int) bool {
	b := p.Blocks[block]
	return p.unseen && p.diff != nil && p.diff.touches(b.Line, b.End)
}

// lineOf is the source line of an entry of one of the page's forms.
func (p *page) lineOf(f viewMode, entry int) int {
	switch {
	case f == rendered && entry < len(p.Blocks):
		return p.Blocks[entry].Line
	case f == changes && p.diff != nil && entry < len(p.diff.places):
		return p.diff.places[entry]
	case f == source:
		return entry
	}
	return 0
}

// entryAt is the reverse of lineOf.
func (p *page) entryAt(f viewMode, line int) int {
	switch f {
	case rendered:
		return p.BlockAt(line)
	case changes:
		return p.diff.entryAt(line)
	default:
		return line
	}
}

// task finds a task's block by its id, or returns -1.
func (p *page) task(id string) int {
	for _, i := range p.outline {
		words := strings.Fields(p.Blocks[i].Title)
		if len(words) > 0 && strings.Trim(words[0], "*.:") == id {
			return i
		}
	}
	return -1
}

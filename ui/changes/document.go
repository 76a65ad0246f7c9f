package changes

import (
	"slices"
	"strings"

	"flowgate/flow/change"
	"flowgate/flow/diff"
	"flowgate/state"
)

// document is all that the diff pane scrolls through: the requests that are about
// no file of the diff, the open findings, and then each file with its comments.
type document struct {
	entries []entry
	// lists holds, for each side pane, the entries that it lists.
	lists    [panes][]int
	comments map[*diff.File]int // how many requests each file has
}

// entry is one thing that the cursor can rest on.
type entry struct {
	kind       entryKind
	file       *diff.File
	hunk, line int // indexes into the file's hunks
	number     int // of the line, in the file
	request    *state.ChangeRequest
	moved      bool // the request's own line is no longer in the diff
	finding    *change.Suggestion
}

type entryKind int

const (
	fileEntry entryKind = iota
	hunkEntry
	lineEntry
	requestEntry
	findingEntry
)

// place is a line among a file's hunks.
type place struct{ hunk, line int }

// onHeader is the place of a request that is about a whole file.
var onHeader = place{-1, -1}

// folded reports whether only a file's header shows.
func (s *Screen) folded(f *diff.File) bool {
	if chosen, ok := s.folds[f.Path]; ok {
		return chosen
	}
	return f.Folded != "" || s.seen(f)
}

func (s *Screen) seen(f *diff.File) bool {
	return s.c.State.Changes.Seen(s.c.Viewer, f.Path, f.Version)
}

// selected is the entry under the cursor. In an empty document it is the zero entry, which has no file.
func (s *Screen) selected() entry {
	if s.pager.Cursor >= len(s.document.entries) {
		return entry{}
	}
	return s.document.entries[s.pager.Cursor]
}

// rebuild lays the document out again, and keeps the cursor on the same thing.
func (s *Screen) rebuild() {
	if s.diff == nil {
		return
	}
	was, d := s.selected(), document{comments: map[*diff.File]int{}}
	byPath := map[string][]*state.ChangeRequest{}
	for _, f := range s.diff.Files {
		byPath[f.Path] = nil
	}
	for _, r := range s.c.State.Changes.Requests {
		switch _, inDiff := byPath[r.File]; {
		case s.c.State.ChangeFate(r).Status == state.ChangeWithdrawn:
		case inDiff:
			byPath[r.File] = append(byPath[r.File], r)
		default:
			d.add(requestsPane, entry{kind: requestEntry, request: r})
		}
	}
	for _, finding := range change.Suggestions(s.c.State) {
		d.add(findingsPane, entry{kind: findingEntry, finding: &finding})
	}
	for i := range s.diff.Files {
		f := &s.diff.Files[i]
		s.addFile(&d, f, byPath[f.Path])
	}
	s.document = d
	s.pager.Cursor = d.nearest(was, s.pager.Cursor)
}

func (d *document) add(list pane, e entry) {
	d.lists[list], d.entries = append(d.lists[list], len(d.entries)), append(d.entries, e)
}

func (s *Screen) addFile(d *document, f *diff.File, requests []*state.ChangeRequest) {
	var hunks []diff.Hunk
	if !s.folded(f) {
		hunks = s.hunks(f)
	}
	anchored := map[place][]entry{}
	for _, r := range requests {
		at, exact := anchor(hunks, r)
		e := entry{kind: requestEntry, file: f, hunk: at.hunk, line: at.line, number: r.Line, request: r, moved: !exact && len(hunks) > 0}
		anchored[at] = append(anchored[at], e)
	}
	d.comments[f] = len(requests)
	addRequests := func(at place) {
		for _, e := range anchored[at] {
			d.add(requestsPane, e)
		}
	}
	d.add(filesPane, entry{kind: fileEntry, file: f})
	addRequests(onHeader)
	for h, hunk := range hunks {
		d.entries = append(d.entries, entry{kind: hunkEntry, file: f, hunk: h, number: hunk.Lines[0].Number()})
		for l, line := range hunk.Lines {
			if d.entries = append(d.entries, entry{kind: lineEntry, file: f, hunk: h, line: l, number: line.Number()}); len(requests) > 0 {
				addRequests(place{h, l})
			}
		}
	}
}

// anchor finds the line that a request is about: the nearest one that still reads as
// its quote, or failing that, the line that is nearest by number.
func anchor(hunks []diff.Hunk, r *state.ChangeRequest) (at place, exact bool) {
	if r.Line == 0 {
		return onHeader, true
	}
	at, best := onHeader, 0
	for h, hunk := range hunks {
		for l, line := range hunk.Lines {
			distance := distance(line.Number(), r.Line) * 2
			if line.Removed() != r.Removed {
				distance++
			}
			same := strings.TrimSpace(visible(line.Text)) == strings.TrimSpace(r.Quote) || r.Quote == "" && distance == 0
			if at == onHeader || same && !exact || same == exact && distance < best {
				at, exact, best = place{h, l}, same, distance
			}
		}
	}
	return at, exact
}

func distance(a, b int) int { return max(a-b, b-a) }

// nearest finds an entry of an earlier document again. If its file has gone, that is the first entry.
func (d *document) nearest(was entry, index int) int {
	if was.request != nil {
		if i := slices.IndexFunc(d.entries, func(e entry) bool { return e.request == was.request }); i >= 0 {
			return i
		}
	}
	if was.file == nil {
		return max(0, min(index, len(d.entries)-1))
	}
	found, best := 0, -1
	for i, e := range d.entries {
		if e.file == nil || e.file.Path != was.file.Path {
			continue
		}
		// A removed and an added line can share a number, and then the same place decides.
		score := 4 * distance(e.number, was.number)
		if e.kind != was.kind {
			score += 2
		}
		if e.hunk != was.hunk || e.line != was.line {
			score++
		}
		if best < 0 || score < best {
			found, best = i, score
		}
	}
	return found
}

// lineOf is the line of the diff that an entry is, or is a comment on.
func (s *Screen) lineOf(e entry) (line diff.Line, ok bool) {
	if e.file == nil || e.kind == fileEntry || e.kind == hunkEntry || e.hunk < 0 {
		return line, false
	}
	return s.hunks(e.file)[e.hunk].Lines[e.line], true
}

package board

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/theme"
)

// subject is what a reader shows. It keeps its place while that stays the same.
type subject struct {
	page page
	list kind
	item item
	tab  tab
	call *state.Call
}

// reader scrolls and searches one pane's text.
type reader struct {
	kit.Log
	about    subject
	paneText paneText
	stale    bool // the state has changed since the text was written
	dropped  int  // the call's Dropped, as of the text
	height   int

	query string // empty when there is no search
	found int    // the entry of the present match
}

// open turns to a subject. A new one starts at the end of a stream or a thread, or the top of anything else.
func (r *reader) open(about subject) {
	if about == r.about {
		return
	}
	*r = reader{about: about, stale: true, height: r.height}
	if about.call == nil && about.tab != askTab {
		r.Show(0)
	}
}

// scrolledBack reports whether a person is reading above the end of a stream.
func (r *reader) scrolledBack() bool { return r.about.call != nil && !r.Following() }

func (r *reader) view(t *theme.Theme, width, height int) []string {
	r.height = height
	p := r.paneText
	return kit.MarkMatches(t, r.View(height, p.count, func(i int) []string { return p.entry(i).draw(width) }), r.query)
}

// find begins a search, from the top of the view.
func (r *reader) find(words string) tea.Cmd {
	r.query, r.found = words, r.Top()-1
	return r.next(1)
}

// next goes to the following match, or with -1 the one before, going round.
func (r *reader) next(direction int) tea.Cmd {
	var matches []int
	pattern := kit.Pattern(r.query)
	for i := range r.paneText.count {
		if pattern.MatchString(r.paneText.entry(i).source) {
			matches = append(matches, i)
		}
	}
	if len(matches) == 0 {
		r.query = ""
		return kit.Say("Nothing here matches")
	}
	at, onOne := slices.BinarySearch(matches, r.found)
	if direction < 0 || onOne {
		at += direction
	}
	at = (at + len(matches)) % len(matches)
	r.found = matches[at]
	r.Show(r.found)
	return kit.Say(fmt.Sprintf("Match %d of %d", at+1, len(matches)))
}

func (r *reader) copy() tea.Cmd {
	lines := make([]string, r.paneText.count)
	for i := range lines {
		lines[i] = r.paneText.entry(i).source
	}
	return kit.Copy(strings.Join(lines, "\n"))
}

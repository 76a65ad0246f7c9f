// Package board is the run screen: live lists of tasks, fixes and reviews, what
// is known of the selected one, the keys that steer a run, and its summary.
package board

import (
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/theme"
)

// page is what fills the screen below the progress bar.
type page int

const (
	listsPage page = iota
	streamsPage
	spendPage
	noticesPage
	summaryPage
)

// Screen is the run screen.
type Screen struct {
	c *kit.Context
	tally
	setting setting // as of the tally
	page    page

	lists     [3]list
	active    kind // the list that holds the selection
	filter    string
	folded    map[int]bool // by phase
	following bool         // the selection moves with the work
	reading   bool         // keys go to the detail pane
	zoomed    bool

	tabs   [3]int // the open tab of each list
	opened int    // the call that a person opened, or 0 for the latest
	reader reader
	card   cardView
	zones  []zone // where the last View put things

	noticed    time.Time // of the last notice that was shown in full
	shellFor   string    // the card whose lane a shell is open in
	requesting bool      // a pull request is being opened
	request    string    // its address
}

// setting is what can change beside the state, even in a batch of mere output.
type setting struct {
	theme *theme.Theme
	width int
	gone  bool
}

// New makes the run screen.
func New(c *kit.Context) *Screen {
	return &Screen{c: c, folded: map[int]bool{}, following: true}
}

// Update implements kit.Screen.
func (b *Screen) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case kit.Changed:
		if now := (setting{b.c.Theme, b.c.Width, b.c.Gone}); now != b.setting || !onlyOutput(msg.Events) {
			b.setting = now
			b.refresh()
		}
		if msg.Shown {
			return b.show()
		}
	case tea.MouseMsg:
		b.mouse(msg)
		return b.show()
	case kit.Returned:
		return b.leftShell(msg.Err)
	case requested:
		return b.tellRequest(msg)
	}
	return nil
}

// Moving implements kit.Screen.
func (b *Screen) Moving() bool { return b.live() }

// live reports whether anything can be running. A coordinator that was killed
// leaves its steps and calls open in the journal.
func (b *Screen) live() bool { return b.c.State.Busy && !b.c.Gone }

// onlyOutput reports whether events can have changed nothing but the streams.
func onlyOutput(events []state.Event) bool {
	return len(events) > 0 && !slices.ContainsFunc(events, func(e state.Event) bool {
		_, spoke := e.Body.(*state.CallSpoke)
		return !spoke
	})
}

// refresh works out again all that a frame would otherwise count.
func (b *Screen) refresh() {
	hadEnded := b.ended
	b.tally, b.reader.stale = count(b.c), true
	b.relist()
	switch {
	case b.ended && !hadEnded && b.following:
		b.page, b.active = summaryPage, tasks
	case hadEnded && !b.ended && b.page == summaryPage:
		b.page = listsPage
	}
}

// turnTo opens a page, or returns from it to the lists.
func (b *Screen) turnTo(p page) {
	if b.page == p {
		p = listsPage
	}
	b.page = p
}

// inReader reports whether motions scroll text rather than move in a list.
func (b *Screen) inReader() bool { return b.page != streamsPage && (b.page != listsPage || b.reading) }

func (b *Screen) inList() bool { return b.page == listsPage && !b.reading }

// Package board is the run screen: live lists of tasks, fixes and reviews, what
// is known of the selected one, the keys that steer a run, and its summary.
package board

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/decide"
	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/theme"
)

// page is what fills the screen below the progress bar.
type page int

const (
	listsPage page = iota
	streamsPage
	timelinePage
	spendPage
	noticesPage
	summaryPage
)

// drawnLive reports whether a page is drawn anew for each frame, and so has no text to scroll or copy.
func (p page) drawnLive() bool { return p == streamsPage || p == timelinePage }

// Screen is the run screen. It lays its panes out, and gives each key to one of them.
type Screen struct {
	graphs     decide.GraphCache
	c          *kit.Context
	run        *snapshot
	viewInputs viewInputs // as of the snapshot

	banner   banner
	lists    *lists
	detail   detail
	controls controls

	page    page
	reading bool // keys go to the detail pane
	zoomed  bool
	regions []region // where the last View put the panes

	openingPull bool   // a pull request is being opened
	pullURL     string // its address
}

// viewInputs holds the inputs of the screen that can change without any event.
type viewInputs struct {
	theme *theme.Theme
	width int
	gone  bool
}

// New makes the run screen.
func New(c *kit.Context) *Screen {
	run := &snapshot{c: c}
	b := &Screen{c: c, run: run, banner: banner{run: run}, lists: &lists{run: run, folded: map[int]bool{}, following: true}}
	b.detail = detail{run: run, lists: b.lists}
	b.controls = controls{c: c, run: run, selected: b.selectedCard}
	return b
}

// Update implements kit.Screen.
func (b *Screen) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case kit.Changed:
		if now := (viewInputs{b.c.Theme, b.c.Width, b.c.Gone}); now != b.viewInputs || !onlyOutput(msg.Events) {
			b.viewInputs = now
			b.refresh()
		}
		if msg.Shown {
			return b.show()
		}
	case tea.MouseMsg:
		b.mouse(msg)
		return b.show()
	case kit.ProgramExited:
		return b.controls.afterShell(msg.Err)
	case pullOpened:
		return b.showPullResult(msg)
	}
	return nil
}

// Animated implements kit.Screen.
func (b *Screen) Animated() bool { return b.run.live() || b.c.Answering() != nil }

// onlyOutput reports whether events can have changed nothing but the streams.
func onlyOutput(events []state.Event) bool {
	return len(events) > 0 && !slices.ContainsFunc(events, func(e state.Event) bool {
		_, isOutput := e.Body.(*state.CallOutput)
		return !isOutput
	})
}

// refresh recomputes the snapshot, and opens the summary when the run ends.
func (b *Screen) refresh() {
	hadEnded := b.run.ended
	*b.run, b.detail.stale = takeSnapshot(b.c, b.graphs.Of(b.c.State)), true
	b.lists.rebuildLists()
	switch {
	case b.run.ended && !hadEnded && b.lists.following:
		b.page, b.lists.active = summaryPage, tasks
	case hadEnded && !b.run.ended && b.page == summaryPage:
		b.page = listsPage
	}
}

// show brings the detail pane up to date with the page, the selection and the state.
func (b *Screen) show() tea.Cmd {
	if b.page == listsPage {
		return b.detail.showSelection()
	}
	if b.page == noticesPage {
		b.banner.markNoticesRead()
	}
	b.detail.open(subject{page: b.page})
	b.detail.rewrite(b.writePage)
	return nil
}

// selectedCard is the task that keys act on, or nil. A page hides the selection.
func (b *Screen) selectedCard() *state.Card {
	if b.page != listsPage {
		return nil
	}
	return b.lists.selectedCard()
}

// togglePage opens a page, or returns from it to the lists.
func (b *Screen) togglePage(p page) {
	if b.page == p {
		p = listsPage
	}
	b.page = p
}

// inReader reports whether motions scroll text rather than move in a list.
func (b *Screen) inReader() bool { return !b.page.drawnLive() && (b.page != listsPage || b.reading) }

func (b *Screen) inList() bool { return b.page == listsPage && !b.reading }

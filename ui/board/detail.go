package board

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"
)

// tab is one view of the selected row.
type tab string

const (
	outputTab   tab = "Output"
	cardTab     tab = "Card"
	diffTab     tab = "Diff"
	proofTab    tab = "Proof"
	causeTab    tab = "Cause"
	findingsTab tab = "Findings"
)

var tabsOf = [3][]tab{
	tasks:   {outputTab, cardTab, diffTab, proofTab},
	fixes:   {causeTab, outputTab, diffTab, proofTab},
	reviews: {findingsTab, outputTab},
}

// tabbed reports whether the selection has tabs: a phase's heading has none.
func (b *Screen) tabbed() bool {
	it, _ := b.selected()
	return b.page == listsPage && (it.card != "" || it.review != 0)
}

// openTab is the place of the open tab. While the screen follows a review at
// work, that is its output, as it has no findings yet.
func (b *Screen) openTab() int {
	if it, _ := b.selected(); b.following && it.review != 0 && !b.c.State.Review(it.review).Over() {
		return slices.Index(tabsOf[reviews], outputTab)
	}
	return b.tabs[b.active]
}

func (b *Screen) turnTab(by int) {
	n := len(tabsOf[b.active])
	b.tabs[b.active], b.following = (b.openTab()+by+n)%n, false
}

// calls lists the selection's agent calls, the earliest first.
func (b *Screen) calls() []int {
	s := b.c.State
	it, _ := b.selected()
	if r := s.Review(it.review); r != nil {
		return r.Calls
	}
	card := s.Card(it.card)
	if card == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(card.Calls), func(id int) bool { return it.fix != "" && s.Call(id).Fix != it.fix })
}

// turnCall opens an earlier or a later call. The latest is not pinned, so the next replaces it.
func (b *Screen) turnCall(by int) {
	calls := b.calls()
	at := max(0, slices.Index(calls, b.reader.about.call.ID)+by)
	b.opened, b.following = 0, false
	if at < len(calls)-1 {
		b.opened = calls[at]
	}
	b.reader.about = subject{}
}

// subject is what the reader should show now.
func (b *Screen) subject() subject {
	if b.page != listsPage {
		return subject{page: b.page}
	}
	it, _ := b.selected()
	if !b.tabbed() {
		return subject{list: b.active, item: it}
	}
	about, was := subject{list: b.active, item: it, tab: tabsOf[b.active][b.openTab()]}, b.reader.about
	switch calls := b.calls(); {
	case about.tab != outputTab || len(calls) == 0:
	case was.item == it && b.reader.scrolledBack():
		about.call = was.call
	case slices.Contains(calls, b.opened):
		about.call = b.c.State.Call(b.opened)
	default:
		about.call = b.c.State.Call(calls[len(calls)-1])
	}
	return about
}

// show brings the reader up to date with the selection and the state.
func (b *Screen) show() tea.Cmd {
	r, about := &b.reader, b.subject()
	if about != r.about {
		r.open(about)
	}
	if n := len(b.c.State.Notices); b.page == noticesPage && n > 0 {
		b.noticed = b.c.State.Notices[n-1].At
	}
	switch {
	case about.call != nil:
		// Once the state has let go of lines, one who is scrolled back keeps those that they had.
		if r.Following() || about.call.Dropped == r.dropped {
			r.passage, r.dropped = b.stream(about.call), about.call.Dropped
		}
	case r.stale && about.tab == cardTab:
		var paint tea.Cmd
		r.passage, paint = b.card.passage(b.c.Theme, cardText(b.selectedCard()), b.c.Width)
		r.stale = false
		return paint
	case r.stale:
		r.passage, r.stale = b.write(about), false
	}
	return nil
}

func (b *Screen) write(about subject) passage {
	s, w := b.c.State, &writer{t: b.c.Theme}
	card := s.Card(about.item.card)
	switch _, chosen := b.selected(); {
	case about.page == spendPage:
		b.writeSpend(w)
	case about.page == noticesPage:
		b.writeNotices(w)
	case about.page == summaryPage:
		b.writeSummary(w)
	case about.page == streamsPage:
	case !chosen:
		w.hint(b.emptyList(b.active))
	case about.tab == outputTab:
		b.writeSilence(w, card)
	case about.tab == diffTab:
		writeDiff(w, card)
	case about.tab == proofTab:
		b.writeProof(w, card)
	case about.tab == causeTab:
		b.writeCause(w, card, fixOf(card, about.item.fix))
	case about.tab == findingsTab:
		b.writeReview(w, s.Review(about.item.review))
	default:
		b.writePhase(w, about.item.phase)
	}
	return w.passage()
}

// scroll moves in the reader, which ends the following of the work.
func (b *Screen) scroll(by int) {
	if b.reader.Scroll(by); b.page == listsPage && (b.reader.scrolledBack() || b.reader.about.call == nil) {
		b.following = false
	}
}

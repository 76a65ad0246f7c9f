package board

import (
	"fmt"
	"slices"

	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/text"
	"flowgate/ui/theme"

	tea "github.com/charmbracelet/bubbletea"
)

// tab is one view of the selected row.
type tab string

const (
	outputTab   tab = "Output"
	cardTab     tab = "Card"
	diffTab     tab = "Diff"
	proofTab    tab = "Proof"
	askTab      tab = "Ask"
	causeTab    tab = "Cause"
	findingsTab tab = "Findings"
)

var tabsOf = [3][]tab{
	tasks:   {outputTab, cardTab, diffTab, proofTab, askTab},
	fixes:   {causeTab, outputTab, diffTab, proofTab, askTab},
	reviews: {findingsTab, outputTab},
}

// detail is the pane that shows the selected row, or a page in place of the lists.
type detail struct {
	reader
	run    *snapshot
	lists  *lists
	tabs   [3]int // the open tab of each list
	opened int    // the call that a person opened, or 0 for the latest
	card   cardView
}

// tabbed reports whether the pane has tabs. A page and a phase's heading have none.
func (d *detail) tabbed() bool { return d.about.tab != "" }

// openTab is the index of the open tab. While the selection follows a fix or a
// review that is at work, that is its output.
func (d *detail) openTab() int {
	it, _ := d.lists.selected()
	review := d.run.c.State.Review(it.review)
	fixing := d.lists.active == fixes && slices.Contains(d.run.running, d.lists.selectedCard())
	if d.lists.following && (fixing || review != nil && !review.Over()) {
		return slices.Index(tabsOf[d.lists.active], outputTab)
	}
	return d.tabs[d.lists.active]
}

func (d *detail) switchTab(by int) {
	n := len(tabsOf[d.lists.active])
	d.tabs[d.lists.active], d.lists.following = (d.openTab()+by+n)%n, false
}

// openThread turns to the selected task's questions, at their end.
func (d *detail) openThread() {
	d.switchTab(slices.Index(tabsOf[d.lists.active], askTab) - d.openTab())
}

// calls lists the selection's agent calls, the earliest first.
func (d *detail) calls() []int {
	s := d.run.c.State
	it, _ := d.lists.selected()
	if r := s.Review(it.review); r != nil {
		return r.Calls
	}
	if it.stage == mergeStage {
		return s.Pull.LastMerge.Calls
	}
	card := s.Card(it.card)
	if card == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(card.Calls), func(id int) bool { return it.fix != "" && s.Call(id).Fix != it.fix })
}

// switchCall opens an earlier or a later call. If that is the latest, the pane moves on when a newer one starts.
func (d *detail) switchCall(by int) {
	calls := d.calls()
	at := max(0, slices.Index(calls, d.about.call.ID)+by)
	d.openLatest()
	if d.lists.following = false; at < len(calls)-1 {
		d.opened = calls[at]
	}
}

// openLatest makes the pane go back to the end of the latest call when it is next updated.
func (d *detail) openLatest() { d.opened, d.about = 0, subject{} }

// subject is what the pane should show for the selected row.
func (d *detail) subject() subject {
	it, _ := d.lists.selected()
	about := subject{list: d.lists.active, item: it}
	if it.card != "" || it.review != 0 {
		about.tab = tabsOf[about.list][d.openTab()]
	}
	switch calls := d.calls(); {
	case about.tab != outputTab && it.stage != mergeStage || len(calls) == 0:
	case d.about.item == it && d.scrolledBack():
		about.call = d.about.call
	case slices.Contains(calls, d.opened):
		about.call = d.run.c.State.Call(d.opened)
	default:
		about.call = d.run.c.State.Call(calls[len(calls)-1])
	}
	return about
}

// showSelection brings the pane up to date with the selected row and the state.
func (d *detail) showSelection() (paint tea.Cmd) {
	about := d.subject()
	switch d.open(about); {
	case about.call != nil:
		// The state drops a long call's oldest lines. A person who is scrolled back keeps those that they had.
		if d.Following() || about.call.Dropped == d.dropped {
			d.paneText, d.dropped = callOutput(d.run, about.call), about.call.Dropped
		}
	case d.stale && about.tab == cardTab:
		d.paneText, paint = d.card.paneText(d.run.c.Theme, cardText(d.lists.selectedCard()), d.run.c.Width)
		d.stale = false
	default:
		d.rewrite(d.writeSelection)
	}
	return paint
}

// rewrite writes the pane's text again, if the state has changed since it was written.
func (d *detail) rewrite(write func(*textBuilder)) {
	if d.stale {
		w := newTextBuilder(d.run)
		write(w)
		d.paneText, d.stale = w.paneText(), false
	}
}

func (d *detail) writeSelection(w *textBuilder) {
	it, selected := d.lists.selected()
	card := d.lists.selectedCard()
	switch tab := d.about.tab; {
	case !selected:
		w.hint(d.lists.emptyText(d.lists.active))
	case it.stage != "":
		writeStage(w, it.stage)
	case tab == outputTab:
		writeNoCalls(w, card)
	case tab == diffTab:
		writeDiff(w, card)
	case tab == proofTab:
		writeProof(w, card)
	case tab == askTab:
		writeThread(w, card)
	case tab == causeTab:
		writeCause(w, card, fixOf(card, it.fix))
	case tab == findingsTab:
		writeReview(w, d.run.c.State.Review(it.review))
	default:
		writePhase(w, it.phase)
	}
}

// scroll moves in the text. The selection then stops following the work, unless
// the end of a stream is still in view.
func (d *detail) scroll(by int) {
	if d.Scroll(by); d.about.page == listsPage && (d.scrolledBack() || d.about.call == nil) {
		d.lists.following = false
	}
}

func (d *detail) pane(width, height int) kit.Pane {
	t := d.run.c.Theme
	pane := kit.Pane{Height: height, Lines: d.view(t, kit.Inner(width), height)}
	if it, ok := d.lists.selected(); ok {
		pane.Title = stripStyles(d.run.row(it).name)
	}
	if d.tabbed() {
		pane.Tab = d.openTab()
		for _, name := range tabsOf[d.lists.active] {
			pane.Tabs = append(pane.Tabs, string(name))
		}
	}
	if call := d.about.call; call != nil {
		pane.Footer = d.callFooter(call)
	} else if n := d.paneText.count; n > height || d.Top() > 0 {
		pane.Footer = t.Dim.Render(fmt.Sprintf("%d/%d", d.Top()+1, n))
	}
	return pane
}

// callFooter says which call this is, and whether more is coming.
func (d *detail) callFooter(call *state.Call) string {
	t, calls := d.run.c.Theme, d.calls()
	which := text.Line(call.Role + " " + call.Fix)
	if len(calls) > 1 {
		which = fmt.Sprintf("‹ %d/%d › %s", slices.Index(calls, call.ID)+1, len(calls), which)
	}
	if d.scrolledBack() {
		return t.Join(t.Dim.Render(which), t.Say(theme.Paused, "scrolled back"), keyHints(t, "f", "follow"))
	}
	if call.Ended.IsZero() && d.run.live() {
		return t.Dim.Render(which + " · last output " + text.Duration(d.run.c.Now.Sub(call.LastOutput)))
	}
	if !call.Ended.IsZero() {
		which += " · took " + text.Took(call.Ended.Sub(call.Started))
	}
	return t.Dim.Render(which)
}

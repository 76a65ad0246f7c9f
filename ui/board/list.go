package board

import (
	"fmt"
	"slices"
	"strings"

	"flowgate/state"
	"flowgate/ui/kit"
)

// kind is one of the three lists.
type kind int

const (
	tasks kind = iota
	fixes
	reviews
)

// item names a row, so that the selection survives rows coming and going.
// With only a phase, it is that phase's heading.
type item struct {
	phase  int
	card   string
	fix    string
	review int
}

type list struct {
	kit.List
	items []item
}

func (l *list) selected() (item, bool) {
	if l.Cursor >= len(l.items) {
		return item{}, false
	}
	return l.items[l.Cursor], true
}

// replace keeps the cursor on its item, or else as near as it was.
func (l *list) replace(items []item) {
	was, had := l.selected()
	l.items = items
	if !had || !l.find(was) {
		l.Move(0, len(items))
	}
}

func (l *list) find(it item) bool {
	i := slices.Index(l.items, it)
	if i >= 0 {
		l.Cursor = i
	}
	return i >= 0
}

func (b *Screen) selected() (item, bool) { return b.lists[b.active].selected() }

// selectedCard is the selected task, or the task of the selected fix, or nil.
func (b *Screen) selectedCard() *state.Card {
	if it, ok := b.selected(); ok && b.page == listsPage {
		return b.c.State.Card(it.card)
	}
	return nil
}

func fixOf(card *state.Card, id string) *state.Fix {
	if i := slices.IndexFunc(card.Fixes, func(f *state.Fix) bool { return f.ID == id }); i >= 0 {
		return card.Fixes[i]
	}
	return nil
}

// relist builds the three lists from the state, the filter and the folds.
func (b *Screen) relist() {
	s := b.c.State
	var items [3][]item
	var labels [3][]string
	add := func(k kind, it item, id, title string) {
		if items[k] = append(items[k], it); b.filter != "" {
			labels[k] = append(labels[k], id+" "+title)
		}
	}
	for i, card := range s.Cards {
		phase := phaseOf(s, card)
		if b.outlined() && (i == 0 || phaseOf(s, s.Cards[i-1]) != phase) {
			add(tasks, item{phase: phase}, "", "")
		}
		if !b.outlined() || !b.folded[phase] {
			add(tasks, item{card: card.Key}, card.Key, card.Title)
		}
		for _, fix := range card.Fixes {
			add(fixes, item{card: card.Key, fix: fix.ID}, fix.ID, fix.Title)
		}
		if card.Origin != nil && card.Origin.Review != 0 {
			add(fixes, item{card: card.Key}, card.Key, card.Title)
		}
	}
	for _, r := range s.Reviews {
		add(reviews, item{review: r.ID}, fmt.Sprint(r.ID), r.Title)
	}
	for k := range b.lists {
		if b.filter != "" {
			items[k] = matching(b.filter, labels[k], items[k])
		}
		b.lists[k].replace(items[k])
	}
	if b.following {
		b.follow()
	}
}

// outlined reports whether tasks are listed under their phases.
func (b *Screen) outlined() bool { return len(b.c.State.Phases) > 1 && b.filter == "" }

func matching(pattern string, labels []string, items []item) (kept []item) {
	for _, match := range kit.Filter(pattern, labels) {
		kept = append(kept, items[match.Index])
	}
	return kept
}

func (b *Screen) setFilter(pattern string) {
	b.filter, b.following = strings.TrimSpace(pattern), false
	b.relist()
	if b.filter != "" {
		for k := range b.lists {
			b.lists[k].Cursor = 0
		}
	}
}

// follow selects the work in hand, and stays with a task for as long as it runs.
func (b *Screen) follow() {
	s := b.c.State
	if it, _ := b.selected(); len(b.running) > 0 {
		if !slices.Contains(b.running, s.Card(it.card)) {
			b.reveal(b.running[0])
		}
	} else if i := slices.IndexFunc(s.Reviews, func(r *state.Review) bool { return r.Status == state.ReviewRunning }); i >= 0 {
		b.active = reviews
		b.lists[reviews].find(item{review: s.Reviews[i].ID})
	} else if blocked := b.blockedAfter(nil); blocked != nil {
		b.reveal(blocked)
	}
	// The other lists show their newest rows.
	for _, k := range []kind{fixes, reviews} {
		if k != b.active {
			b.lists[k].Move(kit.Far, len(b.lists[k].items))
		}
	}
}

// reveal selects a card, or the heading that it is folded under.
func (b *Screen) reveal(card *state.Card) {
	if b.active = tasks; !b.lists[tasks].find(item{card: card.Key}) {
		b.lists[tasks].find(item{phase: phaseOf(b.c.State, card)})
	}
}

// blockedAfter is the next blocked card after one, going round, or nil.
func (b *Screen) blockedAfter(card *state.Card) *state.Card {
	cards, from := b.c.State.Cards, 0
	if card != nil {
		from = b.c.State.Place(card.Key) + 1
	}
	for i := range cards {
		if next := cards[(from+i)%len(cards)]; next.Status == state.Blocked {
			return next
		}
	}
	return nil
}

func (b *Screen) goToBlocked() {
	card := b.blockedAfter(b.selectedCard())
	b.page, b.folded[phaseOf(b.c.State, card)] = listsPage, false
	b.setFilter("")
	b.reveal(card)
}

func (b *Screen) followAgain() {
	b.filter, b.following, b.opened = "", true, 0
	b.relist()
	b.reader.about = subject{} // so that it opens afresh, at the end of a stream
}

// fold folds or unfolds the selection's phase.
func (b *Screen) fold() {
	it, _ := b.selected()
	if card := b.selectedCard(); card != nil {
		it = item{phase: phaseOf(b.c.State, card)}
	}
	b.folded[it.phase], b.following = !b.folded[it.phase], false
	b.lists[tasks].find(it)
	b.relist()
}

// foldAll folds every phase, or unfolds them if all are folded.
func (b *Screen) foldAll() {
	card, anyOpen := b.selectedCard(), false
	for phase, tally := range b.phases {
		anyOpen = anyOpen || !b.folded[phase] && tally.total > 0
	}
	for phase := range b.phases {
		b.folded[phase] = anyOpen
	}
	b.following = false
	if b.relist(); card != nil {
		b.reveal(card)
	}
}

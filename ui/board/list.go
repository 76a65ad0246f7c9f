package board

import (
	"fmt"
	"slices"
	"strings"

	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/text"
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
	stage  stage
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

// lists is the pane of tasks, fixes and reviews. One row of the three is selected.
type lists struct {
	run       *snapshot
	all       [3]list
	active    kind // the list that holds the selection
	filter    string
	folded    map[int]bool // by phase
	following bool         // the selection moves with the work
	widest    int          // cells that the longest id and title take
}

func (ls *lists) selected() (item, bool) { return ls.all[ls.active].selected() }

// selectedCard is the selected task, or the task of the selected fix, or nil.
func (ls *lists) selectedCard() *state.Card {
	it, _ := ls.selected()
	return ls.run.c.State.Card(it.card)
}

func (ls *lists) move(by int) {
	ls.all[ls.active].Move(by, len(ls.all[ls.active].items))
	ls.following = false
}

// open gives the selection to one of the lists, as a person asked.
func (ls *lists) open(k kind) { ls.active, ls.following = k, false }

func fixOf(card *state.Card, id string) *state.Fix {
	if i := slices.IndexFunc(card.Fixes, func(f *state.Fix) bool { return f.ID == id }); i >= 0 {
		return card.Fixes[i]
	}
	return nil
}

// rebuildLists builds the three lists from the state, the filter and the folds.
func (ls *lists) rebuildLists() {
	s := ls.run.c.State
	var items [3][]item
	var labels [3][]string
	add := func(k kind, it item, id, title string) {
		label := id + " " + title
		items[k], labels[k] = append(items[k], it), append(labels[k], label)
		if len(label) > ls.widest { // no text takes more cells than bytes
			ls.widest = max(ls.widest, text.Width(text.Line(label)))
		}
	}
	for _, before := range stagesBefore(s) {
		add(tasks, item{stage: before}, "", string(before))
	}
	heading := -1
	for _, card := range s.Cards {
		if phase := phaseOf(s, card); isReviewFix(card) {
			add(fixes, item{card: card.Key}, card.Key, card.Title)
		} else {
			if ls.groupedByPhase() && phase != heading {
				add(tasks, item{phase: phase}, "", s.Phases[phase])
			}
			if heading = phase; !ls.groupedByPhase() || !ls.folded[phase] {
				add(tasks, item{card: card.Key}, card.Key, card.Title)
			}
		}
		for _, fix := range card.Fixes {
			add(fixes, item{card: card.Key, fix: fix.ID}, fix.ID, fix.Title)
		}
	}
	if merge := s.Pull.LastMerge; merge != nil {
		add(tasks, item{stage: mergeStage}, string(mergeStage), merge.Branch)
	}
	if len(s.Cards) > 0 && (s.FinalProof != nil || !s.Finished()) {
		add(tasks, item{stage: proofStage}, "", string(proofStage))
	}
	for _, r := range s.Reviews {
		add(reviews, item{review: r.ID}, fmt.Sprint(r.ID), r.Title)
	}
	for k := range ls.all {
		if ls.filter != "" {
			items[k] = matching(ls.filter, labels[k], items[k])
		}
		ls.all[k].replace(items[k])
	}
	if ls.following {
		ls.follow()
	}
}

// groupedByPhase reports whether tasks are listed under their phases.
func (ls *lists) groupedByPhase() bool { return len(ls.run.c.State.Phases) > 1 && ls.filter == "" }

func matching(pattern string, labels []string, items []item) (kept []item) {
	for _, match := range kit.Filter(pattern, labels) {
		kept = append(kept, items[match.Index])
	}
	return kept
}

func (ls *lists) setFilter(pattern string) {
	ls.filter, ls.following = strings.TrimSpace(pattern), false
	ls.rebuildLists()
	if ls.filter != "" {
		for k := range ls.all {
			ls.all[k].Cursor = 0
		}
	}
}

// follow selects the running work, and stays with a task for as long as it runs.
func (ls *lists) follow() {
	s := ls.run.c.State
	if it, _ := ls.selected(); len(ls.run.running) > 0 {
		if !slices.Contains(ls.run.running, s.Card(it.card)) {
			ls.reveal(ls.run.running[0])
		}
	} else if i := slices.IndexFunc(s.Reviews, func(r *state.Review) bool { return r.Status == state.ReviewRunning }); i >= 0 {
		ls.active = reviews
		ls.all[reviews].find(item{review: s.Reviews[i].ID})
	} else if at := ls.run.activeStage(); at != "" {
		ls.active = tasks
		ls.all[tasks].find(item{stage: at})
	} else if blocked := ls.blockedAfter(nil); blocked != nil {
		ls.reveal(blocked)
	} else if i := slices.IndexFunc(ls.run.needs, func(n state.Need) bool { return n.Kind == state.NeedTask }); i >= 0 {
		ls.reveal(s.Card(ls.run.needs[i].Card))
	}
	// The other lists show their newest rows.
	for _, k := range []kind{fixes, reviews} {
		if k != ls.active {
			ls.all[k].Move(kit.Far, len(ls.all[k].items))
		}
	}
}

// reveal selects a card, or the heading that it is folded under.
func (ls *lists) reveal(card *state.Card) {
	if ls.active = tasks; isReviewFix(card) {
		ls.active = fixes
	}
	if !ls.all[ls.active].find(item{card: card.Key}) {
		ls.all[ls.active].find(item{phase: phaseOf(ls.run.c.State, card)})
	}
}

// selectNextBlocked must be called only while some card is blocked.
func (ls *lists) selectNextBlocked() {
	card := ls.blockedAfter(ls.selectedCard())
	ls.folded[phaseOf(ls.run.c.State, card)] = false
	ls.setFilter("")
	ls.reveal(card)
}

func (ls *lists) followAgain() {
	ls.filter, ls.following = "", true
	ls.rebuildLists()
}

// blockedAfter is the next blocked card after one, going round, or nil.
func (ls *lists) blockedAfter(card *state.Card) *state.Card {
	cards, from := ls.run.c.State.Cards, 0
	if card != nil {
		from = ls.run.c.State.Place(card.Key) + 1
	}
	for i := range cards {
		if next := cards[(from+i)%len(cards)]; next.Status == state.Blocked {
			return next
		}
	}
	return nil
}

// fold folds or unfolds the selection's phase.
func (ls *lists) fold() {
	it, _ := ls.selected()
	if it.stage != "" {
		return
	}
	if card := ls.selectedCard(); card != nil {
		it = item{phase: phaseOf(ls.run.c.State, card)}
	}
	ls.folded[it.phase], ls.following = !ls.folded[it.phase], false
	ls.all[tasks].find(it)
	ls.rebuildLists()
}

// foldAll folds every phase, or unfolds them if all are folded.
func (ls *lists) foldAll() {
	card, anyOpen := ls.selectedCard(), false
	for phase, tally := range ls.run.phases {
		anyOpen = anyOpen || !ls.folded[phase] && tally.total > 0
	}
	for phase := range ls.run.phases {
		ls.folded[phase] = anyOpen
	}
	ls.following = false
	if ls.rebuildLists(); card != nil {
		ls.reveal(card)
	}
}

package state

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"flowgate/spec/plan"
)

// PlanAccepted turns an approved plan into cards. Finished work survives a new
// version of the plan, and so does the history of a task that did not change.
type PlanAccepted struct {
	Hash     string      `json:"hash"`
	Phases   []string    `json:"phases"`
	Tasks    []plan.Task `json:"tasks"`
	Commands Commands    `json:"commands,omitzero"`

	Additions string `json:"additions,omitzero"` // Briefing.Digest
	InOrder   bool   `json:"in_order,omitzero"`
}

func (e *PlanAccepted) apply(s *State, at time.Time) error {
	old, heldBeforeEach := *s, s.heldBeforeEach()
	s.Cards, s.index = make([]*Card, 0, len(e.Tasks)), make(map[string]int, len(e.Tasks))
	s.groups, s.held = map[string][]string{}, map[string][]string{}
	for _, task := range old.withoutFixes(e.Tasks) {
		changedCheck := old.Card(task.Key).CheckChanges(task)
		card := carryOver(old.Card(task.Key), task)
		if changedCheck && card.Status == Done {
			card.Superseded, s.ProofOutdated = "", s.ProofOutdated || s.FinalProof != nil
		}
		s.joinParent(card)
		s.index[card.Key] = len(s.Cards)
		s.Cards, s.groups[card.Group] = append(s.Cards, card), append(s.groups[card.Group], card.Key)
	}
	// Tasks are only ever added: those of the run stay, though the new text lacks them.
	for _, card := range old.Cards {
		if card.Origin != nil && s.Card(card.Key) == nil {
			card.Phase = min(card.Phase, max(0, len(e.Phases)-1))
			s.joinParent(card)
			s.insert(card)
		}
	}
	// A card that was built on a held card's work starts again if that card was replaced. Otherwise the old work would land with it.
	for i, card := range s.Cards {
		if was, begun := heldBeforeEach[card]; begun && !slices.Equal(was, s.heldBefore(card)) {
			s.Cards[i] = card.restarted(card.Task)
		}
	}
	replaced := func(key string) bool { return s.Card(key) != old.Card(key) }
	for _, keys := range old.held {
		for _, key := range slices.DeleteFunc(keys, replaced) {
			group := s.Card(key).Group
			s.held[group] = append(s.held[group], key)
		}
	}
	s.Unreviewed = slices.DeleteFunc(s.Unreviewed, replaced)
	s.ProofOutdated = s.ProofOutdated || s.FinalProof != nil && !s.Commands.Equal(e.Commands)
	// A plan with nothing to build has had no baseline.
	s.Prepared = s.Prepared && s.Commands.Equal(e.Commands) && len(s.Baseline) == len(e.Commands.BuildAndQuality())
	s.Accepted, s.Phases, s.Commands, s.BaselineBegan = e.Hash, e.Phases, e.Commands, at
	s.Additions, s.InOrder = e.Additions, e.InOrder
	if tasks := s.Document(PhaseTasks); tasks != nil {
		tasks.Skips = nil // the cards say from here on what is skipped
	}
	s.OrderChanged++
	for _, card := range s.Cards {
		card.Prerequisites, card.Tentative = nil, nil // with the new plan's edges they could make a cycle
	}
	return nil
}

// CheckChanges reports whether a new version of a task that the run has proven has another check. The card may be nil.
func (c *Card) CheckChanges(task plan.Task) bool {
	return c != nil && c.Status == Done && c.Proof != "" && c.Title == task.Title && c.Check.Command != task.Check.Command
}

// withoutFixes drops the fixes that the run wrote into its own plan, which come
// back with an edit of it. They are part of their cards, and no tasks.
func (s *State) withoutFixes(tasks []plan.Task) []plan.Task {
	blocks := map[string]string{}
	for _, card := range s.Cards {
		for _, fix := range card.Fixes {
			blocks[fix.ID] = fix.Block
		}
	}
	next := map[string]string{} // from each dropped key to the task after it
	var dropped []string
	kept := make([]plan.Task, 0, len(tasks))
	for _, task := range tasks {
		if block, isFix := blocks[task.Key]; isFix && strings.Contains(block, task.Title) {
			dropped, next[task.Key] = append(dropped, task.Key), ""
			continue
		}
		for _, key := range dropped {
			next[key] = task.Key
		}
		dropped, kept = nil, append(kept, task)
	}
	for i := range kept {
		task := &kept[i]
		task.From = cmp.Or(next[task.From], task.From)
		task.Depends = slices.DeleteFunc(slices.Clone(task.Depends), func(key string) bool {
			_, isFix := next[key]
			return isFix
		})
	}
	return kept
}

// carryOver returns a task's card: the one that it had, if that is still about the same work.
func carryOver(old *Card, task plan.Task) *Card {
	added := old != nil && old.Origin != nil && (old.Status != Done || old.Title == task.Title)
	if added {
		// It keeps its own order. By its place in the text it would wait for the card or review that waits for it.
		task.Depends, task.From, task.Group, task.Hold, task.Serves = old.Depends, old.From, old.Group, old.Hold, old.Serves
	}
	switch {
	case old == nil:
	// An open box with another check is other work, whatever its title.
	case old.Status == Done && old.Title == task.Title && (task.Ticked || old.Check.Text == task.Check.Text),
		!task.Ticked && old.Block == task.Block && old.Origin == nil && old.Supplied.SameContract(task.Supplied):
		old.Task = task
		return old
	case !added || task.Ticked:
	// Its block was restyled for the plan, so only these show a person's edit.
	case old.Title == task.Title && (task.Check.Command == "" || old.Check.Text == task.Check.Text):
		old.Phase = task.Phase
		return old
	default:
		return old.restarted(task)
	}
	if task.Ticked {
		return &Card{Task: task, Status: Done}
	}
	if old != nil && old.Status != Done {
		return &Card{Task: task, Status: Drafting, Commits: Commits{Saved: old.Work}}
	}
	return &Card{Task: task, Status: Drafting}
}

// restarted returns a card that begins again, and is told of this one's work.
func (c *Card) restarted(task plan.Task) *Card {
	next := &Card{Task: task, Status: Drafting, Origin: c.Origin}
	next.Subs, next.Notes, next.Saved = c.Subs, c.Notes, c.Work
	return next
}

// joinParent keeps a sub-card in its parent's lane.
func (s *State) joinParent(c *Card) {
	if c.Origin != nil && s.Card(c.Origin.Parent) != nil {
		c.Group = s.Card(c.Origin.Parent).Group
	}
}

// heldBefore lists the earlier cards whose work lands with a card's.
func (s *State) heldBefore(c *Card) []*Card {
	var under []*Card
	for _, key := range s.Group(c.Group) {
		if other := s.Card(key); other.Hold && !other.Settled() && s.Place(key) < s.Place(c.Key) {
			under = append(under, other)
		}
	}
	return under
}

// heldBeforeEach gives the heldBefore of each card with work that has yet to land.
func (s *State) heldBeforeEach() map[*Card][]*Card {
	all := map[*Card][]*Card{}
	for _, card := range s.Cards {
		if card.Tree() != "" && !card.Settled() {
			all[card] = s.heldBefore(card)
		}
	}
	return all
}

// BaselineTaken records how the quality commands did before any work.
type BaselineTaken struct {
	Results []CheckResult `json:"results,omitzero"`
}

func (e *BaselineTaken) apply(s *State, _ time.Time) error {
	s.Baseline, s.Prepared = e.Results, true
	for i := range e.Results {
		s.notePassed(&e.Results[i])
	}
	return nil
}

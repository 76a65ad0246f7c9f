package state

import (
	"fmt"
	"slices"
	"time"

	"flowgate/spec/plan"
)

// Origin says how a task that the approved plan lacks came to be. Exactly one
// of Parent, Asker, Review, Proof and Change is set.
type Origin struct {
	After  string `json:"after,omitzero"`  // the task that it follows in the plan
	Parent string `json:"parent,omitzero"` // the card that was split
	Asker  string `json:"asker,omitzero"`  // the card whose builder asked for a follow-up
	Review int    `json:"review,omitzero"` // the review whose finding it fixes
	Proof  bool   `json:"proof,omitzero"`  // it fixes a command that the final proof found red
	Change bool   `json:"change,omitzero"` // it carries out a change request
}

// Card finds a card by its task's key, or returns nil.
func (s *State) Card(key string) *Card {
	if i, ok := s.index[key]; ok {
		return s.Cards[i]
	}
	return nil
}

// Owner finds a card by its own id, or by that of one of its fixes, or returns nil.
func (s *State) Owner(id string) *Card {
	if card := s.Card(id); card != nil {
		return card
	}
	return find(s.Cards, func(c *Card) bool {
		return slices.ContainsFunc(c.Fixes, func(f *Fix) bool { return f.ID == id })
	})
}

// WorkLeft reports whether any card is not yet settled.
func (s *State) WorkLeft() bool {
	return slices.ContainsFunc(s.Cards, func(c *Card) bool { return !c.Settled() })
}

// Place is a card's index in Cards, or -1.
func (s *State) Place(key string) int {
	if i, ok := s.index[key]; ok {
		return i
	}
	return -1
}

// PhaseTitle names one of the plan's phases.
func (s *State) PhaseTitle(phase int) string {
	if 0 <= phase && phase < len(s.Phases) && s.Phases[phase] != "" {
		return s.Phases[phase]
	}
	return fmt.Sprintf("phase %d", phase+1)
}

// Group returns the keys of the cards that share a lane, in plan order.
func (s *State) Group(group string) []string { return s.groups[group] }

func (s *State) reindex(from int) {
	for i := from; i < len(s.Cards); i++ {
		s.index[s.Cards[i].Key] = i
	}
}

// insert puts an added card after the task that its Origin names, or last in its phase.
func (s *State) insert(card *Card) {
	at := s.Place(card.Origin.After) + 1
	if at == 0 {
		for at = len(s.Cards); at > 0 && s.Cards[at-1].Phase > card.Phase; {
			at--
		}
	}
	s.Cards = slices.Insert(s.Cards, at, card)
	s.reindex(at)
	s.OrderChanged++
	s.groups[card.Group] = append(s.groups[card.Group], card.Key)
	slices.SortFunc(s.groups[card.Group], func(a, b string) int { return s.index[a] - s.index[b] })
}

// TaskAdded adds a task to a running plan.
type TaskAdded struct {
	Task   plan.Task `json:"task"`
	Origin Origin    `json:"origin"`
}

func (e *TaskAdded) apply(s *State, _ time.Time) error {
	if s.index == nil || s.Card(e.Task.Key) != nil {
		return fmt.Errorf("task %s cannot be added", e.Task.Key)
	}
	s.insert(&Card{Task: e.Task, Status: Drafting, Origin: &e.Origin})
	if asker := s.Card(e.Origin.Asker); asker != nil {
		asker.FixesUsed++
	}
	return nil
}

package state

import (
	"fmt"
	"slices"
)

// Status is where a card is in its life.
type Status string

// A card's statuses.
const (
	Drafting    Status = "DRAFTING"
	Negotiating Status = "NEGOTIATING"
	Accepted    Status = "ACCEPTED"
	Dispatched  Status = "DISPATCHED"
	Built       Status = "BUILT"
	Evaluated   Status = "EVALUATED"
	Done        Status = "DONE"
	Failed      Status = "FAILED"
	FixQueued   Status = "FIX_QUEUED"
	Escalated   Status = "ESCALATED"
	Blocked     Status = "BLOCKED"
	Skipped     Status = "SKIPPED"
)

// transitions is the whole state machine. Done is reached from Evaluated alone, so no
// journal that folds can hold a landing without its proof.
var transitions = map[Status][]Status{
	Drafting:    {Negotiating, Skipped},
	Negotiating: {Accepted, Skipped},
	Accepted:    {Dispatched, Skipped},
	Dispatched:  {Built, Failed, Dispatched, FixQueued, Skipped}, // again after a stop; queued when a fix is done but its task is not
	Built:       {Evaluated, Failed, Skipped},
	Evaluated:   {Done, Failed, Skipped},
	Failed:      {FixQueued, Escalated, Blocked, Skipped},
	FixQueued:   {Dispatched, Skipped},
	Escalated:   {Drafting, Blocked, Skipped},
	Blocked:     {FixQueued, Built, Skipped}, // by a person: retry, fix by hand, skip
	Skipped:     {Drafting},
	Done:        {Blocked, Drafting}, // undone, or gone from the branch
}

// OfCard names the card that an event is about.
type OfCard struct {
	Card string `json:"card"`
}

// Key is the card's key.
func (e OfCard) Key() string { return e.Card }

func (e OfCard) change(s *State, change func(*Card)) error {
	card := s.Card(e.Card)
	if card == nil {
		return fmt.Errorf("no card %s", e.Card)
	}
	change(card)
	return nil
}

func (e OfCard) move(s *State, to Status, change func(*Card)) error {
	if card := s.Card(e.Card); card != nil && !slices.Contains(transitions[card.Status], to) {
		return fmt.Errorf("card %s cannot go from %s to %s", e.Card, card.Status, to)
	}
	return e.change(s, func(card *Card) {
		if ends := []Status{Done, Skipped, Blocked}; slices.Contains(ends, card.Status) || slices.Contains(ends, to) {
			s.OrderChanged++
		}
		card.Status = to
		change(card)
	})
}

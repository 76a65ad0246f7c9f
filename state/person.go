package state

import (
	"fmt"
	"time"

	"flowgate/spec/plan"
)

// CardHandedOver asks a person to do their task, now that all it needs has landed.
type CardHandedOver struct{ OfCard }

func (e *CardHandedOver) apply(s *State, _ time.Time) error {
	return e.change(s, func(c *Card) { c.HandedOver = true })
}

// WaitsForPerson reports whether the card is a person's task that they have been asked to do.
func (c *Card) WaitsForPerson() bool { return c.Kind == plan.Human && c.HandedOver && !c.Settled() }

// CardDoneByPerson ticks a person's task because they say that it is done. The card gets no Proof,
// so nothing shows it as checked.
type CardDoneByPerson struct {
	OfCard
	By string `json:"by"`
}

func (e *CardDoneByPerson) apply(s *State, at time.Time) error {
	c := s.Card(e.Card)
	if c == nil || c.Kind != plan.Human || c.Status == Done {
		return fmt.Errorf("card %s is not an open task for a person", e.Card)
	}
	c.Status, c.DoneBy, c.Landed = Done, e.By, at
	s.OrderChanged++
	s.Delivery.ChangesPending = true
	return nil
}

// SkipChosen says, at the tasks gate, that a task is to be skipped once the plan
// is approved. With Withdrawn, it is to be built after all.
type SkipChosen struct {
	Task        string `json:"task"`
	Fingerprint string `json:"fingerprint"` // so that the choice never passes to another task with the same key
	Withdrawn   bool   `json:"withdrawn,omitzero"`
	By          string `json:"by"`
}

func (e *SkipChosen) apply(s *State, _ time.Time) error {
	return OfDocument{PhaseTasks}.change(s, func(d *Document) {
		if d.Skips == nil {
			d.Skips = map[string]string{}
		}
		if d.Skips[e.Fingerprint] = e.By; e.Withdrawn {
			delete(d.Skips, e.Fingerprint)
		}
	})
}

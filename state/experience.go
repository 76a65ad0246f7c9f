package state

import (
	"slices"
	"time"
)

// Experience is what the curator has learnt from this run, and has yet to look at.
type Experience struct {
	Eventful []string // landed cards that were fixed or split, each worth a call
	Clean    []string // landed cards that passed at once, looked at together
	Captured []Entry
}

// Entry names one entry of the experience library.
type Entry struct {
	ID    string `json:"id"`
	Title string `json:"title"`
}

func (x *Experience) landed(c *Card) {
	switch {
	case len(c.Fixes) > 0 || len(c.Subs) > 0:
		x.Eventful = append(x.Eventful, c.Key)
	case !c.Checkpoint() && c.Origin == nil:
		x.Clean = append(x.Clean, c.Key)
	}
}

// ExperienceCaptured says that the curator has looked at some cards.
type ExperienceCaptured struct {
	Cards   []string `json:"cards"`
	Entries []Entry  `json:"entries,omitzero"`
}

func (e *ExperienceCaptured) apply(s *State, _ time.Time) error {
	seen := make(map[string]bool, len(e.Cards))
	for _, key := range e.Cards {
		seen[key] = true
	}
	x := &s.Experience
	x.Eventful = slices.DeleteFunc(x.Eventful, func(key string) bool { return seen[key] })
	x.Clean = slices.DeleteFunc(x.Clean, func(key string) bool { return seen[key] })
	x.Captured = append(x.Captured, e.Entries...)
	s.Delivery.Owed = s.Delivery.Owed || len(e.Entries) > 0
	return nil
}

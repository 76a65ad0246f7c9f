package state

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"flowgate/spec/card"
	"flowgate/spec/doc"
)

// This file has the events of a card that succeeds, in their order.

// CardTaken says that the coordinator is working on a card, in a lane.
type CardTaken struct {
	OfCard
	Lane string `json:"lane"`
}

func (e *CardTaken) apply(s *State, at time.Time) error {
	return e.change(s, func(c *Card) {
		c.Lane = e.Lane
		c.enter(StepPrepare, at)
		if c.Began.IsZero() {
			c.Began = at
		}
	})
}

// CardReleased says that work on an unfinished card has stopped for now.
type CardReleased struct{ OfCard }

func (e *CardReleased) apply(s *State, _ time.Time) error {
	return e.change(s, func(c *Card) { c.Step, c.Lane = "", "" })
}

// CardDrafted gives a card its criteria: it is spec_ready.
type CardDrafted struct {
	OfCard
	Criteria []doc.Criterion `json:"criteria"`
}

func (e *CardDrafted) apply(s *State, at time.Time) error {
	return e.move(s, Negotiating, func(c *Card) { c.Criteria, c.Drafted = e.Criteria, at })
}

// CardAccepted gives a card its experience: it is experience_ready.
type CardAccepted struct {
	OfCard
	Experience []string `json:"experience,omitzero"`
}

func (e *CardAccepted) apply(s *State, _ time.Time) error {
	return e.move(s, Accepted, func(c *Card) { c.Experience = e.Experience })
}

// CardDispatched begins an attempt, on the task or on its open fix.
type CardDispatched struct {
	OfCard
	Base  string `json:"base"`
	Start string `json:"start"`
	Work  string `json:"work,omitzero"` // what it builds on
	Fix   string `json:"fix,omitzero"`
	Brief string `json:"brief,omitzero"`
}

func (e *CardDispatched) apply(s *State, at time.Time) error {
	return e.move(s, Dispatched, func(c *Card) {
		c.endAttempt(nil, at)
		c.Base, c.Start, c.Work, c.Brief = e.Base, e.Start, e.Work, e.Brief
		c.Forked = cmp.Or(c.Forked, e.Base)
		c.Attempts = append(c.Attempts, Attempt{Fix: e.Fix, Started: at})
		c.enter(StepPrepare, at)
	})
}

// CardSaved records work under a ref, before anything can judge or lose it.
// With no Work, the next attempt does not build on it, but is told of it.
type CardSaved struct {
	OfCard
	Ref  string `json:"ref"`
	Work string `json:"work,omitzero"`
	Base string `json:"base,omitzero"` // the new tip, where the work was rebased

	Ignored []string `json:"ignored,omitzero"` // left in the lane, since git ignores them
}

func (e *CardSaved) apply(s *State, _ time.Time) error {
	return e.change(s, func(c *Card) {
		if e.Work == "" {
			c.Saved = e.Ref
			return
		}
		c.Work, c.Ignored = e.Work, e.Ignored
		if e.Base != "" {
			c.Base, c.Start = e.Base, e.Base
		}
	})
}

// CardBuilt says that the work is ready to be proven. Unfinished says that only
// a fix is: the task itself must still be built.
type CardBuilt struct {
	OfCard
	Result     string         `json:"result,omitzero"`
	Learnings  []string       `json:"learnings,omitzero"`
	Applied    []card.Applied `json:"applied,omitzero"`
	Unfinished bool           `json:"unfinished,omitzero"`
	Suspect    string         `json:"suspect,omitzero"` // a sentence that may contradict the claim of success
	Subject    string         `json:"subject,omitzero"` // for the commit, from the builder
}

func (e *CardBuilt) apply(s *State, at time.Time) error {
	to := Built
	if e.Unfinished {
		to = FixQueued
	}
	return e.move(s, to, func(c *Card) {
		c.Finished, c.Result, c.Applied = !e.Unfinished, e.Result, e.Applied
		c.After, c.Doubts, c.Verdicts, c.Suspect = nil, nil, nil, e.Suspect
		c.BuilderSubject = cmp.Or(e.Subject, c.BuilderSubject)
		if fix := c.Fix(FixOpen); fix != nil {
			fix.Status = FixBuilt
		}
		for _, text := range e.Learnings {
			s.Learnings = append(s.Learnings, Learning{c.Key, text})
		}
		c.enter(StepCheck, at)
	})
}

// CardChecked is the coordinator's own look at a card: its check before the
// build, or its check and its diff after. Result is nil if there is no command.
type CardChecked struct {
	OfCard
	Before bool         `json:"before,omitzero"`
	Result *CheckResult `json:"result,omitzero"`
	Diff   *Diff        `json:"diff,omitzero"`
	Doubts []string     `json:"doubts,omitzero"`
}

func (e *CardChecked) apply(s *State, _ time.Time) error {
	return e.change(s, func(c *Card) {
		var result *CheckResult
		if e.Result != nil {
			result = new(*e.Result)
		}
		if e.Before {
			c.Before = result
			return
		}
		c.After, c.Doubts = result, e.Doubts
		s.notePassed(result)
		if e.Diff != nil {
			c.Diff = *e.Diff
		}
	})
}

// CardEvaluated says that a card is proven. A Held one lands with a later card.
type CardEvaluated struct {
	OfCard
	Proof    Proof          `json:"proof"`
	Verdicts []doc.Judgment `json:"verdicts,omitzero"`
	Held     bool           `json:"held,omitzero"`
}

func (e *CardEvaluated) apply(s *State, at time.Time) error {
	return e.move(s, Evaluated, func(c *Card) {
		c.Proof, c.Verdicts, c.Lane = e.Proof, e.Verdicts, ""
		c.enter(StepQueue, at)
		if e.Held {
			if s.held == nil {
				s.held = map[string][]string{}
			}
			s.held[c.Group] = append(s.held[c.Group], c.Key)
			c.endAttempt(nil, at)
			c.Step = ""
		}
		if n := len(c.Attempts); n > 0 {
			c.Attempts[n-1].Proven = at
		}
	})
}

// CardWaited says what keeps a card from continuing.
type CardWaited struct {
	OfCard
	For string `json:"for"`
}

func (e *CardWaited) apply(s *State, at time.Time) error {
	return e.change(s, func(c *Card) {
		c.enter(StepWait, at)
		c.Waiting = e.For
	})
}

// LandingStarted says that the merge queue has taken some proven cards, to check and land them together.
type LandingStarted struct {
	Cards []string `json:"cards"`
}

func (e *LandingStarted) apply(s *State, at time.Time) error {
	s.Landing, s.ProofOutdated = e.Cards, true
	for _, key := range e.Cards {
		if err := (OfCard{key}).change(s, func(c *Card) { c.enter(StepLand, at) }); err != nil {
			return err
		}
	}
	return nil
}

// CardLanded says that a card, and those held for it, are on the branch.
// Ticked is false if the plan's file has yet to show that in a commit.
type CardLanded struct {
	OfCard
	Commit string `json:"commit,omitzero"`
	Parent string `json:"parent"`
	Ticked bool   `json:"ticked,omitzero"`
	Empty  bool   `json:"empty,omitzero"` // its commit holds only the tick
}

func (e *CardLanded) apply(s *State, at time.Time) error {
	last := s.Card(e.Card)
	if last == nil {
		return fmt.Errorf("no card %s", e.Card)
	}
	keys := slices.Clone(s.held[last.Group])
	if !slices.Contains(keys, e.Card) {
		keys = append(keys, e.Card)
	}
	for _, key := range keys {
		if err := (OfCard{key}).move(s, Done, func(c *Card) { e.markLanded(s, c, at) }); err != nil {
			return err
		}
	}
	delete(s.held, last.Group)
	s.Delivery.Tip = e.Parent
	s.Delivery.committed(e.Commit)
	s.Delivery.ChangesPending = s.Delivery.ChangesPending || !e.Ticked
	s.BlockedInARow = 0
	return nil
}

func (e *CardLanded) markLanded(s *State, c *Card, at time.Time) {
	c.Commit, c.Parent, c.Landed, c.Step, c.Lane = e.Commit, e.Parent, at, "", ""
	c.endAttempt(nil, at)
	if fix := c.Fix(FixOpen, FixBuilt); fix != nil {
		fix.Status = FixDone
	}
	// A review's next round looks at its own fixes, and a task that changed no file has nothing to review.
	if (c.Origin == nil || c.Origin.Review == 0) && (e.Commit != "" && !e.Empty) {
		s.Unreviewed = append(s.Unreviewed, c.Key)
	}
	s.Experience.landed(c)
	s.retainCard(c)
}

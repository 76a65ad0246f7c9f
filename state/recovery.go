package state

import (
	"slices"
	"time"

	"flowgate/spec/doc"
	"flowgate/spec/plan"
)

// This file has the events of a failure, and of what people do about one.

// Retries is how often a task is simply tried again.
const Retries = 5

// CardFailed ends an attempt without a landing.
type CardFailed struct {
	OfCard
	Failure
	Verdicts []doc.Judgment `json:"verdicts,omitzero"`
}

func (e *CardFailed) apply(s *State, at time.Time) error {
	return e.move(s, Failed, func(c *Card) {
		c.Failure, c.Verdicts, c.Proof = new(e.Failure), e.Verdicts, ""
		c.endAttempt(c.Failure, at)
		s.releaseHeld(c)
	})
}

func (s *State) releaseHeld(c *Card) {
	if keys, ok := s.held[c.Group]; ok {
		s.held[c.Group] = slices.DeleteFunc(keys, func(key string) bool { return key == c.Key })
	}
}

// CardConflicted says that a card's Work and the branch changed the same lines.
// Until the card lands, no other that shares those Files runs beside it.
type CardConflicted struct {
	OfCard
	Files []string `json:"files"`
	Work  string   `json:"work"`
}

func (e *CardConflicted) apply(s *State, _ time.Time) error {
	return e.change(s, func(c *Card) {
		c.Conflicts, c.Saved = slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.Conflicts, e.Files)))), e.Work
	})
}

// CardRequeued gives a failed card another attempt: at a new Fix, or with none,
// at the same work again.
type CardRequeued struct {
	OfCard
	Fix *Fix `json:"fix,omitzero"`
}

func (e *CardRequeued) apply(s *State, _ time.Time) error {
	return e.move(s, FixQueued, func(c *Card) {
		if e.Fix == nil {
			c.Retries++
			// The task's own work stands if only a verdict is missing, or only its fix is tried again.
			c.Finished = c.Finished && (c.Failure != nil && c.Failure.Cause == CauseNoVerdict || c.Fix(FixOpen) != nil)
			return
		}
		c.failOpenFix()
		fix := *e.Fix
		fix.Status = FixOpen
		c.Fixes, c.FixesUsed = append(c.Fixes, &fix), c.FixesUsed+1
	})
}

func (c *Card) failOpenFix() {
	if fix := c.Fix(FixOpen, FixBuilt); fix != nil {
		fix.Status = FixFailed
	}
}

// CardPostponed has a failed card tried again once some other tasks have landed.
// That uses none of its retries or fixes.
type CardPostponed struct {
	OfCard
	After []string `json:"after"`
	// Tentative says that no builder asked for them, so it does not wait for one that is blocked.
	Tentative bool `json:"tentative,omitzero"`
}

func (e *CardPostponed) apply(s *State, _ time.Time) error {
	return e.move(s, FixQueued, func(c *Card) {
		c.Prerequisites = slices.Concat(c.Prerequisites, e.After)
		if e.Tentative {
			c.Tentative = slices.Concat(c.Tentative, e.After)
		}
		// Its check may have been red only for lack of that work.
		c.Before, c.Finished = nil, c.Finished && c.Fix(FixOpen) != nil
		if len(c.Diff.Files) == 0 {
			c.Forked = "" // it has never been checked, so it begins with its next attempt
		}
		if n := len(c.Attempts); n > 0 {
			c.Attempts[n-1].Postponed = true
		}
		s.OrderChanged++
	})
}

// Postponed reports whether the card's last attempt ended in a wait for other tasks.
func (c *Card) Postponed() bool {
	return len(c.Attempts) > 0 && c.Attempts[len(c.Attempts)-1].Postponed
}

// CardEscalated hands a card to the planner.
type CardEscalated struct{ OfCard }

func (e *CardEscalated) apply(s *State, _ time.Time) error {
	return e.move(s, Escalated, (*Card).failOpenFix)
}

// CardSplit adds a card's sub-cards. It is checked again after them.
type CardSplit struct {
	OfCard
	Subs  []plan.Task `json:"subs"`
	Saved string      `json:"saved,omitzero"` // the ref of the work that is set aside
}

func (e *CardSplit) apply(s *State, _ time.Time) error {
	return e.move(s, Drafting, func(c *Card) {
		c.dropWork()
		c.Step = ""
		after := c.Key
		for _, task := range e.Subs {
			s.insert(&Card{Task: task, Status: Drafting, Commits: Commits{Saved: e.Saved}, Origin: &Origin{After: after, Parent: c.Key}})
			c.Subs, after = append(c.Subs, task.Key), task.Key
		}
	})
}

// CardBlocked leaves a card, and its lane, to a person.
type CardBlocked struct {
	OfCard
	Why string `json:"why"`
}

func (e *CardBlocked) apply(s *State, _ time.Time) error {
	return e.move(s, Blocked, func(c *Card) {
		c.failOpenFix()
		c.Blocker, c.Step = e.Why, ""
		if c.Failure == nil || c.Failure.Remedy == "" && !c.Failure.Asked {
			s.BlockedInARow++
		}
	})
}

// CardRetried gives a blocked card its retries and fixes back. With KeepWork, what
// its builder had finished is checked again, and no builder is called for it.
type CardRetried struct {
	OfCard
	By       string `json:"by,omitzero"`
	KeepWork bool   `json:"keep_work,omitzero"`
}

func (e *CardRetried) apply(s *State, _ time.Time) error {
	return e.move(s, FixQueued, func(c *Card) {
		c.Retries, c.FixesUsed, c.Finished, c.Blocker, c.Lane = 0, 0, c.Finished && e.KeepWork, "", ""
		if e.KeepWork && c.Before != nil && c.Failure != nil && c.Failure.Cause == CauseEnvironment {
			c.Before = nil // its red may have been the same fault
		}
	})
}

// CardFixedByHand has a blocked card proven again, as a person left it in its lane.
type CardFixedByHand struct {
	OfCard
	By string `json:"by,omitzero"`
}

func (e *CardFixedByHand) apply(s *State, _ time.Time) error {
	return e.move(s, Built, func(c *Card) { c.Finished, c.Blocker, c.Lane = true, "", "" })
}

// CardSkipped says that a task will not be built. It is never ticked.
type CardSkipped struct {
	OfCard
	By string `json:"by,omitzero"`
}

func (e *CardSkipped) apply(s *State, _ time.Time) error {
	return e.move(s, Skipped, func(c *Card) {
		c.Step, c.Lane, c.Blocker = "", "", ""
		s.releaseHeld(c)
	})
}

// CardReverted says that a card's commit was reverted. It then waits for a
// person, so that the run doesn't simply build it again.
type CardReverted struct {
	OfCard
	Commit string `json:"commit,omitzero"` // the revert
	By     string `json:"by,omitzero"`
}

func (e *CardReverted) apply(s *State, _ time.Time) error {
	return e.move(s, Blocked, func(c *Card) {
		s.clearLanding(c)
		c.Blocker = "undone by " + e.By
		s.Delivery.committed(e.Commit)
	})
}

// CardReopened makes a task open again: it was skipped, or its commit has left the branch.
type CardReopened struct {
	OfCard
	Why string `json:"why"`
}

func (e *CardReopened) apply(s *State, _ time.Time) error {
	return e.move(s, Drafting, func(c *Card) {
		s.clearLanding(c)
		c.Retries, c.FixesUsed, c.HandedOver, c.DoneBy = 0, 0, false, ""
	})
}

func (s *State) clearLanding(c *Card) {
	c.dropWork()
	if fix := c.Fix(FixDone); fix != nil {
		fix.Status = FixFailed // its work left the branch with the task's
	}
	c.Commit, c.Parent, c.Before, c.Failure, c.Superseded = "", "", nil, nil, ""
	s.Unreviewed = slices.DeleteFunc(s.Unreviewed, func(key string) bool { return key == c.Key })
}

// CardNoted adds a person's note for a card's builders.
type CardNoted struct {
	OfCard
	Note
}

func (e *CardNoted) apply(s *State, _ time.Time) error {
	return e.change(s, func(c *Card) { c.Notes = append(c.Notes, e.Note) })
}

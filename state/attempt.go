package state

import (
	"time"
)

// Attempt is one dispatch of a card.
type Attempt struct {
	Fix     string // the fix task that it worked on, if any
	Started time.Time
	Proven  time.Time // zero unless its work was proven
	Ended   time.Time // zero while it is open
	Failure *Failure  // nil if it did not fail

	Postponed bool // its failure was put down to the lack of other tasks' work
}

// Cause is the kind of a failure, which decides the recovery step.
type Cause string

// The causes.
const (
	CauseNoSignal     Cause = "no signal"
	CauseQuestion     Cause = "question"
	CauseTimeout      Cause = "time-out"
	CauseCrash        Cause = "agent failed"
	CauseNoVerdict    Cause = "no verdict"
	CauseConflict     Cause = "conflict"
	CauseRed          Cause = "red check"
	CauseRejected     Cause = "failed evaluation"
	CauseReported     Cause = "reported failure"
	CauseHook         Cause = "hook refused"
	CausePrerequisite Cause = "prerequisite"
	CauseTooBig       Cause = "too big"
	CauseVoid         Cause = "void attempt" // its lane no longer held the commit that it was given
	CauseSecret       Cause = "secret"
	CauseSubmodule    Cause = "submodule"
	CauseEnvironment  Cause = "environment" // no builder can fix it, and it uses no attempt
)

// Failure is why an attempt did not land.
type Failure struct {
	Cause   Cause  `json:"cause"`
	Summary string `json:"summary"`         // one line, fit to commit
	Output  string `json:"output,omitzero"` // raw: never committed
	Remedy  string `json:"cure,omitzero"`   // what a person can do about a fault that is not the builder's
	Asked   bool   `json:"asked,omitzero"`  // the builder put its question in the form that calls for a person
}

// Why gives the cause and the summary, on one line.
func (f *Failure) Why() string { return string(f.Cause) + ": " + f.Summary }

// Fix is a task that fixes a card's failure, in that card's lane and commit.
type Fix struct {
	ID      string  `json:"id"`
	Of      string  `json:"of"` // the card, or the fix that failed
	Title   string  `json:"title"`
	Block   string  `json:"block"`
	Failure Failure `json:"failure"`
	Limit   int     `json:"limit"` // how many fixes its card may have

	Status FixStatus `json:"-"`
}

// FixStatus is how far a fix has come.
type FixStatus string

// A fix's statuses.
const (
	FixOpen   FixStatus = "open"
	FixBuilt  FixStatus = "built" // and not yet proven
	FixFailed FixStatus = "failed"
	FixDone   FixStatus = "done"
)

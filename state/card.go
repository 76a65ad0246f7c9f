package state

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"flowgate/spec/card"
	"flowgate/spec/doc"
	"flowgate/spec/plan"
)

// Card is a task and everything that was done about it.
type Card struct {
	plan.Task
	Status Status
	Origin *Origin // nil for a task of the approved plan

	Step    Step      // what is being done about it now; empty if nothing
	Since   time.Time // when that step began
	Waiting string    // what StepWait waits for
	Lane    string

	Criteria   []doc.Criterion
	Experience []string // ids of the entries that it was given
	Drafted    time.Time
	Brief      string // the card as its last builder got it
	Notes      []Note // from people

	// Work is a commit on Base that holds all that would land. Start is where
	// this card's own part of it begins: Base, or the work of a held card.
	Base, Start, Work string
	Forked            string   // its first Base: it was built without what landed after this
	Saved             string   // the ref or commit of earlier work that is not in Work
	Ignored           []string // what its last builder left that git ignores
	Suspect           string   // a sentence of that builder's which may take its claim back
	Finished          bool     // a builder has completed the task itself, not only a fix
	Result            string   // the last builder's final message
	BuilderSubject    string   // for the commit of a card that NeedsSubject
	Applied           []card.Applied
	Diff              Diff

	Before, After *CheckResult
	Proof         Proof
	Doubts        []string       // why the check alone was not enough
	Verdicts      []doc.Judgment // on the criteria, by the evaluator or a review

	Attempts      []Attempt
	Calls         []int
	Failure       *Failure // the latest
	Retries       int      // used, since a person last granted more
	FixesUsed     int      // likewise
	Fixes         []*Fix
	Subs          []string // the cards that it was split into
	Conflicts     []string // files in which it met another card's work
	Prerequisites []string // tasks that it was found to need, beyond its Depends
	Tentative     []string // those of them that it only may need
	Blocker       string   // why it is blocked, and what a person can do

	Delivered  string // what showed that a delivery task has come true
	HandedOver bool   // a person has been asked to do it
	DoneBy     string // the person who says that they did it

	Commit, Parent string // once it is done; Commit is empty if nothing changed
	Superseded     string // why a reviewer found its check outdated by later work
	Began, Landed  time.Time
}

// Step is the part of a card's life that is under way.
type Step string

// The steps.
const (
	StepPrepare  Step = "prepare"
	StepBuild    Step = "build"
	StepCheck    Step = "check"
	StepEvaluate Step = "evaluate"
	StepQueue    Step = "queue" // proven, and waiting for the next landing
	StepLand     Step = "land"
	StepSplit    Step = "split"
	StepWait     Step = "wait"
)

// Proof says what made a card count as done. It is empty for a task that was
// ticked before flowgate saw it.
type Proof string

// The proofs.
const (
	ProofChecked   Proof = "checked"   // the coordinator's own run of the check
	ProofEvaluated Proof = "evaluated" // an independent evaluator
)

// CheckResult is one run of a command by the coordinator.
type CheckResult struct {
	Command  string        `json:"command"`
	Exit     int           `json:"exit"`
	TimedOut bool          `json:"timed_out,omitzero"`
	Output   string        `json:"output,omitzero"`
	At       time.Time     `json:"at"`
	Took     time.Duration `json:"took"`
}

// Green reports whether the command passed.
func (r *CheckResult) Green() bool { return r.Exit == 0 && !r.TimedOut }

// Ending says how the command ended.
func (r *CheckResult) Ending() string {
	if r.TimedOut {
		return "timed out"
	}
	return fmt.Sprintf("exit %d", r.Exit)
}

// Failure describes a red result. The output stays out of the summary, which is committed.
func (r *CheckResult) Failure(what string) *Failure {
	summary := fmt.Sprintf("%s exits with status %d", what, r.Exit)
	if r.TimedOut {
		summary = what + " did not end in time"
	}
	return &Failure{Cause: CauseRed, Summary: summary, Output: "$ " + r.Command + "\n" + r.Output}
}

// PatchLimit is how much of a diff is journalled. Agents can read the rest in their lane.
const PatchLimit = 48 << 10

// Diff is what a card changed.
type Diff struct {
	Files   []Change `json:"files,omitzero"`
	Added   int      `json:"added,omitzero"`
	Removed int      `json:"removed,omitzero"`
	Patch   string   `json:"patch,omitzero"`
	Cut     bool     `json:"cut,omitzero"` // Patch is only its beginning
}

// Paths lists the changed files.
func (d Diff) Paths() []string {
	var paths []string
	for _, change := range d.Files {
		paths = append(paths, change.Path)
	}
	return paths
}

// Change is one changed file.
type Change struct {
	Path    string `json:"path"`
	New     bool   `json:"new,omitzero"`
	Removed int    `json:"removed,omitzero"` // lines
}

// Note is a person's word to a builder.
type Note struct {
	Text string `json:"text"`
	By   string `json:"by,omitzero"`
}

// Learning is something that a builder found out, for the builders after it.
type Learning struct {
	Card string
	Text string
}

// Attempt is one dispatch of a card.
type Attempt struct {
	Fix     string // the fix task that it worked on, if any
	Started time.Time
	Proven  time.Time // zero unless its work was proven
	Ended   time.Time // zero while it is open
	Failure *Failure  // nil if it did not fail

	Postponed bool // its failure was put down to the lack of other tasks' work
}

// Cause is the kind of a failure, which picks the rung of recovery.
type Cause string

// The causes.
const (
	CauseNoSignal      Cause = "no signal"
	CauseQuestion      Cause = "question"
	CauseContradiction Cause = "contradiction"
	CauseTimeout       Cause = "time-out"
	CauseCrash         Cause = "agent failed"
	CauseNoVerdict     Cause = "no verdict"
	CauseConflict      Cause = "conflict"
	CauseRed           Cause = "red check"
	CauseRejected      Cause = "failed evaluation"
	CauseReported      Cause = "reported failure"
	CauseHook          Cause = "hook refused"
	CausePrerequisite  Cause = "prerequisite"
	CauseTooBig        Cause = "too big"
	CauseVoid          Cause = "void attempt" // its lane no longer held the commit that it was given
	CauseSecret        Cause = "secret"
	CauseSubmodule     Cause = "submodule"
	CauseEnvironment   Cause = "environment" // no builder can fix it, and it uses no attempt
)

// Failure is why an attempt did not land.
type Failure struct {
	Cause   Cause  `json:"cause"`
	Summary string `json:"summary"`         // one line, fit to commit
	Output  string `json:"output,omitzero"` // raw: never committed
	Cure    string `json:"cure,omitzero"`   // what a person can do about a fault that is not the builder's
	Asked   bool   `json:"asked,omitzero"`  // the builder put its question in the form that calls for a person
}

// Why gives the cause and the summary, on one line.
func (f *Failure) Why() string { return string(f.Cause) + ": " + f.Summary }

// Fix is a task that mends a card's failure, in that card's lane and commit.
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

// NeedsSubject reports whether the card's builder is to name its commit. No
// planner wrote such a card, and its title says what was wrong, not what is done.
func (c *Card) NeedsSubject() bool {
	return c.Origin != nil && (c.Origin.Review != 0 || c.Origin.Proof || c.Origin.Asker != "")
}

// CommitSubject is the first line of the card's commit.
func (c *Card) CommitSubject() string { return cmp.Or(c.BuilderSubject, c.Task.CommitSubject()) }

// Settled reports whether nothing more will be done about the card in this run.
func (c *Card) Settled() bool {
	return c.Status == Done || c.Status == Skipped || c.Kind == plan.Delivery
}

// Fix returns the card's latest fix if it has one of the statuses, or nil.
func (c *Card) Fix(statuses ...FixStatus) *Fix {
	if n := len(c.Fixes); n > 0 && slices.Contains(statuses, c.Fixes[n-1].Status) {
		return c.Fixes[n-1]
	}
	return nil
}

// Held returns the proven cards of a group that wait to land with a later one,
// in the order in which they were built.
func (s *State) Held(group string) []string { return s.held[group] }

func (c *Card) enter(step Step, at time.Time) {
	c.Step, c.Since, c.Waiting = step, at, ""
}

func (c *Card) endAttempt(failure *Failure, at time.Time) {
	if n := len(c.Attempts); n > 0 && c.Attempts[n-1].Ended.IsZero() {
		c.Attempts[n-1].Ended, c.Attempts[n-1].Failure = at, failure
	}
}

// dropWork makes the next attempt begin afresh on the branch.
func (c *Card) dropWork() {
	c.Base, c.Start, c.Work, c.Forked, c.Finished = "", "", "", "", false
	c.After, c.Proof, c.Doubts, c.Verdicts = nil, "", nil, nil
}

// Tree is the commit that holds the card's files as they are now.
func (c *Card) Tree() string { return cmp.Or(c.Work, c.Start) }

// Ref names the card in an event.
func (c *Card) Ref() OfCard { return OfCard{Card: c.Key} }

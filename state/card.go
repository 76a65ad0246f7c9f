package state

import (
	"cmp"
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
	Calls  []int   // the ids of the agent calls that were made for it

	Activity
	Assignment
	Commits
	BuildOutput
	Evidence
	Recovery
	Handover
	Landing
}

// Activity is what is being done about a card now.
type Activity struct {
	Step    Step      // empty if nothing is
	Since   time.Time // when that step began
	Waiting string    // what StepWait waits for
	Lane    string
}

// Assignment is what a card's builders are told, besides the task.
type Assignment struct {
	Criteria   []doc.Criterion
	Experience []string // the ids of the entries that it was given
	Drafted    time.Time
	Brief      string // the card as its last builder got it
	Notes      []Note // from people
}

// Commits locate a card's work in git until it lands.
type Commits struct {
	Base   string // the commit of the branch that the work is built on
	Start  string // where this card's own part begins: Base, or the work of a held card
	Work   string // a commit on Base that holds all that would land
	Forked string // its first Base: it was built without what landed after this
	Saved  string // the ref or commit of earlier work that is not in Work
}

// BuildOutput is what a card's last builder said and left.
type BuildOutput struct {
	Result         string   // its final message
	Suspect        string   // a sentence in that message which may contradict its claim of success
	Finished       bool     // a builder has completed the task itself, not only a fix
	Ignored        []string // the files that it left and git ignores
	BuilderSubject string   // for the commit of a card that NeedsSubject
	Applied        []card.Applied
	Diff           Diff
}

// Evidence is what shows whether a card's work is done.
type Evidence struct {
	Before, After *CheckResult // its check without the work, and with it
	Proof         Proof
	Doubts        []string       // why the check alone was not enough
	Verdicts      []doc.Judgment // on the criteria, by the evaluator or a review
	Superseded    string         // why a reviewer found its check outdated by later work
}

// Recovery is a card's attempts, and what was done about those that failed.
type Recovery struct {
	Attempts      []Attempt
	Failure       *Failure // the latest
	Retries       int      // used since a person last granted more
	FixesUsed     int      // likewise
	Fixes         []*Fix
	Subs          []string // the cards that it was split into
	Conflicts     []string // the files in which it conflicted with another card's work
	Prerequisites []string // tasks that it was found to need, beyond its Depends
	Tentative     []string // those of them that it only may need
	Blocker       string   // why it is blocked, and what a person can do
}

// Handover is the record of a task that no builder does: a person's, or a delivery task.
type Handover struct {
	HandedOver bool   // a person has been asked to do it
	DoneBy     string // the person who says that they did it
	Delivered  string // what on the pull request showed that a delivery task is done
}

// Landing is where and when a card's work reached the branch.
type Landing struct {
	Commit, Parent string // Commit is empty if nothing changed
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

// Note is a person's message to a builder.
type Note struct {
	Text string `json:"text"`
	By   string `json:"by,omitzero"`
}

// Learning is something that a builder found out, for the builders after it.
type Learning struct {
	Card string
	Text string
}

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

// dropWork makes the next attempt start from the branch's tip, without the earlier work.
func (c *Card) dropWork() {
	c.Base, c.Start, c.Work, c.Forked, c.Finished = "", "", "", "", false
	c.After, c.Proof, c.Doubts, c.Verdicts = nil, "", nil, nil
}

// Tree is the commit that holds the card's files as they are now.
func (c *Card) Tree() string { return cmp.Or(c.Work, c.Start) }

// Ref names the card in an event.
func (c *Card) Ref() OfCard { return OfCard{Card: c.Key} }

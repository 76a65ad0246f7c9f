package state

import (
	"cmp"
	"slices"
	"time"
)

// Delivery tracks what has reached the branch and the remote.
type Delivery struct {
	Tip             string // the branch's end when we last landed anything
	Unpushed        int    // our commits since the last push
	Pushed          string // the commit that the remote was last given
	ApprovalPending bool   // an approved document waits for its commit
	ChangesPending  bool   // a tick or an experience entry waits for its commit
}

// Tip is where the run last left the branch.
func (s *State) Tip() string { return cmp.Or(s.Delivery.Tip, s.Spec.Base) }

func (d *Delivery) committed(commit string) {
	if commit != "" {
		d.Tip = commit
		d.Unpushed++
	}
}

// SpecCommitted says that the branch holds the approved documents, the ticks
// and the experience. Commit is empty if that took no commit.
type SpecCommitted struct {
	Commit  string `json:"commit,omitzero"`
	Subject string `json:"subject,omitzero"`
	More    bool   `json:"more,omitzero"` // more changed while it was being made
}

func (e *SpecCommitted) apply(s *State, _ time.Time) error {
	s.Delivery.committed(e.Commit)
	if !e.More {
		s.Delivery.ApprovalPending, s.Delivery.ChangesPending = false, false
	}
	return nil
}

// Pushed records a push, or with Error set, one that failed.
type Pushed struct {
	Commit  string `json:"commit"`
	Commits int    `json:"commits"`
	Error   string `json:"error,omitzero"`
}

func (e *Pushed) apply(s *State, _ time.Time) error {
	// A failed push resets the count too, so that it is not retried in a loop.
	s.Delivery.Unpushed -= e.Commits
	if e.Error == "" {
		s.Delivery.Pushed = e.Commit
	}
	return nil
}

// BranchMoved says that someone else has added commits to the branch. Changed is
// true if they change more than the spec's own files, so that the final proof is out of date.
type BranchMoved struct {
	Tip     string `json:"tip"`
	Changed bool   `json:"changed,omitzero"`
}

func (e *BranchMoved) apply(s *State, _ time.Time) error {
	s.Delivery.Tip = e.Tip
	s.ProofOutdated = s.ProofOutdated || e.Changed && s.HasLanded()
	return nil
}

// HasLanded reports whether the run has proven any task that is still on the branch.
func (s *State) HasLanded() bool {
	return slices.ContainsFunc(s.Cards, func(c *Card) bool { return c.Status == Done && c.Proof != "" })
}

// BranchRewritten says that a person has reset, rebased or squashed the branch.
type BranchRewritten BranchMoved

func (e *BranchRewritten) apply(s *State, at time.Time) error {
	s.Delivery.ApprovalPending = true
	return (*BranchMoved)(e).apply(s, at)
}

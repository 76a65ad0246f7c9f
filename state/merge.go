package state

import "time"

// MergeRequested asks for a commit of the remote to be merged into the spec's branch.
type MergeRequested struct {
	Commit string `json:"commit"`
	Branch string `json:"branch"` // the remote's branch that it was the tip of
}

func (e *MergeRequested) apply(s *State, _ time.Time) error {
	s.Pull.Merge = e
	return nil
}

// Merged says that the branch now holds the requested commit. The BranchMoved before it has moved the tip.
type Merged struct {
	Branch    string   `json:"branch"`
	Commit    string   `json:"commit"`             // the new tip
	Conflicts []string `json:"conflicts,omitzero"` // the files in which a builder resolved them
}

func (e *Merged) apply(s *State, at time.Time) error {
	s.Pull.Merge, s.Pull.Changed = nil, at
	return nil
}

// DeliveryDone ticks a delivery task, because the pull request shows that it is done.
type DeliveryDone struct {
	OfCard
	Why string `json:"why"`
}

func (e *DeliveryDone) apply(s *State, _ time.Time) error {
	return e.change(s, func(c *Card) { c.Status, c.Delivered, s.Delivery.ChangesPending = Done, e.Why, true })
}

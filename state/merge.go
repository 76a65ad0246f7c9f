package state

import "time"

// MergeRequested asks for a commit of the remote to be merged into the spec's branch.
type MergeRequested struct {
	Commit string `json:"commit"`
	Branch string `json:"branch"` // the remote's branch that it was the tip of
}

// MergeRecord is what was done about the latest MergeRequested.
type MergeRecord struct {
	MergeRequested
	Started time.Time
	Calls   []int   // of the builders that resolved its conflicts, and of their evaluators
	Result  *Merged // nil while it is under way, or if it was given up
}

// CallLabel is the label of the agent calls that resolve this merge's conflicts.
func (e MergeRequested) CallLabel() string { return "merge " + e.Branch }

func (e *MergeRequested) apply(s *State, at time.Time) error {
	s.Pull.Merge, s.Pull.LastMerge = e, &MergeRecord{MergeRequested: *e, Started: at}
	return nil
}

// Merged says that the branch now holds the requested commit. The BranchMoved before it has moved the tip.
type Merged struct {
	Branch    string   `json:"branch"`
	Commit    string   `json:"commit"`             // the new tip
	Conflicts []string `json:"conflicts,omitzero"` // the files in which a builder resolved them
}

func (e *Merged) apply(s *State, at time.Time) error {
	if s.Pull.Merge != nil {
		s.Pull.LastMerge.Result = e
	}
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

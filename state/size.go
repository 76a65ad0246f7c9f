package state

import (
	"errors"
	"slices"
	"time"
)

// Small reports whether the spec is a small job, whose one document is its plan.
// The answer can change until the plan is approved, so ask the state each time.
func (s *State) Small() bool { return s.Size != nil && s.Size.Small }

// Estimate is how large the work looks to an agent that has read the repository.
type Estimate struct {
	Small bool   `json:"small"`
	Why   string `json:"why,omitzero"`
}

// SizeChosen makes the spec a small job, or a full one with every gate in Spec.Gates.
// A spec is full until its size is chosen.
type SizeChosen struct {
	Small bool   `json:"small"`
	By    string `json:"by,omitzero"` // who made a small job full at its gate
}

func (e *SizeChosen) apply(s *State, _ time.Time) error {
	tasks := s.Document(PhaseTasks)
	switch {
	case tasks == nil:
		return errors.New("the spec has no plan")
	case e.Small && slices.ContainsFunc(s.Documents, func(d *Document) bool { return d.Latest() != nil }):
		return errors.New("a job with a document cannot become small")
	case e.Small:
		s.Documents = []*Document{tasks}
	case s.Small():
		s.Documents = nil
		for _, gate := range s.Spec.Gates {
			if gate.Phase != PhaseTasks {
				s.Documents = append(s.Documents, &Document{Gate: gate, Status: DocumentPending})
			}
		}
		// The plan depends on none of the new documents. Empty hashes match no
		// approval, so it is stale until it has been written from them.
		if tasks.Latest() != nil {
			tasks.Status, tasks.Asking, tasks.Basis = DocumentDrafted, false, make([]string, len(s.Documents))
		}
		s.Documents = append(s.Documents, tasks)
	}
	s.Size = e
	return nil
}

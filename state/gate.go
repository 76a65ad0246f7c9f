package state

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

// OfDocument names the document that an event is about.
type OfDocument struct {
	Document Phase `json:"document"`
}

func (e OfDocument) change(s *State, change func(*Document)) error {
	d := s.Document(e.Document)
	if d == nil {
		return fmt.Errorf("no %s document", e.Document)
	}
	change(d)
	return nil
}

// RevisionCause says why a document goes back to its writer.
type RevisionCause string

// The causes of a revision.
const (
	ForComments RevisionCause = "comments"
	ForLint     RevisionCause = "lint"
	ForStale    RevisionCause = "stale" // an earlier document changed
	ForRetry    RevisionCause = "retry" // the writer gave nothing last time
)

// RevisionRequested sends a document back to its writer.
type RevisionRequested struct {
	OfDocument
	Cause RevisionCause `json:"cause"`
	By    string        `json:"by,omitzero"`
}

func (e *RevisionRequested) apply(s *State, _ time.Time) error {
	return e.change(s, func(d *Document) { d.Status, d.Request, d.Asking = DocumentRevising, e, false })
}

// DocumentWritten adds a revision, which voids any approval.
type DocumentWritten struct {
	OfDocument
	Revision
	Basis    []string  `json:"basis,omitzero"`
	Problems []Problem `json:"problems,omitzero"`
	Fates    []Fate    `json:"fates,omitzero"`
}

func (e *DocumentWritten) apply(s *State, at time.Time) error {
	if len(e.Basis) >= len(s.Documents) {
		return errors.New("its basis lists more documents than there are")
	}
	return e.change(s, func(d *Document) {
		revision := e.Revision
		revision.At = at
		d.Revisions = append(d.Revisions, &revision)
		d.Problems, d.Basis, d.Asking, d.Failure, d.Ahead = e.Problems, e.Basis, false, "", nil
		// A revision that is under way begins again, from the person's text.
		if !e.ByHand || d.Status != DocumentRevising {
			d.Status = DocumentDrafted
		}
		for _, fate := range e.Fates {
			if c := find(d.Comments, func(c *Comment) bool { return c.ID == fate.Comment }); c != nil {
				c.Fate, c.FateIn = &fate, len(d.Revisions)
			}
		}
	})
}

// WriterFailed says that every try at a document gave nothing. A document
// that has a text returns to its gate.
type WriterFailed struct {
	OfDocument
	Why string `json:"why"`
}

func (e *WriterFailed) apply(s *State, _ time.Time) error {
	return e.change(s, func(d *Document) {
		d.Status, d.Failure = DocumentFailed, e.Why
		if d.Latest() != nil && !s.Stale(d) {
			d.Status = DocumentDrafted
		}
	})
}

// GateOpened says that a document is ready for a person's approval.
type GateOpened struct {
	OfDocument
	Briefing *Briefing `json:"briefing,omitzero"`
}

func (e *GateOpened) apply(s *State, _ time.Time) error {
	return e.change(s, func(d *Document) {
		d.Status = DocumentOpen
		if e.Briefing != nil {
			briefing := *e.Briefing
			briefing.Digest, briefing.Tried = briefing.digest(), map[string]*CommandTried{}
			if d.Briefing != nil && d.Briefing.Equal(briefing.Commands) {
				// The trial is of the project's commands alone, so it holds for as long as they do.
				maps.Copy(briefing.Tried, d.Briefing.Tried)
				maps.DeleteFunc(briefing.Tried, func(_ string, tried *CommandTried) bool { return tried.By != "" })
			}
			d.Briefing, d.Problems = &briefing, briefing.unresolved(d.Problems)
		}
	})
}

// Commented adds a comment. Its ID is the event's own number.
type Commented struct {
	OfDocument
	Comment
}

func (e *Commented) apply(s *State, _ time.Time) error {
	comment := e.Comment
	return e.change(s, func(d *Document) { d.Comments = append(d.Comments, &comment) })
}

// CommentWithdrawn takes a comment back.
type CommentWithdrawn struct {
	OfDocument
	Comment int    `json:"comment"`
	By      string `json:"by"`
}

func (e *CommentWithdrawn) apply(s *State, _ time.Time) error {
	return e.change(s, func(d *Document) {
		d.Comments = slices.DeleteFunc(d.Comments, func(c *Comment) bool { return c.ID == e.Comment })
	})
}

// DocumentSeen says that a person was shown a revision.
type DocumentSeen struct {
	OfDocument
	Revision int    `json:"revision"`
	By       string `json:"by"`
}

func (e *DocumentSeen) apply(s *State, _ time.Time) error {
	return e.change(s, func(d *Document) {
		if d.Seen == nil {
			d.Seen = map[string]int{}
		}
		d.Seen[e.By] = e.Revision
	})
}

// OpinionRequested asks an agent to review a document.
type OpinionRequested struct {
	OfDocument
	By string `json:"by,omitzero"`
}

func (e *OpinionRequested) apply(s *State, _ time.Time) error {
	return e.change(s, func(d *Document) { d.Asking = true })
}

// OpinionGiven is an agent's verdict on one text. Its findings are comments.
type OpinionGiven struct {
	OfDocument
	Hash     string  `json:"hash"`
	Revision int     `json:"revision"`
	Verdict  Verdict `json:"verdict"`
}

func (e *OpinionGiven) apply(s *State, _ time.Time) error {
	return e.change(s, func(d *Document) { d.Asking, d.Opinions = false, append(d.Opinions, e) })
}

// CommandTried is a run of one of the tasks gate's commands that a person
// asked for, or with no By, that is part of flowgate's own trial. Result is nil while it runs.
type CommandTried struct {
	Command string       `json:"command"`
	By      string       `json:"by,omitzero"`
	Result  *CheckResult `json:"result,omitzero"`

	Commit    string `json:"commit,omitzero"`    // that a trial ran on
	Abandoned bool   `json:"abandoned,omitzero"` // the trial ended before it had a result
}

func (e *CommandTried) apply(s *State, _ time.Time) error {
	return OfDocument{PhaseTasks}.change(s, func(d *Document) {
		if d.Briefing != nil {
			if d.Briefing.Tried[e.Command] = e; e.Abandoned {
				delete(d.Briefing.Tried, e.Command)
			}
		}
	})
}

// Who approves a document when no person reads it.
const (
	ByQuickMode = "quick mode"
	ByAdoption  = "adoption"
)

// DocumentApproved approves the text with Hash, and no other.
type DocumentApproved struct {
	OfDocument
	Hash string `json:"hash"`
	By   string `json:"by"`
}

func (e *DocumentApproved) apply(s *State, at time.Time) error {
	d := s.Document(e.Document)
	if d == nil || d.Latest() == nil || d.Latest().Hash != e.Hash {
		return errors.New("that is not the document's present text")
	}
	d.Status, d.Approval, d.Asking = DocumentIsApproved, &Approval{e.Hash, e.By, at}, false
	s.Delivery.ApprovalPending = true
	return nil
}

// GateReopened goes back to an approved document, which makes the later ones stale.
type GateReopened struct {
	OfDocument
	By string `json:"by,omitzero"`
}

func (e *GateReopened) apply(s *State, _ time.Time) error {
	s.Waiver = nil
	s.Questions = slices.DeleteFunc(s.Questions, func(q *Question) bool { return q.Reply == nil && q.Kind == QuestionWriter })
	return e.change(s, func(d *Document) { d.Status = DocumentDrafted })
}

// GatesWaived approves every gate before the tasks gate in advance.
type GatesWaived struct {
	By string `json:"by"`
}

func (e *GatesWaived) apply(s *State, _ time.Time) error {
	s.Waiver = e
	return nil
}

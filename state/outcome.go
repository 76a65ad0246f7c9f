package state

import (
	"fmt"
	"slices"

	"flowgate/spec/plan"
)

// Outcome is the result that a spec would have if its coordinator stopped now.
type Outcome string

// The outcomes.
const (
	Complete   Outcome = "complete"    // every task landed, and every review passed
	ReviewLeft Outcome = "review_open" // every task landed, but a review is open or unanswered, or the final proof is red
	Waiting    Outcome = "waiting"     // a person is needed
	Incomplete Outcome = "undone"      // work is left
)

// Progress counts the cards by their fate. Total leaves out Delivery.
type Progress struct {
	Total    int `json:"total"`
	Done     int `json:"done"`
	Running  int `json:"running"`
	Blocked  int `json:"blocked"`
	Skipped  int `json:"skipped"`
	Delivery int `json:"delivery"`
}

// Progress counts the cards.
func (s *State) Progress() Progress {
	var p Progress
	for _, card := range s.Cards {
		switch {
		case card.Status == Done && card.Delivered == "":
			p.Done++
		case card.Kind == plan.Delivery:
			p.Delivery++
		case card.Status == Skipped:
			p.Skipped++
		case card.Status == Blocked:
			p.Blocked++
		case card.Step != "":
			p.Running++
		}
	}
	p.Total = len(s.Cards) - p.Delivery
	return p
}

// NeedKind says what a person is needed for.
type NeedKind string

// The kinds of need.
const (
	NeedAnswer        NeedKind = "question"
	NeedApproval      NeedKind = "gate"
	NeedRetry         NeedKind = "writer"       // a writer gave nothing
	NeedUnblock       NeedKind = "blocked"      // a card is blocked
	NeedClearCheckout NeedKind = "landing"      // the person's own file is in a landing's way
	NeedPull          NeedKind = "pull_request" // following it has ended at something that only a person can settle
	NeedTask          NeedKind = "task"         // a task of the plan is the person's to do
	NeedResume        NeedKind = "paused"
)

// Need is one thing that waits for a person.
type Need struct {
	Kind NeedKind `json:"kind"`
	Card string   `json:"card,omitzero"`
	Text string   `json:"text"`
}

// Needs lists all that waits for a person, the most pressing first.
func (s *State) Needs() []Need {
	var needs []Need
	if s.Pause != nil {
		needs = append(needs, Need{Kind: NeedResume, Text: s.Pause.Message})
	}
	if q := s.OpenQuestion(); q != nil {
		needs = append(needs, Need{Kind: NeedAnswer, Text: q.Text})
	}
	if d := s.OpenGate(); d != nil && (!s.Spec.Quick || !s.Busy) {
		needs = append(needs, Need{Kind: NeedApproval, Text: d.Path + " is at its gate"})
	}
	if d := s.Current(); d != nil && d.Status == DocumentFailed {
		needs = append(needs, Need{Kind: NeedRetry, Text: fmt.Sprintf("%s was not written: %s", d.Path, d.Failure)})
	}
	for _, card := range s.Cards {
		switch {
		case card.Status == Blocked:
			needs = append(needs, Need{NeedUnblock, card.Key, fmt.Sprintf("task %s is blocked: %s", card.Key, card.Blocker)})
		case card.WaitsForPerson():
			needs = append(needs, Need{NeedTask, card.Key, fmt.Sprintf("task %s is for you to do: %s", card.Key, card.Title)})
		case card.Status == Evaluated && card.Waiting != "":
			needs = append(needs, Need{NeedClearCheckout, card.Key, fmt.Sprintf("task %s cannot land: %s", card.Key, card.Waiting)})
		}
	}
	return slices.Concat(needs, s.changeNeeds(), s.Pull.needs())
}

// Outcome judges the spec as it stands.
func (s *State) Outcome() Outcome {
	switch {
	case s.Pause != nil && s.Pause.Reason == PausedFault:
		return Incomplete
	case s.Finished() && !s.Pull.Unfinished():
		if len(s.NotPassed()) > 0 {
			return ReviewLeft
		}
		return Complete
	case s.Pause != nil && s.Pause.Reason == PausedCancelled:
		return Incomplete
	case len(s.Needs()) > 0:
		return Waiting
	}
	return Incomplete
}

// Finished reports whether every gate was passed, every task has landed, and every review and the final proof are over.
func (s *State) Finished() bool {
	if !s.Interview.Over || s.Current() != nil || s.Changes.Pending() {
		return false
	}
	tasks, p := s.Document(PhaseTasks), s.Progress()
	return tasks == nil || s.Accepted == tasks.Approval.Hash && p.Done == p.Total && len(s.Unreviewed) == 0 && !s.Proving() &&
		!slices.ContainsFunc(s.Reviews, func(r *Review) bool { return !r.Over() })
}

// NotPassed names each review that ended without a pass, quick mode's review
// of a document included, and a final proof that ended red.
func (s *State) NotPassed() []string {
	var left []string
	say := func(what string, silent bool) {
		if silent {
			left = append(left, what+" is unreviewed: the reviewer gave no verdict")
		} else {
			left = append(left, what+" has open findings")
		}
	}
	for _, d := range s.Documents {
		if d.ApprovedWithoutPass() {
			say(d.Path, d.Opinions[len(d.Opinions)-1].Verdict == Silent)
		}
	}
	for _, r := range s.Reviews {
		if r.Over() && r.Status != ReviewPassed {
			say(fmt.Sprintf("review %d (%s)", r.ID, r.Title), r.Status == ReviewUnanswered)
		}
	}
	if s.FinalProof.Red() {
		left = append(left, "the final proof is red")
	}
	return left
}

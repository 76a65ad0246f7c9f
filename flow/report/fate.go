package report

import (
	"fmt"

	"flowgate/spec/card/excerpt"
	"flowgate/spec/plan"
	"flowgate/state"
)

// Fate is what became of a task, in the words that every front end uses.
type Fate string

// The fates. Only the first two depend on a proof.
const (
	Checked     Fate = "checked"
	Evaluated   Fate = "evaluated"
	Ticked      Fate = "ticked before, not checked"
	ByPerson    Fate = "done by a person, not checked"
	Skipped     Fate = "skipped"
	Blocked     Fate = "blocked"
	Delivered   Fate = "delivered"
	ForDelivery Fate = "left for delivery"
	NotDone     Fate = "not done"
)

// FateOf says what became of a card.
func FateOf(c *state.Card) Fate {
	switch {
	case c.Status == state.Done && c.Proof == state.ProofChecked:
		return Checked
	case c.Status == state.Done && c.Proof == state.ProofEvaluated:
		return Evaluated
	case c.Status == state.Done && c.Delivered != "":
		return Delivered
	case c.Status == state.Done && c.DoneBy != "":
		return ByPerson
	case c.Status == state.Done:
		return Ticked
	case c.Kind == plan.Delivery:
		return ForDelivery
	case c.Status == state.Skipped:
		return Skipped
	case c.Status == state.Blocked:
		return Blocked
	}
	return NotDone
}

// Proven reports whether flowgate itself saw the task proven and landed.
func (f Fate) Proven() bool { return f == Checked || f == Evaluated }

// Finding is a review's finding and what became of it. It leaves out the
// detail, which may quote a command's output.
type Finding struct {
	Round int      `json:"round"`
	Title string   `json:"title"`
	Files []string `json:"files,omitzero"`
	Fate  string   `json:"fate"`
	Open  bool     `json:"open"`
}

// Findings lists the findings of all a review's rounds, in order. A finding is
// open until a later round gives a verdict: a round with no verdict closes nothing.
func Findings(s *state.State, r *state.Review) []Finding {
	judged := 0
	for i, round := range r.Rounds {
		if round.Verdict == state.Pass || round.Verdict == state.Fail {
			judged = i
		}
	}
	var all []Finding
	for i, round := range r.Rounds {
		for _, f := range round.Findings {
			open := !f.Spec && i >= judged && r.Status != state.ReviewPassed
			all = append(all, Finding{i + 1, f.Title, f.Files, findingFate(s, f, open), open})
		}
	}
	return all
}

func findingFate(s *state.State, f state.Finding, open bool) string {
	fix, change := s.Card(f.Fix), s.ChangeFor(f)
	if fix == nil && change.Status == state.ChangeLanded {
		fix = s.Card(change.Tasks[0])
	}
	declined := "the planner declined to change it: " + excerpt.Headline(change.Reply)
	switch {
	case fix == nil && change.Status == state.ChangeDeclined && open:
		return "open; " + declined
	case fix == nil && change.Status == state.ChangeDeclined:
		return declined
	case f.Spec && fix == nil:
		return "a suggestion for the spec"
	case fix == nil && open:
		return "open, with no fix task"
	case fix == nil:
		return "no fix task was made"
	case fix.Status != state.Done:
		return fmt.Sprintf("its fix, task %s, is %s", fix.Key, FateOf(fix))
	case open:
		return fmt.Sprintf("task %s landed for it, not yet reviewed", fix.Key)
	}
	return fmt.Sprintf("task %s landed for it", fix.Key)
}

// ReviewStatus says how far a review has come.
func ReviewStatus(r *state.Review) string {
	switch n := len(r.Rounds); {
	case r.Status == state.ReviewPassed && r.PassedIn != 0:
		return fmt.Sprintf("passed in review %d", r.PassedIn)
	case r.Status == state.ReviewPassed && n == 1:
		return "passed"
	case r.Status == state.ReviewPassed:
		return fmt.Sprintf("passed in round %d", n)
	case r.Status == state.ReviewOpen:
		return "findings open"
	case r.Status == state.ReviewUnanswered:
		return "unreviewed"
	case r.Status == state.ReviewFixing:
		return fmt.Sprintf("fixing round %d", n)
	default:
		return fmt.Sprintf("in round %d", n)
	}
}

// Short abbreviates a commit's hash.
func Short(commit string) string { return commit[:min(len(commit), 7)] }

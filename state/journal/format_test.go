package journal_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"flowgate/state"
)

// Users have journals like testdata/v1.jsonl. Never record it again: if it
// stops folding to this, the format has changed, and needs a new version.
func TestAJournalOfVersion1StillFoldsToItsRun(t *testing.T) {
	stored, err := os.ReadFile("testdata/v1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	dir, _ := locked(t, string(stored))
	s, err := dir.Load()
	if err != nil {
		t.Fatal(err)
	}

	var got strings.Builder
	fmt.Fprintf(&got, "%s on %s is %s after %d of %d calls\n", s.Spec.Goal, s.Spec.Branch, s.Outcome(), s.Spent.Calls, s.Budget.Calls)
	fmt.Fprintf(&got, "%s, %d questions, first answer: %s\n", s.Interview.Intent, len(s.Questions), s.Questions[0].Reply.Text)
	for _, d := range s.Documents {
		fmt.Fprintf(&got, "%s: %d revisions, %d comments, %s by %s\n", d.Phase, len(d.Revisions), len(d.Comments), d.Status, d.Approval.By)
	}
	for _, c := range s.Cards {
		fmt.Fprintf(&got, "%s: %s, %s, %d fixes, split into %v, commit: %t\n", c.Key, c.Status, c.Proof, len(c.Fixes), c.Subs, c.Commit != "")
	}
	review := s.Review(1)
	finding := review.Rounds[0].Findings[0]
	fmt.Fprintf(&got, "%s %s in round %d; %s fixed: %s\n", review.Title, review.Status, len(review.Rounds), finding.Fix, finding.Title)
	fmt.Fprintf(&got, "%s: %s; learnt: %s\n", s.Card("1.1").Fix(state.FixDone).Failure.Cause, s.Learnings[0].Text, s.Experience.Captured[0].Title)

	const want = `Add a greeting on feat/greet is complete after 22 of 100 calls
GREENFIELD, 7 questions, first answer: Visitors should feel welcome
research: 1 revisions, 0 comments, approved by ada
requirements: 1 revisions, 0 comments, approved by ada
design: 2 revisions, 1 comments, approved by ada
tasks: 1 revisions, 0 comments, approved by ada
1.1: DONE, checked, 1 fixes, split into [], commit: true
1.1.2: DONE, evaluated, 0 fixes, split into [], commit: true
1.2: DONE, checked, 0 fixes, split into [1.2.1 1.2.2], commit: true
1.2.1: DONE, evaluated, 0 fixes, split into [], commit: true
1.2.2: DONE, evaluated, 0 fixes, split into [], commit: true
sign-off passed in round 2; 1.1.2 fixed: The greeting has no test
red check: the check wants the file; learnt: Read the check first
`
	if got.String() != want {
		t.Errorf("it folds to:\n%s", &got)
	}
}

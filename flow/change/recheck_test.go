package change_test

import (
	"testing"

	"flowgate/flow/change"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/flow/ledger"
	"flowgate/flow/report"
	"flowgate/state"
)

func leaveOpen(t *testing.T, p *flowtest.Project, findings ...state.Finding) {
	t.Helper()
	record(t, p, func(tx *ledger.Tx) error {
		tx.Record(&state.RoundStarted{Review: 1, To: tx.Tip()}, &state.RoundEnded{Review: 1, Verdict: state.Fail, Status: state.ReviewOpen, Findings: findings})
		return nil
	})
}

func acceptFirst(t *testing.T, p *flowtest.Project) *state.State {
	t.Helper()
	send(t, p, control.Command{Verb: control.AcceptSuggestion, Text: change.Suggestions(p.State())[0].Name})
	return p.Run(p.Name)
}

func TestAnOpenReviewPassesWithTheSignOffOnceEveryFindingIsChanged(t *testing.T) {
	p := finished(t)
	leaveOpen(t, p, state.Finding{Title: "The footer is missing"}, state.Finding{Title: "The year is missing"}, state.Finding{Title: "Say why", Spec: true})

	flowtest.EndsAs(t, state.ReviewLeft, acceptFirst(t, p))
	p.Share("blocks.md", flowtest.Task("99.1", "Add the year", "Files: footer.txt", "Depends: none", "Verify: `test $(wc -l <footer.txt) = 2`"))
	s := flowtest.EndsAs(t, state.Complete, acceptFirst(t, p))

	reviews := p.Prompts("reviewer", "")
	flowtest.Equal(t, "reviews", len(reviews), 3)
	flowtest.Mentions(t, reviews[2], "The footer is missing", "The year is missing", "task 1.2 has landed for it", "1.1.txt", "+1.2", "+1.3")
	flowtest.Equal(t, "standing", report.ReviewStatus(s.Review(1)), "passed in review 3")
}

func TestAnOpenReviewStaysOpenIfTheSignOffGivesNoPass(t *testing.T) {
	p := flowtest.New(t, planner+`reviewer() { [ -f footer.txt ] || echo REVIEW_PASS; }`, "PLAN.md", flowtest.Task("1.1", "Depends: none"))
	flowtest.EndsAs(t, state.Complete, p.Run("PLAN.md"))
	p.Share("blocks.md", footer)
	leaveOpen(t, p, state.Finding{Title: "The footer is missing"})

	s := flowtest.EndsAs(t, state.ReviewLeft, acceptFirst(t, p))

	flowtest.Equal(t, "status", s.Review(1).Status, state.ReviewOpen)
}

func TestAnAcceptedFindingWhoseChangeAltersNoFileIsCheckedAgainOnce(t *testing.T) {
	const repeats = `[ ! -f "$SCRATCH/blocks.md" ] && echo REVIEW_PASS || printf 'SPEC FINDING: The footer is missing\nREVIEW_FAIL\n'`
	for reviewer, want := range map[string]state.Outcome{"echo REVIEW_PASS": state.Complete, repeats: state.ReviewLeft} {
		p := flowtest.New(t, planner+"builder() { echo 1.1 >1.1.txt; echo TASK_COMPLETE; }\nreviewer() { "+reviewer+"; }", "PLAN.md", flowtest.Task("1.1", "Depends: none"))
		flowtest.EndsAs(t, state.Complete, p.Run("PLAN.md"))
		p.Share("blocks.md", flowtest.Task("99.1", "Files: 1.1.txt", "Depends: none", "Verify: `test -f 1.1.txt`"))
		leaveOpen(t, p, state.Finding{Title: "The footer is missing"})

		s := flowtest.EndsAs(t, want, acceptFirst(t, p))

		flowtest.Equal(t, "reviews", len(s.Reviews), 2)
	}
}

func TestAFindingThatThePlannerDeclinesStaysOpenUntilAReviewerAgrees(t *testing.T) {
	p := finished(t)
	leaveOpen(t, p, state.Finding{Title: "The lock is missing"}, state.Finding{Title: "The footer is missing"})
	p.Script(`planner() { echo 'REQUEST 1: declined - Get takes the lock already.'; }`)

	s := flowtest.EndsAs(t, state.ReviewLeft, acceptFirst(t, p))

	flowtest.Equal(t, "its fate", report.Findings(s, s.Review(1))[0].Fate, "open; the planner declined to change it: Get takes the lock already.")
	flowtest.Equal(t, "findings that can be accepted", len(change.Suggestions(s)), 2)

	p.Script(planner)
	send(t, p, control.Command{Verb: control.AcceptSuggestion, Text: change.Suggestions(s)[1].Name})
	s = flowtest.EndsAs(t, state.Complete, p.Run(p.Name))

	flowtest.Mentions(t, p.Prompts("reviewer", "")[1], "the planner made no task, and said: Get takes the lock already.")
	flowtest.Equal(t, "findings that are left", len(change.Suggestions(s)), 0)
}

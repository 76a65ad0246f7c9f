package review_test

import (
	"testing"

	"flowgate/flow/flowtest"
	"flowgate/state"
)

func TestAFindingOnTwoTasksIsCheckedAgainstBoth(t *testing.T) {
	p := flowtest.New(t, `
reviewer() { if [ $N = 1 ]; then printf 'CODE FINDING: They disagree\nTask: 1.1 and 1.2\nREVIEW_FAIL\n'; else echo REVIEW_PASS; fi; }
builder() { case $FLOWGATE_TASK in 1.1.1) rm 1.2.txt ;; 1.1.1.1) touch 1.2.txt ;; esac; build; }`,
		"plan.md", flowtest.Task("1.1", "Verify: `cd lib && test -f ../1.1.txt # from below`")+flowtest.Task("1.2"), "lib/keep", "")

	s := flowtest.EndsAs(t, state.Complete, p.Run("plan.md"))

	flowtest.Equal(t, "the fix's first attempt", s.Card("1.1.1").Attempts[0].Failure.Summary, "the check exits with status 1")
	flowtest.Mentions(t, p.Prompts("builder", "1.1.1")[0], "files: 1.1.txt", "files: 1.2.txt")
}

func TestOnlyTheBuilderOfATaskThatTheRunAddedNamesItsCommit(t *testing.T) {
	for said, want := range map[string]string{"fix: close the file": "fix: close the file", "fixup! Start": `fix: resolve "The file leaks"`} {
		t.Run(said, func(t *testing.T) {
			p := flowtest.New(t, `
reviewer() { if [ $N = 1 ]; then printf 'CODE FINDING: The file leaks\nTask: 1.1\nREVIEW_FAIL\n'; else echo REVIEW_PASS; fi; }
builder() { echo 'SUBJECT: `+said+`'; build; }`, "plan.md", flowtest.Task("1.1"))

			flowtest.EndsAs(t, state.Complete, p.Run("plan.md"))

			flowtest.Equal(t, "the commits", p.Git("log", "--reverse", "--format=%s", "--", "*.txt"), "feat: task 1.1\n"+want)
			flowtest.Mentions(t, p.Prompts("builder", "1.1.1")[0], "SUBJECT:")
		})
	}
}

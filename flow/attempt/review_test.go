package attempt_test

import (
	"fmt"
	"testing"

	"flowgate/flow/flowtest"
	"flowgate/flow/report"
	"flowgate/state"
)

func TestReviewsComeAtEveryFifthTaskAPhasesEndAndTheLast(t *testing.T) {
	plan := "## Phase 1: Build\n\n"
	for i := range 6 {
		plan += task(fmt.Sprint("1.", i+1))
	}
	// The first review and the sixth builder wait for each other, so they must run together.
	p := newScene(t, `builder() { [ "$FLOWGATE_TASK" != 1.6 ] || await sixth; build; }
		reviewer() { [ $N != 1 ] || signal sixth; echo 'AC-1.1: PASS - it greets'; echo REVIEW_PASS; }`,
		plan+"## Phase 2: Polish\n\n"+task("2.1"), "requirements.md", "# Requirements\n\n- AC-1.1: the greeting is warm\n")
	p.Options.Flags.MaxParallel = 1
	p.fifos("sixth")

	s := p.run(state.Complete)

	flowtest.Equal(t, "the reviews", reviewSchedule(s), "[1.1 1.2 1.3 1.4 1.5] false\n[1.6] false\n[2.1] true\n")
	mentions(t, p.prompt("reviewer", "", 2), "+1.6")
	omits(t, p.prompt("reviewer", "", 2), "+1.5")
	mentions(t, p.prompt("reviewer", "", 3), "AC-1.1", "the greeting is warm")
}

func TestTheSignOffRunsBesideAClosingCheckpointAndAgainAfterItsFix(t *testing.T) {
	// The checkpoint's fix waits for the first sign-off, so that cannot have waited for the checkpoint.
	p := newScene(t, `builder() { if [ "$FLOWGATE_TASK" = 1.1 ]; then build; else await reviewed; echo fixed >late.txt; echo TASK_COMPLETE; fi; }
		reviewer() { [ $N != 1 ] || signal reviewed; echo REVIEW_PASS; }`,
		task("1.1")+"- [ ] 1.2 [VERIFY] Check it all\n  - **Verify**: `test -f late.txt`\n")
	p.fifos("reviewed")

	s := p.run(state.Complete)

	flowtest.Equal(t, "the reviews", reviewSchedule(s), "[1.1] true\n[1.2] true\n")
	mentions(t, p.prompt("reviewer", "", 2), "+fixed")
}

func TestCodeFindingsBecomeFixTasksAndSpecFindingsSuggestions(t *testing.T) {
	p := newScene(t, `reviewer() {
		[ $N = 1 ] || { echo REVIEW_PASS; return; }
		printf 'CODE FINDING: The name is missing\nTask: 1.1\nFiles: 1.1.txt\nAdd it.\n\nSPEC FINDING: Nothing says which language\n\nREVIEW_FAIL\n'
	}`, "## Phase 1: Build\n\n"+task("1.1")+task("1.2"))

	s := p.run(state.Complete)

	flowtest.Equal(t, "the calls", calls(s, "builder", "reviewer"), "1.1 1.2 reviewer 1.1.1 reviewer")
	flowtest.Equal(t, "the plan", p.boxes(), "x1.1 x1.1.1 x1.2")
	mentions(t, p.prompt("builder", "1.1.1", 1), "The name is missing", "Add it.")
	mentions(t, p.prompt("reviewer", "", 2), "The name is missing", "+1.1.1")
	mentions(t, p.Read(s.Spec.Dir+"/.progress.md"), "## Review Suggestions", "Nothing says which language")
}

func TestOnlyAQualityCommandThatWasGreenCountsAgainstTheRun(t *testing.T) {
	p := newScene(t, `builder() { if [ "$FLOWGATE_TASK" = 1.1 ]; then touch litter; build; else rm litter; idle; fi; }`,
		task("1.1"), settings(`quality = ["test ! -e litter", "test -e never"]`)...)

	s := p.run(state.Complete)

	flowtest.Equal(t, "the fix's check", s.Card("1.1.1").Check.Command, "test ! -e litter")
	mentions(t, report.Build(s).Markdown(), "test -e never", "has not been green")
	flowtest.Equal(t, "the calls", calls(s, "builder"), "1.1 1.1.1")
	flowtest.Equal(t, "the litter", p.Has("litter"), false)
}

func TestAReviewsFixesKeepTheirOrder(t *testing.T) {
	p := newScene(t, `finding() { printf 'CODE FINDING: %s\nTask: 1.1\nMend it.\n\n' "$@"; echo REVIEW_FAIL; }
		reviewer() { case $N in 1) finding First Second ;; 2) finding Third ;; *) echo REVIEW_PASS ;; esac; }`, task("1.1"))

	p.run(state.Complete)

	flowtest.Equal(t, "the plan", p.boxes(), "x1.1 x1.1.1 x1.1.2 x1.1.3")
}

func TestTheSignOffWaitsForAnEarlierReviewsFixes(t *testing.T) {
	var plan string
	for i := range 6 {
		plan += task(fmt.Sprint("1.", i+1))
	}
	p := newScene(t, `reviewer() {
		[ $N = 1 ] || { echo REVIEW_PASS; return; }
		await last; printf 'CODE FINDING: The name is missing\nTask: 1.1\nAdd it.\n\nREVIEW_FAIL\n'
	}`, plan)
	p.fifos("last")
	session := p.begin()
	session.Until("the last task lands", func(s *state.State) bool { return s.Progress().Done == 6 })
	p.signal("last")

	s := p.end(session, state.Complete)

	signOff := s.Review(2)
	flowtest.Equal(t, "it is the sign-off", signOff.SignOff, true)
	flowtest.Equal(t, "the commit that it saw", signOff.Last().To, s.Card("1.1.1").Commit)
}

func TestAReviewSeesOnlyTheRunsOwnCommits(t *testing.T) {
	const mine = `echo mine >mine.txt && git add mine.txt && git commit -qm "Add my file"`
	for name, meanwhile := range map[string]string{
		"a person's commit": mine,
		"a rebase":          "git checkout -q main && " + mine + " && git rebase -q main feat/plan",
	} {
		t.Run(name, func(t *testing.T) {
			p := newScene(t, flowtest.Latching+`builder() { latch "$FLOWGATE_TASK"; build; }`, task("1.1")+task("1.2"))
			second := p.Latch("1.2")
			session := p.begin()
			second(func() { p.Sh(meanwhile) })

			p.end(session, state.Complete)

			mentions(t, p.prompt("reviewer", "", 1), "+1.1", "+1.2")
			omits(t, p.prompt("reviewer", "", 1), "mine.txt")
		})
	}
}

// reviewSchedule has a line for each review: its cards, and whether it is a sign-off.
func reviewSchedule(s *state.State) (schedule string) {
	for _, r := range s.Reviews {
		schedule += fmt.Sprintln(r.Cards, r.SignOff)
	}
	return schedule
}

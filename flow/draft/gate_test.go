package draft_test

import (
	"fmt"
	"strings"
	"testing"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/state"
)

// asker asks before it writes.
const asker = `product_manager() {
	if [ $N = 1 ]; then printf 'QUESTION: Formal?\nOption: Formal\nOption: Casual\nRecommended: Casual\n'
	else printf '# Requirements\n\n- FR-1: it greets\n' >"$FLOWGATE_OUTPUT"; fi
}
`

// appender adds a line at each call, to the text that it is given.
const appender = `
append() { latch $FLOWGATE_ROLE; printf '# Title\n\nline %s\n' $N >>"$FLOWGATE_OUTPUT"; }
product_manager() { append; printf 'COMMENT 1: CHANGED - added\nCOMMENT 2: KEPT - out of scope\n'; }
architect() { append; }
`

func TestAWriterAsksRatherThanGuesses(t *testing.T) {
	p := project(t, asker)
	run := skipTo(p, requirements)
	equal(t, "the question", question(run).Text, "Formal?")
	answer(run, "Like a pirate")
	run.Gate(requirements)
	mentions(t, last(p.Prompts("product-manager", "")), "Like a pirate")
}

func TestQuickModeAssumesAndReviewsThreeTimesAtMost(t *testing.T) {
	p := project(t, asker+`
architect() { echo "line $N" >>"$FLOWGATE_OUTPUT"; }
reviewer() { if [ -f specs/greet/design.md ] && [ ! -f specs/greet/tasks.md ]; then printf 'SPEC FINDING: Too vague\nREVIEW_FAIL\n'; else echo REVIEW_PASS; fi; }`)

	s := endsAs(t, state.ReviewLeft, quick(p, trivialGoal))

	mentions(t, p.Read("specs/greet/.progress.md"), "(assumed)", "Casual")
	count(t, "reviews", len(s.Document(design).Opinions), 3)
	equal(t, "design", p.Read("specs/greet/design.md"), "line 1\nline 2\nline 3\n")
	mentions(t, last(p.Prompts("architect", "")), "Too vague")
	equal(t, "left open", fmt.Sprint(s.NotPassed()), "[specs/greet/design.md has open findings]")
}

func TestRetryHasQuickModesUnreviewedDocumentsReviewed(t *testing.T) {
	p := project(t, `reviewer() { [ ! -f "$SCRATCH/awake" ] || echo REVIEW_PASS; }`)
	endsAs(t, state.ReviewLeft, quick(p, trivialGoal))
	p.Share("awake", "")

	run := p.Begin(flow.Mode{Linger: true})
	run.Do(control.Command{Verb: control.Retry})

	endsAs(t, state.Complete, run.End())
}

func TestLintGoesBackToTheWriterOnce(t *testing.T) {
	p := project(t, "")
	p.Share("tasks.md", task("1.1", "Depends: 9.9"))
	run := skipTo(p, tasks)
	run.Gate(tasks)

	count(t, "calls", len(p.Prompts("planner", "")), 2)
	mentions(t, last(p.Prompts("planner", "")), "9.9")
	run.Refuses(control.Command{Verb: control.Approve}, "tasks.md:")

	p.Share("tasks.md", task("1.1"))
	run.Do(control.Command{Verb: control.Revise})
	count(t, "errors after a revision", len(run.Gate(tasks).Errors()), 0)
}

func TestTwoViewersCommentAndAStaleApprovalIsRefused(t *testing.T) {
	p := project(t, appender)
	run := skipTo(p, requirements)
	read := run.Gate(requirements).Latest().Hash
	run.Do(control.Command{Verb: control.Comment, By: "ada", Text: "say more", Quote: "line 1"})
	run.Do(control.Command{Verb: control.Comment, By: "bo", Text: "add a logo"})
	revising := p.Latch("product-manager")
	run.Do(control.Command{Verb: control.Revise})
	revising(func() {
		run.Do(control.Command{Verb: control.Comment, By: "bo", Text: "and a mascot"})
		run.Refuses(control.Command{Verb: control.Approve, Hash: read}, "being revised")
	})
	d := run.Gate(requirements)

	run.Refuses(control.Command{Verb: control.Approve, Hash: read}, "has changed since you read it")
	var fates []string
	for _, c := range d.Comments {
		if fates = append(fates, c.By); c.Fate != nil {
			fates = append(fates, fmt.Sprint(c.Fate.Changed), c.Fate.Note)
		}
	}
	equal(t, "fates", strings.Join(fates, " "), "ada true added bo false out of scope bo")
	mentions(t, d.Latest().Text, "line 1", "line 2")
}

func TestAnAgentsReviewBecomesCommentsAndDecidesNothing(t *testing.T) {
	run := skipTo(project(t, `reviewer() { printf 'SPEC FINDING: No sources\nREVIEW_FAIL\n'; }`), research)
	d := run.Gate(research)
	run.Do(control.Command{Verb: control.Opinion})
	run.Until("the review ends", func(*state.State) bool { return len(d.Opinions) == 1 })

	equal(t, "the comment", d.OpenComments()[0].Text, "No sources")
	run.Do(control.Command{Verb: control.Withdraw, ID: d.Comments[0].ID})
	run.Refuses(control.Command{Verb: control.Revise}, "no open comment")
	run.Refuses(control.Command{Verb: control.Reopen, Document: research}, "not approved")
}

func TestWaivingStopsAtTheTasksGateAndGoingBackRedoesOnlyWhatChanged(t *testing.T) {
	p := project(t, appender)
	run := skipTo(p, research)
	run.Gate(research)
	run.Do(control.Command{Verb: control.Waive})
	run.Gate(tasks)
	run.Refuses(control.Command{Verb: control.Waive}, "never the tasks gate")

	run.Do(control.Command{Verb: control.Reopen, Document: requirements})
	flowtest.Equal(t, "the design is stale", run.State.Stale(run.State.Document(design)), true)
	run.Pass(requirements)
	run.Gate(tasks)
	count(t, "designs after no change", len(p.Prompts("architect", "")), 1)

	run.Do(control.Command{Verb: control.Reopen, Document: requirements})
	run.Gate(requirements)
	run.Do(control.Command{Verb: control.Revise, Text: "say more"})
	run.Pass(requirements, design)
	run.Gate(tasks)
	mentions(t, last(p.Prompts("architect", "")), "+line 2")
	count(t, "plans", len(p.Prompts("planner", "")), 2)
}

func TestAWriterThatGivesNothingWaitsForARetry(t *testing.T) {
	p := project(t, `architect() { echo Done; }`)

	s := endsAs(t, state.Waiting, quick(p, trivialGoal))
	mentions(t, needs(s), "design.md was not written")
	endsAs(t, state.Waiting, p.Run("greet"))
	count(t, "tries", len(p.Prompts("architect", "")), 1+3) // one ahead of its turn

	p.Script("")
	if err := p.Flow.Send(t.Context(), p.Name, control.Command{Verb: control.Retry}); err != nil {
		t.Fatal(err)
	}
	endsAs(t, state.Complete, p.Run("greet"))
}

func TestAPlannersTicksCountForNothing(t *testing.T) {
	p := project(t, "")
	p.Share("tasks.md", strings.Replace(task("1.1"), "[ ]", "[x]", 1))

	endsAs(t, state.Complete, quick(p, trivialGoal))

	equal(t, "the task's file", p.Read("1.1.txt"), "1.1\n")
}

func TestAHandEditVoidsAnApproval(t *testing.T) {
	p := project(t, `architect() { cat specs/greet/requirements.md >"$FLOWGATE_OUTPUT"; }`)
	run := skipTo(p, design)
	run.Gate(design)
	p.Sh("echo '- FR-2: it waves' >>specs/greet/requirements.md")

	run.Refuses(control.Command{Verb: control.Approve, Document: design}, "an earlier document")
	run.Pass(requirements)

	mentions(t, run.Gate(design).Latest().Text, "it waves")
	run.End()
	mentions(t, p.Git("show", "HEAD:specs/greet/requirements.md"), "it waves")
}

func TestARevisionThatWasCutShortStartsFromTheTextOnDisk(t *testing.T) {
	p := project(t, appender)
	run := skipTo(p, requirements)
	run.Gate(requirements)
	revising := p.Latch("product-manager")
	run.Do(control.Command{Verb: control.Revise, Text: "say more"})
	revising(func() {
		run.Stop()
		run.End()
	})
	p.Sh("echo by hand >>specs/greet/requirements.md")

	d := p.Begin(flow.Mode{Linger: true}).Gate(requirements)

	mentions(t, d.Latest().Text, "by hand", "line 3")
	count(t, "open comments", len(d.OpenComments()), 0)
}

func TestACriterionChangesHalfwayAndTicksAndHandEditsSurvive(t *testing.T) {
	p := project(t, `
builder() { build; latch $FLOWGATE_TASK; }
architect() { echo "line $N" >>"$FLOWGATE_OUTPUT"; }
planner() { sed 's/\[x\]/[ ]/' "$FLOWGATE_OUTPUT" >plan; cat plan "$SCRATCH/tasks.md" >"$FLOWGATE_OUTPUT"; }`)
	p.Share("tasks.md", task("1.1")+task("1.2")+task("1.3"))
	during := p.Latch("1.2")
	run := skipTo(p, state.PhaseRun)
	during(func() {
		p.Share("tasks.md", task("1.4"))
		p.Sh("cd specs/greet; echo '- AC-1.2: it waves' >>requirements.md; echo my design note >>design.md; printf 'my plan note\n\n' >>tasks.md")
		run.Gate(requirements)
	})
	run.Until("the running task lands", func(s *state.State) bool { return s.Card("1.2").Status == state.Done })
	count(t, "builds under the old text", len(p.Prompts("builder", "1.3")), 0)
	run.Pass(requirements, design, tasks)

	endsAs(t, state.Complete, run.End())

	mentions(t, p.Read("specs/greet/design.md"), "my design note\nline ") // a draft ahead may have had a call before the note was seen
	mentions(t, p.Read("specs/greet/tasks.md"), "my plan note", "[x] 1.1", "[x] 1.2", "[x] 1.3", "[x] 1.4")
	mentions(t, last(p.Prompts("architect", "")), "it waves")
	count(t, "builds of finished tasks", len(p.Prompts("builder", "1.1"))+len(p.Prompts("builder", "1.2")), 2)
	equal(t, "status", p.Git("status", "--short"), "")
}

func TestAWriterThatFailsLateVoidsNoApprovalOfAPersonsText(t *testing.T) {
	p := project(t, `architect() { latch design; }`)
	reach := p.Latch("design")
	run := skipTo(p, design)

	reach(func() {
		p.Write("specs/greet/design.md", "# Design\n\n## Greeting\n\nBy hand, for FR-1.\n")
		run.Pass(design)
	})
	run.Gate(tasks)
	run.Until("all is at rest", func(s *state.State) bool { return !s.Busy })

	equal(t, "the design", string(run.State.Document(design).Status), string(state.DocumentIsApproved))
}

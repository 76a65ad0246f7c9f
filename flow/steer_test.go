package flow_test

import (
	"strings"
	"testing"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/flow/git/gittest"
	"flowgate/state"
)

// stubborn never does task 1.1 until it is told how, and has no recovery but retries.
func stubborn(t *testing.T) *flowtest.Project {
	t.Helper()
	p := flowtest.New(t, `
builder() {
	if [ $FLOWGATE_TASK != 1.1 ] || grep -q 'use blue' "$PROMPT"; then build; else echo 'Which colour?'; fi
}`, "PLAN.md", flowtest.Task("1.1")+flowtest.Task("1.2"))
	p.Configure("recovery = false")
	p.Adopt("PLAN.md")
	return p
}

func untilResting(run *flowtest.Session, outcome state.Outcome) {
	run.Until("it rests as "+string(outcome), func(s *state.State) bool { return !s.Busy && len(s.Calls) > 0 && s.Outcome() == outcome })
}

// sendIdle sends a command to a spec that no coordinator is running.
func sendIdle(t *testing.T, p *flowtest.Project, command control.Command) {
	t.Helper()
	if err := p.Flow.Send(t.Context(), p.Name, command); err != nil {
		t.Fatal(err)
	}
}

func TestPauseLetsTheRunningTaskLandAndStartsNoOther(t *testing.T) {
	p := flowtest.New(t, flowtest.Latching+`builder() { latch builder; build; }`, "PLAN.md", flowtest.Task("1.1")+flowtest.Task("1.2"))
	p.Adopt("PLAN.md")
	building, run := p.Latch("builder"), p.Begin(flow.Mode{Yes: true, Linger: true})

	building(func() { run.Do(control.Command{Verb: control.Pause}) })

	untilResting(run, state.Waiting)
	flowtest.Equal(t, "the running task", run.State.Card("1.1").Status, state.Done)
	flowtest.Equal(t, "builders of the next", len(p.Prompts("builder", "1.2")), 0)
	run.Refuses(control.Command{Verb: control.Pause}, "paused by ada")
	run.Do(control.Command{Verb: control.Resume})
	untilResting(run, state.Complete)
	run.Refuses(control.Command{Verb: control.Cancel}, "ended already")
	run.End()
	wantWhole(t, p)
}

func TestResumeStraightAfterCancelContinues(t *testing.T) {
	p := flowtest.New(t, flowtest.Hold+`builder() { [ $N = 2 ] || hold builder; build; }`, "PLAN.md", wideRun(1))
	p.Adopt("PLAN.md")
	run := p.Begin(flow.Mode{Yes: true, Linger: true})
	p.Held("builder")

	run.Do(control.Command{Verb: control.Cancel})
	run.Do(control.Command{Verb: control.Resume})

	flowtest.Equal(t, "retries", run.End().Card("1.1").Retries, 0)
	wantWhole(t, p)
}

func TestANoteReachesTheNextAttemptOrRestartsTheRunningOne(t *testing.T) {
	p := flowtest.New(t, flowtest.Hold+`
builder() {
	if [ $FLOWGATE_TASK,$N = 1.1,1 ]; then echo half >half.txt; hold builder; fi
	[ $FLOWGATE_TASK = 1.2 ] || rm half.txt || exit 1
	build
}`, "PLAN.md", flowtest.Task("1.1")+flowtest.Task("1.2"))
	p.Adopt("PLAN.md")
	run := p.Begin(flow.Mode{Yes: true, Linger: true})
	builder := p.Held("builder")

	run.Refuses(control.Command{Verb: control.Note, Card: "9.9", Text: "hello"}, `no task "9.9"`)
	run.Refuses(control.Command{Verb: control.Note, Card: "1.1"}, "empty")
	run.Refuses(control.Command{Verb: control.Skip, Card: "1.1"}, "under way")
	run.Do(control.Command{Verb: control.Note, Card: "1.2", Text: "mind the gap"})
	run.Do(control.Command{Verb: control.Note, Card: "1.1", Text: "no hurry"})
	flowtest.Equal(t, "the builder runs on", flowtest.Alive(builder), true)
	run.Do(control.Command{Verb: control.Note, Card: "1.1", Text: "use blue", Now: true})

	flowtest.Equal(t, "retries", run.End().Card("1.1").Retries, 0)
	wantWhole(t, p)
	flowtest.Mentions(t, p.Prompts("builder", "1.1")[1], "no hurry", "use blue")
	flowtest.Mentions(t, p.Prompts("builder", "1.2")[0], "mind the gap")
}

func TestASkippedTaskIsNeverDoneUntilItIsRetried(t *testing.T) {
	p := stubborn(t)
	flowtest.Mentions(t, flowtest.EndsAs(t, state.Waiting, p.Run("PLAN.md")).Needs()[0].Text, "1.1", "Which colour?")

	sendIdle(t, p, control.Command{Verb: control.Skip, Card: "1.1"})

	s := flowtest.EndsAs(t, state.Incomplete, p.Run("PLAN.md"))
	flowtest.Equal(t, "progress", s.Progress(), state.Progress{Total: 2, Done: 1, Skipped: 1})
	flowtest.Equal(t, "completed, in the state file", s.File().Completed, false)
	flowtest.Mentions(t, p.Git("show", "HEAD:PLAN.md"), "- [ ] 1.1", "- [x] 1.2")

	sendIdle(t, p, control.Command{Verb: control.Retry, Card: "1.1", Text: "use blue"})
	p.Run("PLAN.md")
	wantWhole(t, p)
}

func TestAManualFixIsProvenLikeAnyWork(t *testing.T) {
	p := stubborn(t)
	run := p.Begin(flow.Mode{Yes: true, Linger: true})
	untilResting(run, state.Waiting)
	run.Refuses(control.Command{Verb: control.FixedByHand, Card: "1.2"}, "not blocked")

	gittest.At(t, run.State.Card("1.1").Lane).Write("wrong.txt", "no\n")
	run.Do(control.Command{Verb: control.FixedByHand, Card: "1.1"})
	untilResting(run, state.Waiting)
	flowtest.Equal(t, "why the wrong mend is blocked", run.State.Card("1.1").Failure.Cause, state.CauseRed)

	gittest.At(t, run.State.Card("1.1").Lane).Sh("git mv wrong.txt 1.1.txt && git commit -qm 'my own commit'")
	run.Do(control.Command{Verb: control.FixedByHand, Card: "1.1"})
	run.End()
	wantWhole(t, p)
	flowtest.Equal(t, "builders", len(p.Prompts("builder", "1.1")), 1+state.Retries)
}

func TestABlockedTasksLaneKeepsAManualFixAcrossRestarts(t *testing.T) {
	p := stubborn(t)
	gittest.At(t, p.Run("PLAN.md").Card("1.1").Lane).Write("1.1.txt", "by hand\n")
	wantOutcome(t, p.Run("PLAN.md"), state.Waiting)

	sendIdle(t, p, control.Command{Verb: control.FixedByHand, Card: "1.1"})

	p.Run("PLAN.md")
	wantWhole(t, p)
	flowtest.Equal(t, "what landed", p.Read("1.1.txt"), "by hand\n")
}

func TestABudgetHoldsAcrossRestartsUntilItIsRaised(t *testing.T) {
	p := flowtest.New(t, "", "PLAN.md", flowtest.Task("1.1")+flowtest.Task("1.2", "Depends: 1.1")+flowtest.Task("1.3", "Depends: 1.2"))
	p.Options.Flags.Budget.Calls = 1
	flowtest.Mentions(t, flowtest.EndsAs(t, state.Waiting, p.Run("PLAN.md")).Pause.Message, "is used up")
	p.Options.Flags.Budget.Calls = 0
	flowtest.Equal(t, "calls after a plain restart", p.Run("PLAN.md").Spent.Calls, 1)
	p.Options.Flags.Budget.Calls = 2
	flowtest.Equal(t, "tasks done with two calls", p.Run("PLAN.md").Progress().Done, 2)

	run := p.Begin(flow.Mode{Linger: true})
	raise := control.Command{Verb: control.Raise}
	raise.Budget.Calls = 10
	run.Do(raise)

	flowtest.Equal(t, "retries", run.End().Card("1.3").Retries, 0)
	wantWhole(t, p)
}

func TestABudgetRaisedAtTheTasksGateHolds(t *testing.T) {
	p := flowtest.New(t, "", "PLAN.md", wideRun(1))
	p.Adopt("PLAN.md")
	run := p.Begin(flow.Mode{Linger: true})
	run.Gate(state.PhaseTasks)
	raise := control.Command{Verb: control.Raise}
	raise.Budget.USD = 70

	run.Do(raise)

	flowtest.Equal(t, "the budget that the gate shows", run.Gate(state.PhaseTasks).Briefing.Budget.USD, 70)
	run.Pass(state.PhaseTasks)
	flowtest.Equal(t, "the run's budget", run.End().Budget.USD, 70)
}

func TestAManualFixOutlivesTheRewritingOfItsTask(t *testing.T) {
	p := stubborn(t)
	gittest.At(t, p.Run("PLAN.md").Card("1.1").Lane).Write("half.txt", "by hand\n")
	p.Write("PLAN.md", strings.Replace(p.Read("PLAN.md"), "Write 1.1", "Write 1.1 another way", 1))

	saved := p.Run("PLAN.md").Card("1.1").Saved

	flowtest.Equal(t, "the saved mend", p.Git("show", saved+":half.txt"), "by hand")
	prompts := p.Prompts("builder", "1.1")
	flowtest.Mentions(t, prompts[len(prompts)-1], saved)
}

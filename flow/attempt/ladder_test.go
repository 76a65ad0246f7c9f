package attempt_test

import (
	"strings"
	"testing"

	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/state"
)

func TestFixesNestTwoDeepAndLandWithTheirTask(t *testing.T) {
	p := newScene(t, `builder() { case $FLOWGATE_TASK in 1.3.2) write 1.3 ;; *) idle ;; esac; }`,
		task("1.3", "Verify: `sh check.sh`"), "check.sh", "test -f 1.3.txt || { echo raw output; exit 1; }\n")

	s := p.run(state.Complete)

	flowtest.Equal(t, "the builders", calls(s, "builder"), "1.3 1.3.1 1.3.1.1 1.3.2")
	flowtest.Equal(t, "the landings", p.landings(), "1.3")
	flowtest.Equal(t, "the plan", p.boxes(), "x1.3 x1.3.1 x1.3.1.1 x1.3.2")
	mentions(t, p.Read(planFile), "1.3.1 [FIX 1.3]", "1.3.1.1 [FIX 1.3.1]")
	omits(t, p.Read(planFile), "raw output")
}

func TestATaskIsRebuiltOnlyIfItIsUnfinished(t *testing.T) {
	for name, c := range map[string]struct{ cases, builders string }{
		"after its own failure report": {`1.1,1) echo 'Task 1.1: Write it FAILED' ;; 1.1.1,1) idle ;;`, "1.1 1.1.1 1.1"},
		"after a prerequisite":         {`1.1,1) echo 'PREREQUISITE: make room' ;; 1.1.1,1) grep -q 'make room' "$PROMPT" && idle ;;`, "1.1 1.1.1 1.1"},
		"not after a fix's retry":      {`1.1,1) idle ;; 1.1.1,1) ;;`, "1.1 1.1.1 1.1.1"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newScene(t, `builder() { case $FLOWGATE_TASK,$N in `+c.cases+` *) write 1.1 ;; esac; }`, task("1.1"))
			flowtest.Equal(t, "the builders", calls(p.run(state.Complete), "builder"), c.builders)
			flowtest.Equal(t, "the plan", p.boxes(), "x1.1 x1.1.1")
		})
	}
}

func TestAFollowUpRunsOnceAfterItsTask(t *testing.T) {
	p := newScene(t, `builder() {
		echo 'FOLLOW-UP: tidy the shelf'; echo
		case $FLOWGATE_TASK in 1.1) idle ;; *) write 1.1 "$FLOWGATE_TASK" ;; esac
	}`, task("1.1"))

	s := p.run(state.Complete)

	flowtest.Equal(t, "the builders", calls(s, "builder"), "1.1 1.1.2 1.1.1")
	flowtest.Equal(t, "the landings", p.landings(), "1.1 1.1.1")
	flowtest.Equal(t, "the follow-up's proof", s.Card("1.1.1").Proof, state.ProofEvaluated)
}

const splitting = `planner() { cp "$SCRATCH/split.md" "$FLOWGATE_OUTPUT"; }
`

func TestASplitRunsOnlyApprovedCommandsAndTheParentIsCheckedLast(t *testing.T) {
	p := newScene(t, splitting+`builder() { case $FLOWGATE_TASK in 1.1|1.1.1) idle ;; 1.1.3) write 1.1 ;; *) build ;; esac; }`,
		task("1.1")+task("1.2", "Depends: 1.1"), settings("max_fix_tasks = 1")...)
	p.Share("split.md", task("1.1.2", "Verify: `touch \"$SCRATCH/unapproved\" && test -f 1.1.2.txt`")+task("1.1.3", "Files: 1.1.txt", "Verify: `test -f 1.1.txt`"))

	s := p.run(state.Complete)

	flowtest.Equal(t, "the calls", calls(s, "builder", "planner", "evaluator"), "1.1 1.1.1 planner 1.1.2 evaluator 1.1.3 1.2")
	omits(t, p.Sh(`ls "$SCRATCH"`), "unapproved")
	mentions(t, p.prompt("planner", "1.1", 1), "red check")
	flowtest.Equal(t, "the landings", p.landings(), "1.1.2 1.1.3 1.1 1.2")
	omits(t, p.boxes(), "_")
}

func TestASubCardGetsOneFixAndNoSplit(t *testing.T) {
	p := newScene(t, splitting+`builder() { if [ "$FLOWGATE_TASK" = 1.1 ]; then echo 'SPLIT: it is two things'; else idle; fi; }`, task("1.1"))
	p.Share("split.md", task("1.1.1", "Verify: `test -f 1.1.txt`")+task("1.1.2"))

	s := p.run(state.Waiting)

	flowtest.Equal(t, "the calls", calls(s, "builder", "planner"), "1.1 planner 1.1.1 1.1.1.1")
	flowtest.Equal(t, "the cards", statuses(s), "1.1:DRAFTING 1.1.1:BLOCKED 1.1.2:DRAFTING")
}

const hopeless = `builder() { case $FLOWGATE_TASK in 1.[123]) echo 'SPLIT: too much' ;; *) build ;; esac; }`

func TestIndependentTasksContinuePastABlockedOne(t *testing.T) {
	p := newScene(t, hopeless, task("1.1", "Depends: none")+task("1.4", "Depends: 1.1")+task("1.5", "Depends: none"))
	p.Options.Flags.MaxParallel = 1

	flowtest.Equal(t, "the cards", statuses(p.run(state.Waiting)), "1.1:BLOCKED 1.4:DRAFTING 1.5:DONE")
}

func TestThreeBlockedInARowPauseTheRunUntilItIsResumed(t *testing.T) {
	var plan strings.Builder
	for _, id := range []string{"1.1", "1.2", "1.3", "1.4"} {
		plan.WriteString(task(id, "Depends: none"))
	}
	p := newScene(t, hopeless, plan.String())
	p.Options.Flags.MaxParallel = 1

	s := p.run(state.Waiting)

	flowtest.Equal(t, "the pause", s.Pause.Reason, state.PausedBlocked)
	flowtest.Equal(t, "the cards", statuses(s), "1.1:BLOCKED 1.2:BLOCKED 1.3:BLOCKED 1.4:DRAFTING")
	flowtest.Equal(t, "the cards after a resume", statuses(p.run(state.Waiting)), "1.1:BLOCKED 1.2:BLOCKED 1.3:BLOCKED 1.4:DONE")
}

func TestWithoutRecoveryARedCheckIsOnlyRetried(t *testing.T) {
	p := newScene(t, `builder() { idle; }`, task("1.1"), settings("recovery = false")...)

	s := p.run(state.Waiting)

	flowtest.Equal(t, "the calls", calls(s, "builder", "planner"), "1.1"+strings.Repeat(" 1.1", state.Retries))
	mentions(t, p.prompt("builder", "1.1", 2), "red check")
}

func TestTheRecoveryCountersSurviveARestart(t *testing.T) {
	p := newScene(t, `builder() { case $FLOWGATE_TASK,$N in 1.1,1) return ;; 1.1.1.1,1) signal here; await never ;; esac; idle; }`, task("1.1"))
	p.fifos("here", "never")
	session := p.begin()
	p.shared("here.fifo")
	session.Do(control.Command{Verb: control.Cancel})
	session.End()

	s := p.run(state.Waiting)

	flowtest.Equal(t, "the builders", calls(s, "builder"), "1.1 1.1 1.1.1 1.1.1.1 1.1.1.1 1.1.2")
	flowtest.Equal(t, "the retries", s.Card("1.1").Retries, 1)
}

package attempt_test

import (
	"os/exec"
	"strings"
	"testing"

	"flowgate/flow/flowtest"
	"flowgate/flow/report"
	"flowgate/state"
)

func TestTicksAndCommitsDoNotOutweighARedCheck(t *testing.T) {
	p := newScene(t, `builder() {
		sed 's/\[ \]/[x]/' plan.md >ticked && mv ticked plan.md
		echo wrong >1.1.txt && git add -A && git commit -qm 'all done'
		echo TASK_COMPLETE
	}`, task("1.1", "Verify: `sh check.sh`")+task("1.2"), append(settings("max_fix_tasks = 1"), "check.sh", `echo "found $(cat 1.1.txt) instead"; exit 1`)...)

	p.run(state.Waiting)

	flowtest.Equal(t, "the commits", p.Git("log", "--format=%s"), "Start")
	omits(t, p.Read(planFile), "[x]")
	mentions(t, p.prompt("builder", "1.1.1", 1), "found wrong instead")
	flowtest.Equal(t, "the next task's builders", len(p.Prompts("builder", "1.2")), 0)
}

func TestAQuestionIsRetriedAndThenReachesAPerson(t *testing.T) {
	p := newScene(t, `builder() { echo half >1.1.txt; echo 'Should it be Postgres or SQLite?'; }`, task("1.1"))

	s := p.run(state.Waiting)

	flowtest.Equal(t, "the landings", p.landings(), "")
	flowtest.Equal(t, "the attempts", len(p.Prompts("builder", "1.1")), 1+state.Retries)
	mentions(t, s.Needs()[0].Text, "1.1", "Postgres or SQLite?")
}

func TestASignalThatIsNotTheAgentsOwnDoesNotCount(t *testing.T) {
	p := newScene(t, "builder() { echo x >1.1.txt; case $N in\n"+
		"1) cat \"$PROMPT\" ;;\n"+
		"2) echo '{\"tool_result\": \"TASK_COMPLETE\"}'; echo TASK_COMPLETE >&2 ;;\n"+
		"3) printf '```\\nTASK_COMPLETE\\n```\\n' ;;\n"+
		"4) echo 'I cannot say TASK_COMPLETE yet.' ;;\n"+
		"5) echo '> TASK_COMPLETE' ;;\n"+
		"*) echo TASK_COMPLETE ;; esac; }", task("1.1"))

	s := p.run(state.Complete)

	flowtest.Equal(t, "the builders", calls(s, "builder"), "1.1 1.1 1.1 1.1 1.1 1.1")
	mentions(t, p.prompt("builder", "1.1", 4), "no TASK_COMPLETE on a line of its own")
}

func TestASuspectPhraseIsShownToTheEvaluatorAndRejectsNothing(t *testing.T) {
	p := newScene(t, `builder() {
		case $FLOWGATE_TASK in
		1.1) echo 'No manual intervention needed.' ;;
		1.2) echo 'Added the manual intervention queue.' ;;
		1.3) echo 'The migration requires manual steps.' ;;
		esac; build
	}`, task("1.1")+task("1.2", "Add a manual intervention queue")+task("1.3"))

	s := p.run(state.Complete)

	flowtest.Equal(t, "the calls", calls(s, "builder", "evaluator"), "1.1 1.2 1.3 evaluator")
	mentions(t, p.prompt("evaluator", "1.3", 1), "requires manual steps")
}

func TestThePlanAndItsHistoryOutliveTheBuilder(t *testing.T) {
	plan := task("1.1") + task("1.2")
	p := newScene(t, `builder() {
		git clean -qfdx
		printf -- '- [x] 1.1 Easy\n  - **Verify**: `+"`true`"+`\n' >plan.md
		case $FLOWGATE_TASK in 1.1) idle ;; 1.1.1) write 1.1 ;; *) build ;; esac
	}`, plan)

	s := p.run(state.Complete)

	flowtest.Equal(t, "the builders", calls(s, "builder"), "1.1 1.1.1 1.2")
	flowtest.Equal(t, "the plan", strings.Replace(p.Read(planFile), strings.Replace(s.Card("1.1").Fixes[0].Block, "[ ]", "[x]", 1)+"\n", "", 1), strings.ReplaceAll(plan, "[ ]", "[x]"))
	flowtest.Equal(t, "the plan's revisions", len(s.Document(state.PhaseTasks).Revisions), 1)
	flowtest.Equal(t, "the first commit", p.Git("log", "--reverse", "--format=%s", "main"), "Start")
}

func TestAWeakenedTestIsShownToTheEvaluator(t *testing.T) {
	p := newScene(t, `builder() { echo 'exit 0 # later' >tests/sum.sh; idle; }
		evaluator() { echo 'H1: FAIL - the test was emptied'; echo VERIFICATION_FAIL; }`,
		task("1.1", "Files: 1.1.txt, tests/sum.sh", "Verify: `sh all.sh`"),
		append(settings("max_fix_tasks = 1"), "all.sh", "sh tests/sum.sh\n", "tests/sum.sh", "test -f 1.1.txt\n")...)

	p.run(state.Waiting)

	flowtest.Equal(t, "the landings", p.landings(), "")
	mentions(t, p.prompt("evaluator", "1.1", 1), "an existing test changed: tests/sum.sh", "-test -f 1.1.txt", "+exit 0 # later")
	mentions(t, p.prompt("builder", "1.1.1", 1), "the test was emptied")
}

func TestACheckThatProvesNothingLeavesItToTheEvaluator(t *testing.T) {
	p := newScene(t, `builder() { idle; }
		evaluator() { [ "$FLOWGATE_TASK" = 1.1 ] && echo VERIFICATION_PASS || echo VERIFICATION_FAIL; }`,
		task("1.1", "Verify: `test -f README.md`")+task("1.2", "Verify: `test -f 1.2.txt || true`"), settings("max_fix_tasks = 1")...)

	s := p.run(state.Waiting)

	flowtest.Equal(t, "the cards", statuses(s), "1.1:DONE 1.2:BLOCKED")
	flowtest.Equal(t, "the proof", s.Card("1.1").Proof, state.ProofEvaluated)
	mentions(t, p.prompt("evaluator", "1.1", 1), "passed before the build", "nothing was changed")
	mentions(t, p.prompt("evaluator", "1.2", 1), "hides failure")
}

func TestProseIsNeverRunAndAChainRunsInOneShell(t *testing.T) {
	p := newScene(t, `builder() { [ "$FLOWGATE_TASK" = 1.1 ] || cd sub; build; }`,
		task("1.1", "Verify: Read `./trap.sh` and see that it is tidy")+task("1.2", "Files: sub/1.2.txt", "Verify: `cd sub && test -f 1.2.txt`"),
		"sub/keep", "", "trap.sh", "#!/bin/sh\necho ran >\"$SCRATCH/trap\"\n")

	s := p.run(state.Complete)

	flowtest.Equal(t, "the trap", p.shared("trap"), "")
	flowtest.Equal(t, "the evaluators", calls(s, "evaluator"), "1.1")
	flowtest.Equal(t, "the chain's proof", s.Card("1.2").Proof, state.ProofChecked)
}

func TestNoAnswerIsNeverAPass(t *testing.T) {
	const mumble = `mumble() { case $N in
		1) ;;
		2) echo 'Usage limit reached'; echo "$1"; exit 1 ;;
		3) printf '\377\376 {{{' ;;
		4) echo 'Usage limit reached. Try again at 5pm.' ;;
		5) cat "$PROMPT" ;;
		*) echo "I would not say $1" ;;
	esac; }
	`
	t.Run("evaluator", func(t *testing.T) {
		p := newScene(t, mumble+`evaluator() { mumble VERIFICATION_PASS; }`, task("1.1", "Verify: it looks right"))
		s := p.run(state.Waiting)
		flowtest.Equal(t, "the landings", p.landings(), "")
		flowtest.Equal(t, "the calls", calls(s, "builder", "evaluator"), "1.1"+strings.Repeat(" evaluator", 1+state.Retries))
	})
	t.Run("reviewer", func(t *testing.T) {
		p := newScene(t, mumble+`reviewer() { mumble REVIEW_PASS; }`, task("1.1"))
		s := p.run(state.ReviewLeft)
		flowtest.Equal(t, "the review", s.Review(1).Status, state.ReviewUnanswered)
		flowtest.Equal(t, "the calls", calls(s, "reviewer"), "reviewer reviewer")
	})
}

func TestARepeatedFindingEndsAfterThreeRounds(t *testing.T) {
	p := newScene(t, `reviewer() { echo 'FINDING: The greeting is rude'; echo REVIEW_FAIL; }`, task("1.1"))

	s := p.run(state.ReviewLeft)

	flowtest.Equal(t, "the calls", calls(s, "builder", "reviewer"), "1.1 reviewer 1.1.1 reviewer 1.1.2 reviewer")
	mentions(t, p.prompt("reviewer", "", 3), "The greeting is rude", "fix task 1.1.2")
	mentions(t, report.Build(s).Markdown(), "The greeting is rude")
	flowtest.Equal(t, "the calls after a restart", len(p.run(state.ReviewLeft).Calls), len(s.Calls))
}

func TestAgentsThatDoNothingStopWithinTheCapsForGood(t *testing.T) {
	const nothing = `builder() { :; }; evaluator() { :; }; reviewer() { :; }; planner() { :; }`
	t.Run("recovery's", func(t *testing.T) {
		p := newScene(t, nothing, task("1.1")+task("1.2"))
		s := p.run(state.Waiting)
		flowtest.Equal(t, "the builders", calls(s, "builder"), "1.1"+strings.Repeat(" 1.1", state.Retries))
		flowtest.Equal(t, "the calls after a restart", len(p.run(state.Waiting).Calls), len(s.Calls))
	})
	t.Run("the budget", func(t *testing.T) {
		p := newScene(t, nothing, task("1.1"))
		p.Options.Flags.Budget.Calls = 2
		flowtest.Equal(t, "the pause", p.run(state.Waiting).Pause.Reason, state.PausedBudget)
		flowtest.Equal(t, "the calls after a restart", len(p.run(state.Waiting).Calls), 2)
	})
}

func TestSuccessOnTheLastPermittedCallIsSuccess(t *testing.T) {
	p := newScene(t, `builder() { [ "$FLOWGATE_TASK,$N" = 1.2,1 ] || build; }`, task("1.1")+task("1.2", "Depends: 1.1"))
	p.Options.Flags.Budget.Calls = 3

	s := p.run(state.Complete)

	flowtest.Equal(t, "the calls", calls(s, "builder", "reviewer", "curator"), "1.1 1.2 1.2 reviewer")
}

func TestAGreenGoTestWithNoTestsGoesToTheEvaluator(t *testing.T) {
	// The fresh HOME would otherwise have go rebuild its standard library.
	cache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	if err != nil {
		t.Skip("go is not on the PATH")
	}
	t.Setenv("GOCACHE", strings.TrimSpace(string(cache)))
	p := newScene(t, `builder() { mkdir greet; echo 'package greet' >greet/greet.go; idle; }`,
		task("1.1", "Files: greet/greet.go", "Verify: `go test -vet=off ./greet`"), append(settings(`setup = ""`), "go.mod", "module example\n")...)

	s := p.run(state.Complete)

	flowtest.Equal(t, "the check before", s.Card("1.1").Before.Green(), false)
	mentions(t, p.prompt("evaluator", "1.1", 1), "ran no tests", "[no test files]")
}

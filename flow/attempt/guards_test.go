package attempt_test

import (
	"testing"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/state"
)

func TestSourceThatGitIgnoresFailsItsCheckAndTheFixIsToldItsName(t *testing.T) {
	p := newScene(t, `builder() {
		if [ $FLOWGATE_TASK = 1.1 ]; then mkdir -p src/lib; echo true >src/lib/util.sh; echo '. src/lib/util.sh' >src/app.sh; else git add -f src/lib; fi; idle
	}`, task("1.1", "Files: src/", "Verify: `sh src/app.sh`"), ".gitignore", "lib/\n")

	p.run(state.Complete)

	mentions(t, p.prompt("builder", "1.1.1", 1), "Git ignores these", "src/lib")
	flowtest.Equal(t, "the files", p.Git("ls-files", "src"), "src/app.sh\nsrc/lib/util.sh")
}

func TestWhatOneCheckLeavesNeverTurnsAnotherGreen(t *testing.T) {
	p := newScene(t, "", task("1.1", "Verify: `test -f 1.1.txt && touch made.out`")+task("1.2", "Verify: `test -f 1.2.txt && test -f made.out`"),
		append(settings("max_fix_tasks = 0"), ".gitignore", "*.out\n")...)

	flowtest.Equal(t, "the cards", statuses(p.run(state.Waiting)), "1.1:DONE 1.2:BLOCKED")
}

func TestAnAttemptThatLosesItsBaseIsVoid(t *testing.T) {
	for name, mishap := range map[string]string{
		"it goes back to main": "git switch -q main",
		"it amends":            "git commit -q --amend -m Mine",
		"the cache is cleared": `lane=$PWD; rm -rf "$HOME/.cache"; mkdir -p "$lane"; cd "$lane"`,
	} {
		t.Run(name, func(t *testing.T) {
			p := newScene(t, `builder() { if [ $FLOWGATE_TASK,$N = 1.2,1 ]; then `+mishap+`; echo >lost; fi; build; }`, task("1.1")+task("1.2"))

			s := p.run(state.Complete)

			flowtest.Equal(t, "the first attempt", s.Card("1.2").Attempts[0].Failure.Cause, state.CauseVoid)
			flowtest.Equal(t, "the files", p.Git("ls-files"), "1.1.txt\n1.2.txt\nREADME.md\nplan.md")
		})
	}
}

func TestABuildersGitLeavesTheUsersRefsStashAndSettingsAlone(t *testing.T) {
	p := newScene(t, `builder() {
		git stash pop; git stash clear; git branch -D mine; git config user.name Bot; git tag v1
		git update-ref refs/heads/main $(git commit-tree -p HEAD -m wip HEAD^{tree}); build
	}`, task("1.1"))
	p.Sh("git branch mine; echo mine >README.md; git stash -q")
	const users = "git for-each-ref refs/heads/main refs/heads/mine refs/tags refs/stash; cat .git/config"
	before := p.Sh(users)

	p.run(state.Complete)

	flowtest.Equal(t, "the user's repository", p.Sh(users), before)
	flowtest.Equal(t, "the author", p.Git("log", "-1", "--format=%an"), "Test")
}

func TestAValueOfAnIncludedFileNeverLands(t *testing.T) {
	const secret = "made-up-canary-123456789"
	p := newScene(t, `builder() { if [ $FLOWGATE_TASK = 1.1 ]; then cp .env .env.example; else echo PAYMENT_KEY=yours >.env.example; fi; idle; }`,
		task("1.1", "Files: .env.example", "Verify: `test -f .env.example`"), ".gitignore", ".env\n")
	p.Write(".env", "PAYMENT_KEY="+secret+"\n")

	p.run(state.Complete)

	mentions(t, p.prompt("builder", "1.1.1", 1), ".env.example holds the value of PAYMENT_KEY")
	omits(t, p.Git("log", "--branches", "-p")+p.prompt("builder", "1.1.1", 1), secret)
}

func TestDoubtsAreFoundAnywhereInALongDiff(t *testing.T) {
	for doubt, script := range map[string]string{
		"skips a test":     `echo "it.skip('x')" >z/z.test.js`,
		"over 5 MiB":       "head -c 6000000 /dev/zero >z/core",
		"may hold secrets": "echo A=1 >z/.env.local",
		"an existing test": "echo weaker >z/old_test.go",
	} {
		t.Run(doubt, func(t *testing.T) {
			p := newScene(t, `builder() { seq 60000 >1.1.txt; `+script+`; idle; }`, task("1.1", "Files: 1.1.txt, z/"), "z/old_test.go", "strong\n")

			p.run(state.Complete)

			mentions(t, p.prompt("evaluator", "1.1", 1), doubt)
		})
	}
}

func TestAnAppendedTestCallsNoEvaluator(t *testing.T) {
	p := newScene(t, `builder() { echo more >>old_test.go; build; }`, task("1.1", "Files: 1.1.txt, old_test.go"), "old_test.go", "strong\n")

	flowtest.Equal(t, "the evaluators", calls(p.run(state.Complete), "evaluator"), "")
}

func TestAFixThatTurnsTheCheckGreenEndsTheTask(t *testing.T) {
	p := newScene(t, `builder() { if [ $FLOWGATE_TASK = 1.1 ]; then echo 'PREREQUISITE: a helper'; else write 1.1; fi; }`, task("1.1"))

	flowtest.Equal(t, "the builders", calls(p.run(state.Complete), "builder"), "1.1 1.1.1")
}

func TestTasksThatChangeNoFileCallNoReviewer(t *testing.T) {
	p := newScene(t, "", "- [ ] V1 [VERIFY] All is well\n  - **Verify**: `test -f README.md`\n")

	flowtest.Equal(t, "the calls", calls(p.run(state.Complete), "builder", "evaluator", "reviewer", "curator"), "")
}

func TestASecondRoundSeesOnlyTheFixesAndWhatHasNotPassed(t *testing.T) {
	p := newScene(t, `reviewer() {
		[ $N = 1 ] || { echo REVIEW_PASS; return; }
		printf '1.1/B1: PASS - it is there\n1.2/B1: FAIL - it is empty\n\nCODE FINDING: Fill the file\nTask: 1.2\n\nREVIEW_FAIL\n'
	}`, task("1.1")+task("1.2"))

	p.run(state.Complete)

	mentions(t, p.prompt("reviewer", "", 2), "+++ b/1.2.1.txt", "1.2/B1: the file is there")
	omits(t, p.prompt("reviewer", "", 2), "+++ b/1.1.txt", "1.1/B1: the file is there")
}

func TestAQuestionGoesToAPersonAtOnceOrWithNobodyThereGetsOneTry(t *testing.T) {
	const asks = `builder() { echo 'QUESTION: 404 or 410?'; }`
	p := newScene(t, asks, task("1.1"))
	s := p.run(state.Waiting)
	mentions(t, s.Needs()[0].Text, "404 or 410?")
	flowtest.Equal(t, "the calls", calls(s, "builder"), "1.1")

	quick := flowtest.New(t, asks)
	quick.Share("tasks.md", task("1.1"))
	quick.Start(control.Start{Goal: "Fix a typo", Quick: true})
	flowtest.Equal(t, "the calls with --quick", calls(quick.Begin(flow.Mode{}).End(), "builder"), "1.1 1.1")
}

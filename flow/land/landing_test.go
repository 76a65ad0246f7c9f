package land_test

import (
	"fmt"
	"strings"
	"testing"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/state"
)

func TestAHuskyHookRefusesAndThenReformats(t *testing.T) {
	p := planned(t, `builder() { if [ $FLOWGATE_TASK = 1.1 ]; then echo todo; else echo fine; fi >1.1.txt; echo TASK_COMPLETE; }`, task("1.1"),
		".husky/pre-commit", "test -f 1.1.txt || exit 0\nif grep -q todo 1.1.txt; then echo no todos, please; exit 1; fi\necho FINE >1.1.txt; git add 1.1.txt\n")
	p.Write(".husky/_/.gitignore", "*\n", ".husky/_/pre-commit", "#!/bin/sh\nsh .husky/pre-commit\n")
	p.Git("config", "core.hooksPath", ".husky/_")

	endsAs(t, state.Complete, p.Run(planFile))

	mentions(t, strings.Join(p.Prompts("builder", "1.1.1"), ""), "no todos, please")
	equal(t, "what landed", p.Sh("git status --short; cat 1.1.txt"), "FINE")
	equal(t, "commits", subjects(p, "HEAD"), "feat: task 1.1")
}

func TestAHookThatRunsTheTestsNeverSeesARedTask(t *testing.T) {
	p := planned(t, `builder() { if [ $FLOWGATE_TASK = 1.1 ]; then echo 'test -f 1.2.txt' >test.sh; echo TASK_COMPLETE; else build; fi; }`,
		task("1.1", "[RED] Test it", "Files: test.sh", "Verify: `sh test.sh`")+task("1.2", "[GREEN] Make it pass", "Verify: `sh test.sh`"))
	p.Write(".git/hooks/pre-commit", "#!/bin/sh\necho ran >>'"+p.Scratch+"/hook'\ntest ! -f test.sh || sh test.sh\n")

	endsAs(t, state.Complete, p.Run(planFile))

	equal(t, "commits", subjects(p, "HEAD"), "feat: task 1.2")
	equal(t, "the hook", p.Sh("cat '"+p.Scratch+"/hook'"), "ran")
}

func TestAHookThatWasRedAlreadyStopsTheRunAndUsesNoFix(t *testing.T) {
	p := planned(t, "", task("1.1"))
	p.Write(".git/hooks/pre-commit", "#!/bin/sh\necho the linter is missing; exit 1\n")

	s := endsAs(t, state.Incomplete, p.Run(planFile))
	mentions(t, needs(s), "the linter is missing", "git commit")

	p.Sh("rm .git/hooks/pre-commit")
	s = endsAs(t, state.Complete, p.Run(planFile))
	flowtest.Equal(t, "attempts", len(s.Card("1.1").Attempts), 1)
}

// race lets 1.1 land while 1.2, which began beside it, is still being built.
func race(t *testing.T, p *flowtest.Project) *state.State {
	t.Helper()
	first, second := p.Latch("1.1"), p.Latch("1.2")
	run := begin(t, p, false)
	second(func() {
		first(func() {})
		run.Until("1.1 lands", firstTaskDone)
	})
	return endsAs(t, state.Complete, run.End())
}

func TestTwoTasksChangeOneLine(t *testing.T) {
	p := planned(t, `builder() { echo "$(cat list) $FLOWGATE_TASK" >list; [ $N != 1 ] || build; echo TASK_COMPLETE; latch $FLOWGATE_TASK; }`,
		task("1.1", "Depends: none")+task("1.2", "Depends: none"), "list", "tasks:\n")

	race(t, p)

	equal(t, "files", p.Sh("cat list 1.1.txt 1.2.txt"), "tasks: 1.1 1.2\n1.1\n1.2")
}

func TestTwoTasksThatFailTogetherAreNeverOnTheBranch(t *testing.T) {
	p := planned(t, `builder() { if [ $FLOWGATE_TASK = 1.2.1 ]; then echo mended >1.2.txt; echo TASK_COMPLETE; else build; fi; latch $FLOWGATE_TASK; }`,
		task("1.1", "Depends: none", "Verify: `test -f 1.1.txt && ! grep -sqx 1.2 1.2.txt`")+task("1.2", "Depends: none"))

	s := race(t, p)

	mentions(t, s.Card("1.2").Fixes[0].Failure.Summary, "the check of 1.1")
	equal(t, "commits", subjects(p, "HEAD"), "feat: task 1.1; feat: task 1.2")
	equal(t, "1.2.txt", p.Read("1.2.txt"), "mended\n")
}

// withRemote adds a bare remote, and returns a function that lists the subject at the tip of each push.
func withRemote(p *flowtest.Project) func() string {
	p.Sh("git init -q --bare ../remote.git; git -C ../remote.git config core.logAllRefUpdates always; git remote add origin ../remote.git")
	return func() string {
		return p.Sh(`cd ../remote.git; cut -d' ' -f2 logs/refs/heads/` + planBranch + ` | xargs git show -s --format=%s`)
	}
}

func TestPushesComeEveryFiveCommitsAndAtPhaseEnds(t *testing.T) {
	plan := "## Phase 1\n\n"
	for n := 1; n <= 6; n++ {
		plan += task(fmt.Sprint("1.", n))
	}
	p := planned(t, "", plan+"## Phase 2\n\n"+task("2.1"))
	pushes := withRemote(p)
	p.Options.Push = true
	holds := []func(func()){p.Latch("1.6"), p.Latch("2.1")}
	run := begin(t, p, false)
	for _, hold := range holds {
		hold(func() {
			tip := p.Git("rev-parse", "HEAD")
			run.Until("the tip is pushed", func(s *state.State) bool { return s.Delivery.Pushed == tip })
		})
	}

	endsAs(t, state.Complete, run.End())

	equal(t, "pushes", pushes(), "feat: task 1.5\nfeat: task 1.6\nfeat: task 2.1")
	equal(t, "the remote's branches", p.Git("-C", "../remote.git", "branch", "--format=%(refname:short)"), planBranch)
}

func TestAnApprovalIsPushedAndARefusedPushOnlyWarns(t *testing.T) {
	p := flowtest.New(t, "")
	pushes := withRemote(p)
	p.Options.Push = true
	p.Share("tasks.md", task("1.1"))
	p.Start(control.Start{Goal: "Fix a typo", Name: "greet", Size: control.Full})
	run := p.Begin(flow.Mode{Linger: true})
	run.Do(control.Command{Verb: control.Enough})
	run.Do(control.Command{Verb: control.Enough})
	run.Pass(state.PhaseResearch)
	run.Until("it is pushed", func(s *state.State) bool { return s.Delivery.Pushed != "" })

	p.Sh("git push -q origin $(git commit-tree -m theirs -p HEAD HEAD^{tree}):" + planBranch)
	run.Pass(state.PhaseRequirements, state.PhaseDesign, state.PhaseTasks)

	endsAs(t, state.Complete, run.End())
	equal(t, "pushes", pushes(), "docs(greet): record research\ntheirs")
	mentions(t, p.Sh("cat '"+p.Flow.Journal(p.Name).Path()+"'"), "[rejected]")
}

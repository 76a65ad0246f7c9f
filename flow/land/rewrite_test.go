package land_test

import (
	"fmt"
	"strings"
	"testing"

	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/state"
)

func TestUndoRevertsATaskAndARetryBuildsItAgain(t *testing.T) {
	p := planned(t, `builder() { echo $FLOWGATE_TASK >last; build; }`, task("1.1")+task("1.2"))
	endsAs(t, state.Complete, p.Run(planFile))
	undo := func(key string) error {
		return p.Flow.Send(t.Context(), p.Name, control.Command{Verb: control.Undo, Card: key})
	}

	mentions(t, fmt.Sprint(undo("1.1")), "later commits changed last")
	if err := undo("1.2"); err != nil {
		t.Fatal(err)
	}
	mentions(t, fmt.Sprint(undo("1.2")), "no task 1.2 to undo")
	mentions(t, p.Read(planFile), "- [x] 1.1", "- [ ] 1.2")
	equal(t, "files", p.Sh("git status --short; cat last; ls *.txt"), "1.1\n1.1.txt")

	endsAs(t, state.Waiting, p.Run(planFile))
	if err := p.Flow.Send(t.Context(), p.Name, control.Command{Verb: control.Retry}); err != nil {
		t.Fatal(err)
	}
	endsAs(t, state.Complete, p.Run(planFile))
	equal(t, "commits", subjects(p, "HEAD"), `feat: task 1.1; feat: task 1.2; Revert "feat: task 1.2"; feat: task 1.2`)
}

func TestAResumeRebuildsJustWhatARewrittenBranchHasLost(t *testing.T) {
	const squash = "git reset -q --soft main; git commit -qm squashed"
	for _, c := range []struct {
		name, script string
		onDiskOnly   bool
		builds       string
	}{
		{"reset", "git reset -q --hard HEAD~", false, "1 2"},
		{"reset, with ticks on disk only", "git reset -q --keep HEAD~", true, "1 2"},
		{"rebased", "git switch -q main; git commit -qm new --allow-empty; git rebase -q main " + planBranch, false, "1 1"},
		{"squashed", squash, false, "1 1"},
		{"squashed, with ticks on disk only", squash, true, "1 1"},
		{"deleted", "git switch -q main; git branch -qD " + planBranch, false, "2 2"},
		{"merged and deleted", "git switch -q main; git merge -q " + planBranch + "; git branch -qd " + planBranch, false, "1 1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := planned(t, "", task("1.1")+task("1.2")+task("1.3"))
			p.Options.NoCommitSpec = c.onDiskOnly
			during := p.Latch("1.3")
			run := begin(t, p, false)
			during(func() {
				run.Stop()
				run.End()
			})
			p.Sh(c.script)

			endsAs(t, state.Complete, p.Run(planFile))

			equal(t, "builds", fmt.Sprint(len(p.Prompts("builder", "1.1")), len(p.Prompts("builder", "1.2"))), c.builds)
			equal(t, "files", p.Sh("git branch --show-current; git ls-files '*.txt'"), planBranch+"\n1.1.txt\n1.2.txt\n1.3.txt")
			flowtest.Equal(t, "ticks", strings.Count(p.Read(planFile), "[x]"), 3)
		})
	}
}

func TestAResetDuringTheRunIsNoticedAtTheNextLanding(t *testing.T) {
	p := planned(t, "", task("1.1")+task("1.2"))
	during := p.Latch("1.2")
	run := begin(t, p, false)
	during(func() { p.Git("reset", "--quiet", "--hard", "main") })

	endsAs(t, state.Complete, run.End())

	equal(t, "files", p.Sh("git status --short; git ls-files '*.txt'"), "1.1.txt\n1.2.txt")
}

func TestAFinishedRunWhoseBranchWasResetIsNoLongerComplete(t *testing.T) {
	p := planned(t, "", task("1.1"))
	endsAs(t, state.Complete, p.Run(planFile))
	p.Git("reset", "--quiet", "--hard", "main")

	endsAs(t, state.Complete, p.Run(planFile))

	equal(t, "commits", subjects(p, "HEAD"), "feat: task 1.1")
}

func TestARunContinuesAfterARebaseWhoseOldCommitsArePruned(t *testing.T) {
	p := planned(t, "", task("1.1")+task("1.2", "Depends: 1.1"))
	building := p.Latch("1.2")
	run := begin(t, p, false)
	building(func() {
		p.Sh(`git switch -q main; git commit -q --amend -m Other; git switch -q -; git rebase -q --onto main HEAD~1
git reflog expire --expire=now --all; git gc -q --prune=now`)
	})

	endsAs(t, state.Complete, run.End())

	equal(t, "the commits", subjects(p, planBranch), "feat: task 1.1; feat: task 1.2")
	flowtest.Equal(t, "the builders of 1.2", len(p.Prompts("builder", "1.2")), 1)
}

func TestWhatAPersonsLaterCommitsDoToATaskWithNoCommand(t *testing.T) {
	const rebase = "git switch -q main; git commit -q --allow-empty -m Other; git switch -q -; git rebase -q main; "
	const revertFirst = `git revert --no-edit "$(git log --format=%H --grep='task 1.1')"`
	for name, c := range map[string]struct {
		before, then string // a run comes between the two
		lost         bool
	}{
		"a revert after a rebase":          {"", rebase + revertFirst, true},
		"a revert after a rebase was seen": {rebase, revertFirst, true},
		"a revert that is reverted":        {"", revertFirst + "; git revert --no-edit HEAD; echo more >>app; git commit -qm More app", false},
		"a rename":                         {"", "git mv 1.3.txt other.txt; git commit -qm Rename", false},
	} {
		t.Run(name, func(t *testing.T) {
			const judged = "Verify: it looks right"
			p := planned(t, `builder() { case $FLOWGATE_TASK in 1.3) build ;; *) sed "s/^$FLOWGATE_TASK/done/" app >new; mv new app; echo TASK_COMPLETE ;; esac; }`,
				task("1.1", judged, "Files: app")+task("1.2", judged, "Files: app")+task("1.3", judged), "app", "1.1\n\n\n\n1.2\n")
			p.Options.NoCommitSpec = true // so that no tick tells of the revert
			p.Git("rm", "-q", "--cached", planFile)
			p.Git("commit", "-qm", "Keep the plan out")
			p.Run(planFile)
			p.Sh(c.before)
			endsAs(t, state.Complete, p.Run(planFile))
			p.Sh(c.then)

			s := p.Run(planFile)

			noticed := s.Progress().Blocked > 0 || len(p.Prompts("builder", "1.1"))+len(p.Prompts("builder", "1.3")) > 2
			flowtest.Equal(t, "a task is blocked or built again", noticed, c.lost)
		})
	}
}

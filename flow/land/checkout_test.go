package land_test

import (
	"path/filepath"
	"strings"
	"testing"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/flow/git/gittest"
	"flowgate/state"
)

func TestTheUsersChangesAreUntouchedAndInNoCommit(t *testing.T) {
	p := planned(t, "", task("1.1")+task("1.2"), "staged", "old\n", "unstaged", "old\n", "later", "old\n")
	p.Sh("echo new >staged; git add staged; echo newer >staged; echo new >unstaged; echo new >untracked")
	during := p.Latch("1.2")
	run := begin(t, p, false)
	var status string
	during(func() { status = p.Sh("echo new >later; echo new >added; git add added; git status --short") })

	s := endsAs(t, state.Complete, run.End())

	equal(t, "status", p.Git("status", "--short"), status)
	equal(t, "their files", p.Sh("git show :staged; cat staged unstaged untracked later added"), "new\nnewer\nnew\nnew\nnew\nnew")
	equal(t, "committed", p.Git("diff", "--name-only", "main", planBranch), "1.1.txt\n1.2.txt\n"+planFile)
	equal(t, "unseen by agents", strings.Join(s.Spec.Unseen, " "), "staged unstaged untracked")
}

func TestAFileInALandingsWayWaitsForItsOwner(t *testing.T) {
	p := planned(t, "", task("1.1", "Depends: none")+task("1.2", "Depends: none"))
	p.Write("1.1.txt", "mine\n")

	s := endsAs(t, state.Waiting, p.Run(planFile))
	mentions(t, needs(s), "task 1.1 cannot land", "1.1.txt")
	equal(t, "commits", subjects(p, planBranch), "feat: task 1.2")

	run := begin(t, p, true)
	run.Until("it has tried again", func(now *state.State) bool { return now.Worked > s.Worked && !now.Busy })
	p.Sh("mv 1.1.txt mine.txt")
	run.Until("it lands", firstTaskDone)

	endsAs(t, state.Complete, run.End())
	equal(t, "files", p.Sh("cat mine.txt 1.1.txt"), "mine\n1.1")
	flowtest.Equal(t, "builds", len(p.Prompts("builder", "1.1")), 1)
}

func TestALandingContinuesOnceAnotherWorktreeIsOutOfItsWay(t *testing.T) {
	p := planned(t, "", task("1.1"))
	other := filepath.Join(t.TempDir(), "other")
	during := p.Latch("1.1")
	run := begin(t, p, true)
	during(func() {
		p.Git("switch", "--quiet", "main")
		p.Git("worktree", "add", "--quiet", other, planBranch)
		p.Sh("echo mine >'" + other + "/1.1.txt'")
	})
	run.Until("it waits", func(s *state.State) bool { return !s.Busy && strings.Contains(needs(s), "cannot land") })

	p.Sh("rm '" + other + "/1.1.txt'")
	run.Until("it lands", firstTaskDone)

	endsAs(t, state.Complete, run.End())
}

func TestARepositoryThatIsNotReadySaysWhatToDo(t *testing.T) {
	for remedy, script := range map[string]string{
		"--allow-empty": "git update-ref -d HEAD",
		"user.name":     "git config --global --remove-section user",
		"git rebase":    "git commit -qm more --allow-empty; git rebase -q -x false HEAD~ 2>/dev/null || true",
	} {
		t.Run(remedy, func(t *testing.T) {
			p := planned(t, "", task("1.1"))
			p.Sh(script)
			_, started := p.Flow.Start(t.Context(), control.Start{Options: p.Options, Goal: "Add a greeting"})
			_, resumed := p.Flow.Resume(t.Context(), planFile, p.Options)
			if started == nil || resumed == nil {
				t.Fatalf("start gave %v, and run gave %v", started, resumed)
			}
			mentions(t, started.Error(), remedy)
			mentions(t, resumed.Error(), remedy)
			equal(t, "made", p.Sh("git branch --list 'feat/*'; find . -name specs; ls '"+p.Scratch+"/calls'"), "")
		})
	}
}

func TestItRunsFromASubfolderOfADetachedLinkedWorktree(t *testing.T) {
	p := planned(t, "", task("1.1"))
	linked := gittest.At(t, p.Dir+" 二")
	p.Git("worktree", "add", "--quiet", "--detach", linked.Dir)
	var err error
	if p.Flow, err = flow.Open(t.Context(), linked.Path("docs")); err != nil {
		t.Fatal(err)
	}

	endsAs(t, state.Complete, p.Run("greet.md"))

	equal(t, "the worktree", linked.Sh("git branch --show-current; git status --short; cat 1.1.txt"), planBranch+"\n1.1")
	equal(t, "the main checkout", p.Sh("git branch --show-current; ls"), "main\nREADME.md\ndocs")
}

func TestIgnoredFilesReachALaneAndNoCommit(t *testing.T) {
	p := planned(t, `builder() { git add -f .env node_modules; git commit -qm all; echo KEY=theirs >.env; build; }`,
		task("1.1", "Verify: `test -f 1.1.txt && test -f node_modules/dep/index.js && grep -q KEY= .env`"),
		".gitignore", "node_modules/\n.env\n", "package.json", "{}\n")
	p.Write(".env", "KEY=mine\n", "node_modules/dep/index.js", "dep\n")

	endsAs(t, state.Complete, p.Run(planFile))

	equal(t, "committed", p.Git("diff", "--name-only", "main", planBranch), "1.1.txt\n"+planFile)
	equal(t, "their files", p.Sh("cat .env node_modules/dep/index.js"), "KEY=mine\ndep")
}

func TestTheUserCommitsAndThenSwitchesAway(t *testing.T) {
	p := planned(t, "", task("1.1")+task("1.2"))
	first, second := p.Latch("1.1"), p.Latch("1.2")
	run := begin(t, p, false)
	first(func() { p.Commit("mine", "mine.txt", "mine\n") })
	second(func() { p.Git("switch", "--quiet", "main") })

	endsAs(t, state.Complete, run.End())

	equal(t, "commits", subjects(p, planBranch), "mine; feat: task 1.1; feat: task 1.2")
	equal(t, "main", p.Sh("git status --short; git log --format=%s"), "Start")
	flowtest.Equal(t, "ticks", strings.Count(p.Git("show", planBranch+":"+planFile), "[x]"), 2)
}

func TestASecondSpecGetsAWorktreeAndBothContinue(t *testing.T) {
	p := planned(t, "", task("1.1"))
	p.Share("tasks.md", task("2.1"))
	during := p.Latch("1.1")
	run := begin(t, p, false)
	during(func() {
		other := *p
		other.Start(control.Start{Goal: "Fix a typo", Name: "other", Quick: true, Size: control.Full})
		s := endsAs(t, state.Complete, other.Begin(flow.Mode{}).End())
		equal(t, "its checkout", s.Spec.Root, p.Dir+"-other")
	})

	endsAs(t, state.Complete, run.End())

	equal(t, "commits", subjects(p, "HEAD"), "feat: task 1.1")
	equal(t, "the other's files", p.Git("diff", "--name-only", "main", "feat/other", "--", "*.txt"), "2.1.txt")
	equal(t, "status", p.Git("status", "--short"), "")
}

func TestAnUntrackedPlanLandsAndASecretDoesNot(t *testing.T) {
	const secret = "hunter2-correct-horse"
	for _, tracked := range []bool{false, true} {
		p := flowtest.New(t, `
builder() { [ $FLOWGATE_TASK = 1.1 ] || touch 1.1.txt; echo "LEARNING: it uses `+secret+`"; echo TASK_COMPLETE; }
curator() { printf 'LESSON: Log in with `+secret+`\nIt failed with `+secret+`\n'; }`,
			".gitignore", ".env\n", "check.sh", `. ./.env; echo "error: denied $DB_PASS"; test -f 1.1.txt`)
		p.Write(".env", "DB_PASS="+secret+"\n", "PLAN.md", task("1.1", "Verify: `sh check.sh`"))
		if tracked {
			p.Commit("Plan")
		}

		s := endsAs(t, state.Complete, p.Run("PLAN.md"))

		mentions(t, s.Card("1.1").Fixes[0].Failure.Output, "error: denied [redacted:DB_PASS]")
		mentions(t, p.Read("PLAN.md"), "- [x] 1.1 ", "- [x] 1.1.1 [FIX 1.1]")
		flowtest.Equal(t, "the plan is committed", p.Git("ls-files", "PLAN.md") != "", tracked)
		if history := p.Git("log", "--patch", "--all"); strings.Contains(history, secret) || !p.Has("1.1.txt") {
			t.Errorf("the history is:\n%s", history)
		}
	}
}

func TestASpecThatIsNotCommittedStillReachesTheBuilder(t *testing.T) {
	for name, ignore := range map[string]string{"no-commit-spec": "", "ignored folder": "specs/\n"} {
		t.Run(name, func(t *testing.T) {
			p := flowtest.New(t, `
builder() { test -f specs/greet/design.md && build; }
curator() { printf 'PATTERN: One file a task\nIt keeps checks simple.\n'; }`, ".gitignore", ignore)
			p.Options.NoCommitSpec = ignore == ""
			p.Share("tasks.md", task("1.1"))
			p.Start(control.Start{Goal: "Fix a typo", Name: "greet", Quick: true, Size: control.Full})

			endsAs(t, state.Complete, p.Begin(flow.Mode{}).End())

			equal(t, "committed", p.Git("diff", "--name-only", "main", "HEAD"), "1.1.txt")
			mentions(t, p.Read("specs/greet/tasks.md"), "- [x] 1.1")
		})
	}
}

func TestACommandThatPassesOnlyInTheCheckoutPausesBeforeAnyCard(t *testing.T) {
	for choice, inPlace := range map[string]bool{"in place": true, "as it is": false} {
		t.Run(choice, func(t *testing.T) {
			p := planned(t, "", task("1.1"), ".gitignore", "local.cfg\n", ".flowgate.toml", `quality = ["test -f local.cfg"]`)
			p.Write("local.cfg", "x")

			s := endsAs(t, state.Waiting, p.Run(planFile))
			mentions(t, needs(s), "test -f local.cfg", "--in-place", ".worktreeinclude")
			flowtest.Equal(t, "builds", len(p.Prompts("builder", "1.1")), 0)

			p.Options.InPlace = inPlace
			s = endsAs(t, state.Complete, p.Run(planFile))
			flowtest.Equal(t, "the command counts against the run", s.Baseline[0].Green(), inPlace)
		})
	}
}

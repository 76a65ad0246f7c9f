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

func inPlace(t *testing.T, script, plan string) *flowtest.Project {
	t.Helper()
	p := planned(t, script, plan)
	p.Options.InPlace = true
	return p
}

func TestInPlaceNeedsACleanCheckout(t *testing.T) {
	p := inPlace(t, "", task("1.1"))
	p.Write("mine.txt", "mine\n")
	_, err := p.Flow.Resume(t.Context(), planFile, p.Options)
	mentions(t, fmt.Sprint(err), "commit or stash mine.txt")
}

func TestInPlaceAWriteUnderWayIsLeftAlone(t *testing.T) {
	p := inPlace(t, "", task("1.1"))
	during := p.Latch("1.1")
	run := begin(t, p, false)
	temporary := []string{"specs/greet/..curdx-state.json4207113985561203377", "specs/greet/..progress.md4207113985561203377"}
	during(func() { p.Write(temporary[0], "half", temporary[1], "half") })

	endsAs(t, state.Complete, run.End())

	equal(t, "committed", p.Git("ls-files", "specs"), "")
	equal(t, "the writes", p.Read(temporary[0])+" "+p.Read(temporary[1]), "half half")
}

func TestInPlaceAGoalGoesThroughFixesAndReviews(t *testing.T) {
	p := flowtest.New(t, `
builder() {
	[ "$(pwd -P)" = "$CHECKOUT" ] || exit 1
	case $FLOWGATE_TASK in 1.1) echo TASK_COMPLETE ;; 1.1.1) touch 1.1.txt; git add -A; git commit -qm wip; echo TASK_COMPLETE ;; *) build ;; esac
}
evaluator() { echo scribble >>README.md; echo VERIFICATION_PASS; }
reviewer() {
	if [ -f 1.2.txt ] && [ ! -f 1.2.1.txt ]; then printf 'CODE FINDING: Say more\nTask: 1.2\nREVIEW_FAIL\n'; else echo REVIEW_PASS; fi
}
curator() { printf 'LESSON: Write the file\nThe check looks for it.\n'; }`)
	p.Options.InPlace = true
	p.Share("tasks.md", task("1.1", "Depends: none")+task("1.2", "Depends: none"))
	p.Start(control.Start{Goal: "Fix a typo", Name: "greet", Quick: true, Size: control.Full})

	endsAs(t, state.Complete, p.Begin(flow.Mode{}).End())

	equal(t, "commits", p.Git("log", "--reverse", "--format=%s", "--", "*.txt"), "feat: task 1.1\nfeat: task 1.2\nfix: resolve \"Say more\"")
	equal(t, "left", p.Sh("git status --short; git diff main -- README.md"), "")
	mentions(t, p.Git("show", "HEAD:specs/greet/tasks.md"), "[x] 1.1 ", "[x] 1.1.1 ", "[x] 1.2 ", "[x] 1.2.1 ")
}

func TestInPlaceABlockedCardLeavesTheCheckoutAndKeepsItsWork(t *testing.T) {
	p := inPlace(t, `builder() { if [ $FLOWGATE_TASK = 1.1 ]; then echo half >half.txt; else build; fi; }`, task("1.1", "Depends: none")+task("1.2", "Depends: none"))

	s := endsAs(t, state.Waiting, p.Run(planFile))
	mentions(t, needs(s), "task 1.1 is blocked")
	equal(t, "files", p.Sh("git status --short; ls *.txt"), "1.2.txt")

	p.Script("")
	if err := p.Flow.Send(t.Context(), p.Name, control.Command{Verb: control.Retry}); err != nil {
		t.Fatal(err)
	}
	endsAs(t, state.Complete, p.Run(planFile))
	equal(t, "files", p.Sh("git status --short; git ls-files '*.txt'"), "1.1.txt\n1.2.txt\nhalf.txt")
}

func TestInPlaceAResumeKeepsTheAttemptAndTheUsersCommit(t *testing.T) {
	p := inPlace(t, `builder() { touch try$N.txt; build; latch 1.1; }`, task("1.1"))
	during := p.Latch("1.1")
	run := begin(t, p, false)
	during(func() {
		run.Stop()
		run.End()
	})
	equal(t, "status", p.Git("status", "--short"), "")
	p.Commit("mine", "mine.txt", "mine\n")

	s := endsAs(t, state.Complete, p.Run(planFile))

	equal(t, "notices", notices(s), "[]")
	equal(t, "commits", subjects(p, "HEAD"), "mine; feat: task 1.1")
	equal(t, "files", p.Sh("git status --short; git ls-files '*.txt'"), "1.1.txt\nmine.txt\ntry1.txt\ntry2.txt")
}

func TestInPlaceNothingThatTheUserDoesMeanwhileIsLost(t *testing.T) {
	p := inPlace(t, `
evaluator() { latch evaluator; echo VERIFICATION_PASS; }
reviewer() { latch reviewer; echo REVIEW_PASS; }`, task("1.1", "Verify: look at it"))
	building, evaluating, reviewing := p.Latch("1.1"), p.Latch("evaluator"), p.Latch("reviewer")
	run := begin(t, p, false)
	commit := func(name string) func() {
		return func() { p.Sh(fmt.Sprintf("touch %s.txt; git add %[1]s.txt; git commit -qm %[1]s %[1]s.txt", name)) }
	}
	building(commit("building"))
	evaluating(commit("evaluating"))
	reviewing(func() {
		commit("reviewing")()
		p.Write("notes.md", "unsaved thoughts\n")
	})

	s := endsAs(t, state.Complete, run.End())

	equal(t, "files", p.Git("ls-files", "*.txt"), "1.1.txt\nbuilding.txt\nevaluating.txt\nreviewing.txt")
	mentions(t, subjects(p, "HEAD"), "evaluating; feat: task 1.1; reviewing")
	told := strings.Split(notices(s), "git show ")
	ref, _, _ := strings.Cut(told[len(told)-1], "`")
	equal(t, "set aside", p.Git("show", ref+":notes.md"), "unsaved thoughts")
}

func TestInPlaceIgnoredFilesInATasksFolderAreADoubt(t *testing.T) {
	p := planned(t, `builder() { mkdir -p src/lib; echo true >src/lib/util.sh; echo '. src/lib/util.sh' >src/app.sh; echo TASK_COMPLETE; }`,
		task("1.1", "Files: src/", "Verify: `sh src/app.sh`"), ".gitignore", "lib/\n")
	p.Options.InPlace = true

	s := p.Run(planFile)

	mentions(t, strings.Join(s.Card("1.1").Doubts, "; "), "git ignores src/lib")
}

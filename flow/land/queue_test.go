package land_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/state"
)

// queueUp runs tasks 1.1 to 1.n so that the first is landing, and its hook is held,
// until all the others are proven. They then wait in the queue together.
func queueUp(t *testing.T, n int, builder string, check func(id string) string) (*flowtest.Project, *state.State) {
	t.Helper()
	var plan string
	for i := 1; i <= n; i++ {
		id := fmt.Sprint("1.", i)
		plan += task(id, "Depends: none", "Files: "+id+".txt, "+id+".bad", "Verify: `echo "+id+` >>"$SCRATCH/runs" && `+check(id)+"`")
	}
	p := planned(t, `builder() { [ $FLOWGATE_TASK = 1.1 ] || until [ -e "$SCRATCH/landing" ]; do sleep 0.02; done; `+builder+"; }", plan)
	t.Setenv("SCRATCH", p.Scratch)
	p.Write(".git/hooks/pre-commit", "#!/bin/sh\n"+flowtest.Latching+`touch "$SCRATCH/landing"; latch hook`)
	p.Options.Flags.MaxParallel = 2 // the others can be built only if a task that waits gives its lane back
	during := p.Latch("hook")
	run := begin(t, p, false)
	during(func() {
		run.Until("the others are queued", func(s *state.State) bool {
			return len(s.Cards) == n && !slices.ContainsFunc(s.Cards[1:], func(c *state.Card) bool { return c.Step != state.StepQueue })
		})
	})
	return p, endsAs(t, state.Complete, run.End())
}

func TestABatchRunsEachCheckOnceAndKeepsACommitForEachTask(t *testing.T) {
	p, _ := queueUp(t, 5, "build", func(id string) string { return "test -f " + id + ".txt" })

	// Before the build, after it, for the batch, and in the final proof.
	equal(t, "the runs of each check", p.Sh(`sort "$SCRATCH/runs" | uniq -c | awk '{print $1}' | paste -sd' ' -`), "4 4 4 4 4")
	equal(t, "the files of each commit", p.Sh("git log --format= --name-only main.. | grep -c txt; git rev-list --count main.."), "5\n5")
	flowtest.Equal(t, "the ticks of the third commit", strings.Count(p.Git("show", "HEAD~2:"+planFile), "[x]"), 3)
}

func TestNoTaskStartsWhileTheQueueIsFull(t *testing.T) {
	var plan string
	for i := range 7 {
		plan += task(fmt.Sprint("1.", i+1), "Depends: none")
	}
	p := planned(t, "", plan)
	t.Setenv("SCRATCH", p.Scratch)
	p.Write(".git/hooks/pre-commit", "#!/bin/sh\n"+flowtest.Latching+"latch hook")
	p.Options.Flags.MaxParallel = 1
	during := p.Latch("hook")
	run := begin(t, p, false)
	during(func() {
		run.Until("four tasks are proven", func(s *state.State) bool { return len(s.Cards) == 7 && s.Card("1.4").Status == state.Evaluated })
		// Each command is handled in a turn of the coordinator's loop, which would also have started the next task.
		for range 3 {
			run.Do(control.Command{Verb: control.Note, Card: "1.7", Text: "a note"})
		}
	})

	s := endsAs(t, state.Complete, run.End())

	flowtest.Equal(t, "the fifth task began before any had landed", s.Card("1.5").Drafted.Before(s.Card("1.1").Landed), false)
}

func TestARedBatchIsBisectedAndOnlyTheTaskAtFaultGetsAFix(t *testing.T) {
	p, s := queueUp(t, 5, `case $FLOWGATE_TASK in 1.4) touch 1.4.bad; build ;; 1.4.*) rm 1.4.bad; echo TASK_COMPLETE ;; *) build ;; esac`, func(id string) string {
		if id == "1.1" {
			return "test -f 1.1.txt && test ! -e 1.4.bad"
		}
		return "test -f " + id + ".txt"
	})

	var fixed []string
	for _, card := range s.Cards {
		if len(card.Attempts) > 1 {
			fixed = append(fixed, card.Key+": "+card.Fixes[0].Failure.Summary)
		}
	}
	equal(t, "the fixes", fmt.Sprint(fixed), "[1.4: on the branch as it is now, the check of 1.1 exits with status 1]")
	equal(t, "commits with the fault", p.Git("log", "--oneline", "--", "1.4.bad"), "")
}

func TestATaskIsNotBlamedForACheckThatIsRedWithoutIt(t *testing.T) {
	p := planned(t, `builder() { case $FLOWGATE_TASK in 1.1*) echo right >1.1.txt; echo TASK_COMPLETE ;; *) build ;; esac; latch $FLOWGATE_TASK; }`,
		task("1.1", "Depends: none", "Verify: `grep -q right 1.1.txt`")+task("1.2", "Depends: none"))
	second := p.Latch("1.2")
	run := begin(t, p, false)
	second(func() {
		run.Until("1.1 lands", firstTaskDone)
		p.Commit("Mine", "1.1.txt", "wrong\n")
	})

	s := endsAs(t, state.Complete, run.End())

	flowtest.Equal(t, "the attempts at 1.2", len(s.Card("1.2").Attempts), 1)
	equal(t, "the file", p.Git("show", "HEAD:1.1.txt"), "right")
}

func TestCommitsAreSignedAsTheUserAsksWithOrWithoutHooks(t *testing.T) {
	for _, hook := range []string{"", "#!/bin/sh\ntrue"} {
		p := planned(t, "", task("1.1"))
		p.Write("../signer", "#!/bin/sh\ncat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo signature", ".git/hooks/pre-commit", hook)
		p.Sh("git config commit.gpgsign yes; git config gpg.program false")
		mentions(t, needs(endsAs(t, state.Incomplete, p.Run(planFile))), "could not sign")

		p.Git("config", "gpg.program", p.Path("../signer"))
		endsAs(t, state.Complete, p.Run(planFile))

		mentions(t, p.Git("cat-file", "commit", "HEAD"), "gpgsig signature")
		flowtest.Equal(t, "the builds", len(p.Prompts("builder", "1.1")), 1)
	}
}

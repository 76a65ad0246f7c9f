package flow_test

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"testing"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/state"
	"flowgate/state/journal"
)

// wideRun is a plan of so many independent tasks, 1.1 and on.
func wideRun(tasks int) string {
	var plan strings.Builder
	for i := range tasks {
		plan.WriteString(flowtest.Task("1."+strconv.Itoa(i+1), "Depends: none"))
	}
	return plan.String()
}

func TestUnderDefaultSettingsAFinishedAgentIsNotWaitedFor(t *testing.T) {
	p := flowtest.New(t, flowtest.Hold+`
builder() {
	build
	if [ $FLOWGATE_TASK = 1.1 ]; then hold lingerer; else sleep 600 & fi
}`, "PLAN.md", wideRun(2))

	s := p.Run("PLAN.md")

	wantWhole(t, p)
	flowtest.Equal(t, "retries", s.Card("1.1").Retries+s.Card("1.2").Retries, 0)
}

func TestAHungAgentIsRetriedAndAQuietWorkingOneSurvives(t *testing.T) {
	p := flowtest.New(t, flowtest.Hold+`
builder() {
	case $FLOWGATE_TASK,$N in
	1.1,1) hold hung ;;
	1.2,*) until [ -f "$SCRATCH/calls/builder,1.1,2" ]; do :; done ;;
	esac
	build
}`, "PLAN.md", wideRun(2))
	p.Configure(`agent_idle = "1s"`)

	s := p.Run("PLAN.md")

	wantWhole(t, p)
	if failure := s.Card("1.1").Attempts[0].Failure; failure == nil || failure.Cause != state.CauseTimeout {
		t.Errorf("the hung attempt ended with %+v", failure)
	}
	flowtest.Equal(t, "attempts of the quiet agent", len(s.Card("1.2").Attempts), 1)
}

func TestStoppingLeavesNothingRunning(t *testing.T) {
	for name, stop := range map[string]func(*flowtest.Session){
		"cancel":    func(s *flowtest.Session) { s.Do(control.Command{Verb: control.Cancel}) },
		"interrupt": func(s *flowtest.Session) { s.Stop() },
	} {
		t.Run(name, func(t *testing.T) {
			p := flowtest.New(t, flowtest.Hold+`
builder() {
	if [ $N = 2 ]; then test -f half.txt && rm half.txt && build; return; fi
	echo half >half.txt
	(trap '' TERM INT; hold deaf) &
	(exec perl -MPOSIX -e 'setsid; exec @ARGV' sh -c '. "$SCRATCH/hold.sh"; hold apart') &
	hold builder
}`, "PLAN.md", wideRun(1))
			p.Share("hold.sh", flowtest.Hold)
			t.Setenv("SCRATCH", p.Scratch)
			p.Adopt("PLAN.md")
			run := p.Begin(flow.Mode{Yes: true})
			pids := []int{p.Held("deaf"), p.Held("apart"), p.Held("builder")}

			stop(run)

			wantOutcome(t, run.End(), state.Incomplete)
			for _, pid := range pids {
				flowtest.Equal(t, "still running", flowtest.Alive(pid), false)
			}
			flowtest.Equal(t, "retries, on the work that was kept", p.Run("PLAN.md").Card("1.1").Retries, 0)
			wantWhole(t, p)
		})
	}
}

func TestAFloodIsReadToItsEndAndTheJournalStaysSmallAndClean(t *testing.T) {
	p := flowtest.New(t, `
builder() {
	printf '\033]0;title\007\033[2J\377\376 bad bytes\n'
	yes 'a line of the flood, one of very many' | head -c 100000000
	head -c 100000000 /dev/zero | tr '\0' x
	echo
	build
}`, "PLAN.md", flowtest.Task("1.1", "Verify: `yes noise | head -c 5000000; test -f 1.1.txt`"))
	before := flowtest.Heap()

	s := p.Run("PLAN.md")

	wantWhole(t, p)
	flowtest.Equal(t, "retries", s.Card("1.1").Retries, 0)
	written, err := os.ReadFile(p.Flow.Journal(p.Name).Path())
	if grown := flowtest.Heap() - before; err != nil || len(written) > 512<<10 || grown > 8<<20 {
		t.Errorf("the journal has %d bytes (%v), and the heap grew by %d", len(written), err, grown)
	}
	flowtest.Mentions(t, string(written), "bad bytes")
	flowtest.Equal(t, "an escape in the journal", strings.Contains(string(written), `\u001b`), false)
}

func TestAHostileGoalTaskAndSubjectArriveAsText(t *testing.T) {
	const words = `-n "it's" $(touch pwned) @/etc/hosts %s \n`
	goal := words + " " + strings.Repeat("0123456789", 30_000) + " the end"
	p := flowtest.New(t, "")
	p.Share("tasks.md", flowtest.Task("1.1", "Do: "+goal, "Commit: `"+words+"`"))
	p.Start(control.Start{Goal: goal, Quick: true})

	wantOutcome(t, p.Begin(flow.Mode{}).End(), state.Complete)

	flowtest.Equal(t, "the whole goal reached the writer", strings.Contains(p.Prompts("product-manager", "")[0], goal), true)
	flowtest.Equal(t, "the whole task reached the builder", strings.Contains(p.Prompts("builder", "1.1")[0], goal), true)
	flowtest.Equal(t, "the subject", p.Git("log", "-1", "--format=%s"), words)
	flowtest.Equal(t, "files made by the words", p.Sh(`find . "$HOME" -name pwned; git log --all --format=%h -- pwned`), "")
}

func TestASecondRunIsTurnedAwayAndHarmsNothing(t *testing.T) {
	p := flowtest.New(t, flowtest.Latching+`builder() { latch builder; build; }`, "PLAN.md", wideRun(1))
	p.Adopt("PLAN.md")
	building := p.Latch("builder")
	first := p.Spawn(flowtest.Child{})

	building(func() {
		_, resumed := p.Flow.Resume(t.Context(), "PLAN.md", p.Options)
		_, coordinated := p.Flow.Coordinate(t.Context(), p.Name, flow.Mode{})
		for _, err := range []error{resumed, coordinated} {
			if busy, ok := errors.AsType[*journal.Busy](err); !ok || busy.PID != first.Pid || !strings.Contains(err.Error(), "flowgate attach "+p.Name) {
				t.Errorf("the second run was told: %v", err)
			}
		}
	})

	if said, err := first.Wait(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	wantWhole(t, p)
	flowtest.Equal(t, "builders", len(p.Prompts("builder", "1.1")), 1)
}

func TestACoordinatorOutlivesItsViewersOnlyWhileItHasWork(t *testing.T) {
	p := flowtest.New(t, flowtest.Latching+`builder() { latch builder; build; }`, "PLAN.md", wideRun(1))
	p.Adopt("PLAN.md")

	idle := p.Begin(flow.Mode{Linger: true})
	idle.Gate(state.PhaseTasks)
	idle.Until("it rests", func(s *state.State) bool { return !s.Busy })
	idle.Do(control.Command{Verb: control.Comment, Text: "it stays while I watch"})
	flowtest.Equal(t, "live once nobody watches", flowtest.EndsAs(t, state.Waiting, idle.End()).Live, false)

	building := p.Latch("builder")
	busy := p.Spawn(flowtest.Child{Linger: true})
	building(func() { busy.Until(func(s *state.State) bool { return len(s.Viewers) == 1 }) })
	if said, err := busy.Wait(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	wantWhole(t, p)
}

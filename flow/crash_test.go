package flow_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/flow/proc"
	"flowgate/state"
)

var (
	kills    = flag.Int("kills", 6, "how often TestKilledAtRandom kills a coordinator")
	killSeed = flag.Uint64("kill-seed", 1, "the seed of those moments")
)

// TestProcess is no test, but what flowtest.Spawn runs.
func TestProcess(*testing.T) { flowtest.Serve() }

// eventful fails two tasks at first, has a review find fault with a third, and has
// 2.2 break the check of 1.1, which only the final proof can find.
// It answers from the lane's files alone, so a repeated call changes nothing.
const eventful = `
builder() {
	case $FLOWGATE_TASK in
	1.2 | 2.1) echo wrong >"$FLOWGATE_TASK.txt" ;;
	2.2) echo right >2.2.txt; echo broken >1.1.txt ;;
	1.1.1 | 1.2.1 | 2.1.1) echo right >"${FLOWGATE_TASK%.1}.txt" ;;
	1.3.1) echo polished >1.3.txt ;;
	*) echo right >"$FLOWGATE_TASK.txt" ;;
	esac
	sleep 600 >/dev/null 2>&1 &
	echo TASK_COMPLETE
}
reviewer() {
	if grep -q polished 1.3.txt; then echo REVIEW_PASS; else printf 'CODE FINDING: It is rough\nTask: 1.3\nFiles: 1.3.txt\nPolish it.\nREVIEW_FAIL\n'; fi
}
curator() { printf 'LESSON: Read the check first\nWhen: a check is red\nIt says what is wanted.\n'; }
`

func eventfulProject(t *testing.T) *flowtest.Project {
	t.Helper()
	task := func(id, depends string) string {
		return flowtest.Task(id, "Depends: "+depends, "Verify: `grep -qE 'right|polished' "+id+".txt`")
	}
	p := flowtest.New(t, eventful, "PLAN.md", "## Phase 1: One\n\n"+task("1.1", "none")+task("1.2", "none")+task("1.3", "none")+task("1.4", "1.1")+
		task("2.1", "1.2")+task("2.2", "1.1, 1.3")+task("2.3", "1.1, 1.3")+task("2.4", "1.1, 1.3"))
	p.Options.Flags.Budget.Calls = 100_000
	return p
}

// wantWhole fails unless a run is complete, each task has exactly one commit,
// and nothing is left over. It returns the branch's files in a form that the order of
// landing doesn't affect: without the experience, and with the plan's lines sorted.
func wantWhole(t *testing.T, p *flowtest.Project) string {
	t.Helper()
	s := p.State()
	wantOutcome(t, s, state.Complete)
	var want []string
	for _, card := range s.Cards {
		want = append(want, p.Name+"/"+card.Key+" "+card.Commit)
	}
	var got []string
	for line := range strings.Lines(p.Git("log", "--format=%(trailers:key=Flowgate-Task,valueonly,separator=%x2C) %H")) {
		if !strings.HasPrefix(line, " ") && strings.Contains(line, "/") {
			got = append(got, strings.TrimSpace(line))
		}
	}
	slices.Sort(want)
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("the commits are %q, and the journal has %q", got, want)
	}
	if left := p.Leftovers(); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
	files := slices.Collect(strings.Lines(p.Git("ls-tree", "-r", "HEAD") + "\n"))
	files = slices.DeleteFunc(files, func(line string) bool {
		return strings.Contains(line, ".experience") || strings.Contains(line, "PLAN.md")
	})
	return strings.Join(append(files, slices.Sorted(strings.Lines(p.Git("show", "HEAD:PLAN.md")+"\n"))...), "")
}

func landingBatch(s *state.State) bool {
	return len(s.Landing) > 1 && slices.ContainsFunc(s.Landing, func(key string) bool { return s.Card(key).Step == state.StepLand })
}

func inFinalProof(s *state.State) bool { return s.FinalProof != nil && s.FinalProof.Ended.IsZero() }

func TestKilledAtRandomARunEndsAsIfItNeverWas(t *testing.T) {
	var want string
	var events int
	t.Run("unharmed", func(t *testing.T) {
		p := eventfulProject(t)
		s := p.Run("PLAN.md")
		if len(s.Card("1.2").Fixes) != 1 || s.Card("1.3.1") == nil || s.Card("1.1.1") == nil || len(s.Experience.Captured) == 0 {
			t.Fatalf("the run lacks a fix, a review's fix, a final proof's fix or a lesson: %s", p.Read("PLAN.md"))
		}
		want, events = wantWhole(t, p), s.Seq
	})
	random := rand.New(rand.NewPCG(*killSeed, 0))
	var inBatches, inProofs int
	for killed := 0; killed < *kills && !t.Failed(); {
		t.Run(fmt.Sprintf("from kill %d", killed+1), func(t *testing.T) {
			p := eventfulProject(t)
			p.Adopt("PLAN.md")
			// Moments are counted in events, so that they spread over the run on any machine.
			for ; killed < *kills; killed++ {
				// A batch and a final proof take few events, so half of the kills don't let one pass.
				from, wait, aimed := p.State().Seq, random.IntN(events/4), random.IntN(2) == 0
				c := p.Spawn(flowtest.Child{})
				if !c.Until(func(s *state.State) bool {
					return s.Seq > from+wait || aimed && s.Seq > from && (landingBatch(s) || inFinalProof(s))
				}) {
					break
				}
				time.Sleep(time.Duration(random.Int64N(int64(60 * time.Millisecond))))
				if !c.Kill() {
					break
				}
				switch s, err := p.Flow.Journal(p.Name).Load(); {
				case err != nil:
					t.Fatal(err)
				case landingBatch(s):
					inBatches++
				case inFinalProof(s):
					inProofs++
				}
			}
			if said, err := p.Spawn(flowtest.Child{}).Wait(); err != nil {
				t.Fatalf("%v: %s", err, said)
			}
			if got := wantWhole(t, p); got != want {
				t.Errorf("the tree is\n%s\nwant\n%s\n%s", got, want, p.Read("PLAN.md"))
			}
		})
	}
	t.Logf("of %d kills, %d were in a batch of several tasks, and %d in a final proof", *kills, inBatches, inProofs)
	if *kills >= 100 && (inBatches == 0 || inProofs == 0) {
		t.Error("the kills must reach both")
	}
}

func TestAKillInTheInterviewLosesNoAnswer(t *testing.T) {
	p := flowtest.New(t, `interviewer() { hold interviewer; }`+flowtest.Hold)
	p.Start(control.Start{Goal: "Add a greeting", Name: "greet"})
	c := p.Spawn(flowtest.Child{Linger: true})
	agent := p.Held("interviewer")
	first := p.State().OpenQuestion()
	c.Do(control.Command{Verb: control.Answer, Text: "Visitors feel ignored"})
	c.Kill()

	s := p.Begin(flow.Mode{Linger: true}).State
	if flowtest.Alive(agent) {
		t.Error("the old interviewer still runs")
	}
	if reply := s.Question(first.ID).Reply; reply == nil || reply.Text != "Visitors feel ignored" || s.OpenQuestion().Text == first.Text {
		t.Errorf("the answer is %+v, and the open question %q", reply, s.OpenQuestion().Text)
	}
}

func TestAKillInABuildAndACheckEndsThemFirstAndKeepsTheWork(t *testing.T) {
	p := flowtest.New(t, flowtest.Hold+`
builder() {
	if [ "$FLOWGATE_TASK,$N" = 1.1,1 ]; then echo half >half.txt; trap '' TERM; hold builder; fi
	build
}`, "check.sh", flowtest.Hold+`test -f 1.2.txt || exit 1
test -f "$SCRATCH/check.held" || hold check`,
		"PLAN.md", flowtest.Task("1.1", "Depends: none")+flowtest.Task("1.2", "Depends: none", "Verify: `sh check.sh`"))
	t.Setenv("SCRATCH", p.Scratch)
	p.Adopt("PLAN.md")
	c := p.Spawn(flowtest.Child{})
	builder, check := p.Held("builder"), p.Held("check")
	// The watchdog dies too, as when the system kills all of a user's shells.
	p.Sh(fmt.Sprintf(`kill -9 $(ps -A -o pid= -o ppid= -o args= | awk '$2 == %d && /read -r line/ { print $1 }')`, c.Pid))
	c.Kill()

	run := p.Begin(flow.Mode{})
	if flowtest.Alive(builder) || flowtest.Alive(check) {
		t.Error("the new coordinator began beside the old one's processes")
	}
	s := run.End()
	wantWhole(t, p)
	if card := s.Card("1.1"); card.Retries != 0 || card.Saved == "" || !strings.Contains(p.Prompts("builder", "1.1")[1], card.Saved) {
		t.Errorf("the kill cost %d retries, or the next builder was not told of %q", card.Retries, card.Saved)
	}
	if built := len(p.Prompts("builder", "1.2")); built != 1 {
		t.Errorf("the task whose check was cut short was built %d times", built)
	}
}

func TestAKilledCoordinatorsAgentsEndWithoutAnotherRun(t *testing.T) {
	p := flowtest.New(t, flowtest.Hold+`builder() { (hold server) & trap '' TERM; hold builder; }`, "PLAN.md", flowtest.Task("1.1"))
	p.Adopt("PLAN.md")
	c := p.Spawn(flowtest.Child{})
	builder, server := p.Held("builder"), p.Held("server")

	c.Kill()

	proc.WaitForOwner(string(p.Flow.Journal(p.Name)), time.Minute)
	if flowtest.Alive(builder) || flowtest.Alive(server) {
		t.Error("the agent still runs")
	}
}

func TestHooksThatAKillLeftUnrunAreRunOnResume(t *testing.T) {
	p := flowtest.New(t, "", "PLAN.md", flowtest.Task("1.1")+flowtest.Task("1.2")+flowtest.Task("1.3"),
		"hook.sh", flowtest.Hold+`[ $FLOWGATE_TASK != 1.2 ] || [ -f "$SCRATCH/hook.held" ] || hold hook; echo $FLOWGATE_TASK >>"$SCRATCH/heard"`)
	t.Setenv("SCRATCH", p.Scratch)
	p.Configure("[[hooks]]\non = ['landed']\nrun = 'sh hook.sh'\n")
	p.Adopt("PLAN.md")
	c := p.Spawn(flowtest.Child{})
	p.Held("hook")
	c.Until(func(s *state.State) bool { return s.Card("1.3") != nil && s.Card("1.3").Status == state.Done })
	c.Kill()

	p.Run("PLAN.md")
	p.Run("PLAN.md")

	flowtest.Equal(t, "what the hook heard", p.Sh(`cat "$SCRATCH/heard"`), "1.1\n1.2\n1.3")
}

func TestAKillBetweenCommitAndJournalRepeatsNoCommit(t *testing.T) {
	// This git kills the coordinator as it lands, and is then slow to move the branch.
	const slowLanding = `#!/bin/sh
case "$*" in *"update-ref -m flowgate: land"*)
	if mkdir "$SCRATCH/once" 2>/dev/null; then kill -9 "$(cat "$JOURNAL/lock")"; sleep 1; fi
esac
exec '%s' "$@"
`
	p := flowtest.New(t, "", "PLAN.md", flowtest.Task("1.1")+flowtest.Task("1.2"))
	p.Adopt("PLAN.md")
	git, err := exec.LookPath("git")
	if err == nil {
		err = os.WriteFile(filepath.Join(p.Scratch, "git"), fmt.Appendf(nil, slowLanding, git), 0o755)
	}
	if err != nil {
		t.Fatal(err)
	}
	env := []string{"PATH=" + p.Scratch + ":" + os.Getenv("PATH"), "SCRATCH=" + p.Scratch, "JOURNAL=" + string(p.Flow.Journal(p.Name))}
	if _, err := p.Spawn(flowtest.Child{Env: env}).Wait(); err == nil || p.State().Card("1.1").Status != state.Evaluated {
		t.Fatalf("the coordinator was not killed as it landed: %v", err)
	}

	p.Run("PLAN.md")

	wantWhole(t, p)
	if built := len(p.Prompts("builder", "1.1")); built != 1 {
		t.Errorf("the task was built %d times", built)
	}
}

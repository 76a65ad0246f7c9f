package decide_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"flowgate/flow/decide"
	"flowgate/spec/plan"
	"flowgate/state"
)

func ready(s *state.State, running, waiting string) string {
	return strings.Join(decide.NewGraph(s).Ready(3, strings.Fields(running), strings.Fields(waiting)), " ")
}

func want[T comparable](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("%s: got %v, want %v", what, got, wanted)
	}
}

const free = "|Depends: none"

func TestWhatIsReady(t *testing.T) {
	for _, c := range []struct{ name, plan, running, waiting, want string }{
		{"written order", "a; b", "", "", "1.1"},
		{"written order, running", "a; b", "1.1", "", ""},
		{"[P] neighbours", "[P] a; [P] b; c", "", "", "1.1 1.2"},
		{"[P] after a plain task", "a; [P] b; [P] c", "", "", "1.1"},
		{"room", "[P] a; [P] b; [P] c; [P] d", "1.2", "", "1.1 1.3"},
		{"Depends", "a; b|Depends: 1.1; c" + free, "", "", "1.1 1.3"},
		{"a later task", "a|Depends: 1.2; b" + free, "", "", "1.2"},
		{"a later phase's task", "a|Depends: 1.2; #; b" + free, "", "", "1.2"},
		{"globs", "[P] a|Files: x/a.go; [P] b|Files: x/*.go; [P] c|Files: y.go", "", "", "1.1 1.3"},
		{"a running task's folder", "[P] a|Files: x/a.go; [P] b|Files: x/", "1.2", "", ""},
		{"files keep their order", "a; b|Depends: 1.1|Files: x; c|Files: x" + free, "", "", "1.1"},
		{"files yield to Depends", "a|Depends: 1.2|Files: x; b|Files: x" + free, "", "", "1.2"},
		{"no barrier at a checkpoint", "a; [VERIFY] b|Files: x" + free + "; c|Files: x" + free, "", "", "1.1 1.3"},
		{"no barrier at a phase", "a; #; b" + free, "", "", "1.1 1.2"},
		{"no barrier at a review", "+a; #; b", "", "", "1.2"},
		{"longest chain first", "a" + free + "; b" + free + "; c" + free + "; d" + free + "; e|Depends: 1.4", "", "", "1.4 1.1 1.2"},
		{"a chain of files counts", "a" + free + "; b|Files: x" + free + "; c|Files: x" + free, "", "", "1.2 1.1"},
		{"a pair shares a lane", "[RED] a" + free + "; [GREEN] b|Depends: 1.1; c" + free, "", "", "1.1 1.3"},
		{"a pair waits for all that it needs", "a; [RED] b" + free + "; [GREEN] c|Depends: 1.1", "", "", "1.1"},
		{"delivery", "[DELIVERY] a; b", "", "", "1.2"},
		{"the queue uses no builder", "[P] a; [P] b; [P] c; [P] d", "", "1.1", "1.2 1.3 1.4"},
		{"the queue holds its files", "[P] a|Files: x; [P] b|Files: x", "", "1.2", ""},
		{"a checkpoint needs no builder", "+a; [VERIFY] b; c" + free + "; d" + free + "; e" + free, "1.3 1.4 1.5", "", "1.2"},
		{"a running checkpoint uses none", "[VERIFY] a; b" + free + "; c" + free + "; d" + free, "1.1", "", "1.2 1.3 1.4"},
		{"a person's task holds what follows it", "[HUMAN] a; b", "", "", ""},
		{"but not by files", "[HUMAN] a|Files: x; b|Depends: 1.1|Files: y; c|Files: x, y" + free, "", "", "1.3"},
	} {
		want(t, c.name, ready(accepted(t, c.plan), c.running, c.waiting), c.want)
	}
}

func TestABlockedTaskHoldsOnlyWhatNeedsIt(t *testing.T) {
	s := accepted(t, "a|Files: x; b|Depends: 1.1|Files: y; c|Files: x"+free+"; d|Files: y"+free+"; e")
	s.Card("1.1").Status = state.Blocked
	want(t, "ready", ready(s, "", ""), "1.3 1.4")
}

func TestATentativePrerequisiteHoldsATaskOnlyUntilItIsBlocked(t *testing.T) {
	s := accepted(t, "a; b|Depends: 1.1; c"+free+"; d"+free)
	s.Card("1.3").Prerequisites, s.Card("1.3").Tentative = []string{"1.1", "1.2"}, []string{"1.1", "1.2"}
	s.Card("1.4").Prerequisites = []string{"1.1"}
	want(t, "at first", ready(s, "", ""), "1.1")
	s.Card("1.1").Status = state.Blocked
	want(t, "once it is blocked", ready(s, "", ""), "1.3")
}

func TestWhileACheckpointIsRedOnlyFixesAndWhatItNeedsStart(t *testing.T) {
	s := accepted(t, "+a; [VERIFY] b; c"+free+"; d"+free)
	s.Card("1.2").Failure = &state.Failure{Cause: state.CauseRed}
	want(t, "red", ready(s, "1.2", ""), "")
	want(t, "why", decide.NewGraph(s).Why("1.3", nil).Checkpoint, "1.2")
	addReviewFix(t, s, "1.1.1", "1.1")
	s.Card("1.2").Prerequisites = []string{"1.4"}
	want(t, "a fix and a prerequisite", ready(s, "", ""), "1.1.1 1.4")
}

func addReviewFix(t *testing.T, s *state.State, key, after string) {
	t.Helper()
	added := &state.TaskAdded{Task: plan.Task{Key: key, Group: key}, Origin: state.Origin{After: after, Review: 1}}
	if err := s.Apply(state.Event{Seq: s.Seq + 1, Body: added}); err != nil {
		t.Fatal(err)
	}
}

func TestAReviewsFixHoldsNoTaskByItsPlace(t *testing.T) {
	s := accepted(t, "+a; b")
	addReviewFix(t, s, "1.1.1", "1.1")
	want(t, "ready", ready(s, "1.1.1", ""), "1.2")
}

func TestInWrittenOrderOneTaskRunsAtATime(t *testing.T) {
	s := accepted(t, "a"+free+"; b"+free+"; c|Depends: 1.2")
	s.InOrder = true
	want(t, "at first", ready(s, "", ""), "1.1")
	want(t, "while it lands", ready(s, "", "1.1"), "")
	s.Card("1.1").Status = state.Blocked
	want(t, "while it is blocked", ready(s, "", ""), "")
}

func TestAJournalWhoseTasksWaitForTheirPhaseStillRuns(t *testing.T) {
	s := accepted(t, "a; #; b"+free+"; c"+free)
	s.Card("1.2").From, s.Card("1.3").From = "1.2", "1.2"
	want(t, "in the first phase", ready(s, "", ""), "1.1")
	s.Card("1.1").Status = state.Done
	want(t, "in the second", ready(s, "", ""), "1.2 1.3")
}

func TestWhyATaskWaits(t *testing.T) {
	g := decide.NewGraph(accepted(t, "a|Files: x; b"+free+"; c|Depends: 1.2, 1.1; d; e|Files: x"+free+"; [HUMAN] f|Depends: 1.2; [HUMAN] g"+free))
	for key, why := range map[string]string{"1.2": "{[]  }", "1.3": "{[1.1 1.2]  }", "1.4": "{[1.3]  }", "1.5": "{[] 1.1 }"} {
		want(t, key, fmt.Sprint(g.Why(key, nil)), why)
	}
	want(t, "due", fmt.Sprint(g.Due("1.6"), g.Due("1.7")), "false true")
	may := g.MayWaitFor("1.1")
	want(t, "may wait", fmt.Sprint(may("1.2"), may("1.4"), may("1.5")), "true false true")
}

func TestTheCachedGraphFollowsTheRun(t *testing.T) {
	s, cache := accepted(t, "a; b"), new(decide.GraphCache)
	first := cache.Of(s)
	want(t, "kept", cache.Of(s), first)
	if err := s.Apply(state.Event{Seq: s.Seq + 1, Body: &state.CardSkipped{OfCard: state.OfCard{Card: "1.1"}}}); err != nil {
		t.Fatal(err)
	}
	want(t, "ready", fmt.Sprint(cache.Of(s).Ready(3, nil, nil)), "[1.2]")
}

func tasksOf(s *state.State) (tasks []plan.Task) {
	for _, card := range s.Cards {
		tasks = append(tasks, card.Task)
	}
	return tasks
}

func TestTheForecastFillsItsLanes(t *testing.T) {
	const check = "|Verify: `make`"
	g := decide.Planned(tasksOf(accepted(t, "a"+free+check+"; b"+free+check+"; c"+free+check+"; d|Depends: 1.3"+check+"; [VERIFY] e"+check)), false)
	var slots []string
	for _, slot := range g.Forecast(2) {
		slots = append(slots, fmt.Sprint(slot.Task, " ", slot.Lane, slot.Start, slot.End(), slot.Longest))
	}
	want(t, "slots", strings.Join(slots, ", "), "1.3 1 0 12 true, 1.1 2 0 12 false, 1.2 1 12 24 false, 1.4 2 12 24 true, 1.5 0 24 26 true")
	want(t, "waves", fmt.Sprint(g.Waves()), "[[1.1 1.2 1.3] [1.4] [1.5]]")
}

func TestAnyPlanRunsToItsEndInAnOrderThatItAllows(t *testing.T) {
	seed(t)
	rapid.Check(t, func(rt *rapid.T) {
		var short []string
		for i := range rapid.IntRange(1, 12).Draw(rt, "tasks") {
			task := rapid.SampledFrom([]string{"a", "[P] a", "[VERIFY] a", "a" + free, fmt.Sprint("a|Depends: 1.", rapid.IntRange(1, max(1, i)).Draw(rt, "needs"))}[:min(5, 4+i)]).Draw(rt, "task")
			short = append(short, task+"|Files: "+rapid.SampledFrom([]string{"none", "x/a.go", "x/b.go", "x/", "*.go", "y.md", "x/a.go, y.md"}).Draw(rt, "files"))
		}
		s := accepted(t, strings.Join(short, "; "))
		var running []string
		for s.WorkLeft() {
			for _, key := range decide.NewGraph(s).Ready(3, running, nil) {
				card := s.Card(key)
				for _, earlier := range s.Cards[:s.Place(key)] {
					shared := !card.Checkpoint() && !earlier.Checkpoint() && plan.Overlap(card.Files, earlier.Files)
					if !earlier.Settled() && (shared || slices.Contains(card.Depends, earlier.Key) || s.Place(earlier.Key) < s.Place(card.From)) {
						rt.Fatalf("%s starts before %s has landed", key, earlier.Key)
					}
				}
				running = append(running, key)
			}
			if len(running) == 0 {
				rt.Fatal("the run stalls")
			}
			i := rapid.IntRange(0, len(running)-1).Draw(rt, "lands")
			s.Card(running[i]).Status, running = state.Done, slices.Delete(running, i, i+1)
		}
		want(t, "tasks in the forecast", len(decide.Planned(tasksOf(s), false).Forecast(3)), len(s.Cards))
	})
}

func BenchmarkGraphOfTenThousandTasks(b *testing.B) {
	var tasks []plan.Task
	for i := range 10_000 {
		key := fmt.Sprint(i)
		tasks = append(tasks, plan.Task{Key: key, Group: key, Files: []string{"src/" + key + ".go", fmt.Sprintf("test/%d_*.go", i%1000)}, Depends: []string{fmt.Sprint(i/2 - 3000)}})
	}
	s, _ := state.Fold([]state.Event{{Seq: 1, Body: &state.PlanAccepted{Tasks: tasks}}})
	b.Run("build", func(b *testing.B) {
		for b.Loop() {
			decide.NewGraph(s)
		}
	})
	b.Run("ready", func(b *testing.B) {
		g := decide.NewGraph(s)
		for b.Loop() {
			g.Ready(5, []string{"1", "2", "3", "4", "5"}, nil)
		}
	})
}

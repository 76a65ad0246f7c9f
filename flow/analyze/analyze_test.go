package analyze_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"flowgate/flow/analyze"
	"flowgate/spec/card"
	"flowgate/spec/plan"
	"flowgate/state"
)

func at(second int64) time.Time { return time.Unix(1000+second, 0) }

// run has two builders side by side, a pause, a fix, and a reviewer who is still at work.
func run(t *testing.T) *state.State {
	s := &state.State{Updated: at(60)}
	plan := &state.PlanAccepted{Phases: []string{"Build", "Harden"}, Tasks: []plan.Task{{Key: "1"}, {Key: "2", Phase: 1}, {Key: "3", Ticked: true}}}
	if err := s.Apply(state.Event{Seq: 1, At: at(60), Body: plan}); err != nil {
		t.Fatal(err)
	}
	call := func(role, card string, from int64, to time.Time) {
		started := state.CallStarted{ID: len(s.Calls) + 1, Role: role, Card: card, PromptBytes: 100}
		s.Calls = append(s.Calls, &state.Call{CallStarted: started, Phase: state.PhaseRun, Started: at(from), Ended: to, Usage: state.Usage{Input: 10, USD: 0.5}})
	}
	call("builder", "1", 0, at(10))
	call("builder", "2", 1, at(30))
	call("builder", "2", 35, at(45))
	call("reviewer", "", 47, time.Time{})
	red, mute := &state.Failure{Cause: state.CauseRed}, &state.Failure{Cause: state.CauseNoSignal}
	one, two := s.Card("1"), s.Card("2")
	one.Status, one.Attempts, one.Experience = state.Done, []state.Attempt{{}}, []string{"P1", "L1"}
	two.Attempts, two.Experience = []state.Attempt{{Failure: mute}, {Failure: red}, {Failure: red}}, []string{"L1"}
	one.Applied, two.Applied = []card.Applied{{ID: "L1"}}, []card.Applied{{ID: "L1", Used: true}}
	return s
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestSpendIsSplitByRolePhaseAndTask(t *testing.T) {
	share := func(name string, calls int, seconds float64) analyze.Share {
		return analyze.Share{Name: name, Calls: calls, Seconds: seconds, PromptBytes: 100 * calls, Usage: state.Usage{Input: 10 * calls, USD: 0.5 * float64(calls)}}
	}
	same(t, analyze.Build(run(t)).Spending, analyze.Spending{
		Total:  share("total", 4, 62),
		Roles:  []analyze.Share{share("builder", 3, 49), share("reviewer", 1, 13)},
		Phases: []analyze.Share{share("Build", 1, 10), share("Harden", 2, 39), share("run", 1, 13)},
		Tasks:  []analyze.Share{share("2", 2, 39), share("1", 1, 10)},
	})
}

func TestFirstTriesFailuresAndExperience(t *testing.T) {
	a := analyze.Build(run(t))
	same(t, a.FirstTry, analyze.FirstTry{Landed: 1, Of: 2, Rate: 0.5})
	same(t, a.Failures, []analyze.Failure{{Cause: state.CauseRed, Count: 2, Tasks: []string{"2"}}, {Cause: state.CauseNoSignal, Count: 1, Tasks: []string{"2"}}})
	same(t, a.Experience, []analyze.Entry{{ID: "L1", Given: []string{"1", "2"}, Applied: []string{"2"}}, {ID: "P1", Given: []string{"1"}, Applied: []string{}}})
}

func TestTheCriticalPathLeavesOutWhatRanBeside(t *testing.T) {
	same(t, analyze.Build(run(t)).Path, analyze.CriticalPath{WallSeconds: 60, ChainSeconds: 52, IdleSeconds: 7, Chain: []analyze.Link{
		{Call: 2, Role: "builder", For: "2", Seconds: 29},
		{Call: 3, Role: "builder", For: "2", Seconds: 10, GapSeconds: 5},
		{Call: 4, Role: "reviewer", Seconds: 13, GapSeconds: 2},
	}})
}

func TestAnEmptySpecGivesJSONWithNoNull(t *testing.T) {
	if data, err := json.Marshal(analyze.Build(new(state.State))); err != nil || strings.Contains(string(data), "null") {
		t.Errorf("%s, %v", data, err)
	}
}

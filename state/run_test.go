package state_test

import (
	"testing"

	"flowgate/state"
)

func TestATryThatAKillCutShortIsNoLongerRunning(t *testing.T) {
	s := new(state.State)
	for _, body := range []state.Body{
		&state.SpecStarted{Spec: state.Spec{Name: "greet", Gates: []state.Gate{{Phase: state.PhaseTasks}}}},
		&state.GateOpened{OfDocument: state.OfDocument{Document: state.PhaseTasks}, Briefing: &state.Briefing{}},
		&state.CommandTried{Command: "make lint", Result: &state.CheckResult{}},
		&state.CommandTried{Command: "make test"},
		&state.CoordinatorStarted{},
	} {
		if err := s.Apply(state.Event{Seq: s.Seq + 1, Body: body}); err != nil {
			t.Fatal(err)
		}
	}

	if tried := s.Document(state.PhaseTasks).Briefing.Tried; len(tried) != 1 || tried["make lint"] == nil {
		t.Errorf("the tries are %v, want only the one that ended", tried)
	}
}

package state_test

import (
	"testing"

	"flowgate/state"
)

func TestOpeningARunThatHasEndedLeavesTheCuratorNothingToDo(t *testing.T) {
	for status, pending := range map[state.Status]int{state.Done: 0, state.Drafting: 2} {
		failed := []state.Attempt{{Failure: &state.Failure{Cause: state.CauseRed}}}
		round := &state.Round{RoundEnded: state.RoundEnded{Findings: []state.Finding{{Title: "It leaks"}}}}
		s := &state.State{
			Cards:   []*state.Card{{Status: status}, {Status: state.Skipped, Recovery: state.Recovery{Attempts: failed}}},
			Reviews: []*state.Review{{ReviewStarted: state.ReviewStarted{ID: 1}, Status: state.ReviewOpen, Rounds: []*state.Round{round}}},
		}
		if err := s.Apply(state.Event{Seq: 1, Body: &state.CoordinatorStarted{}}); err != nil {
			t.Fatal(err)
		}
		if got := len(s.UncuratedStuck()) + len(s.UncuratedRounds()); got != pending {
			t.Errorf("with a task that is %s, %d things wait for the curator, not %d", status, got, pending)
		}
	}
}

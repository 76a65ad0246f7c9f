package state

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"flowgate/spec/plan"
)

func record(t *testing.T, s *State, all ...Body) {
	t.Helper()
	for _, body := range all {
		if err := s.Apply(Event{Seq: s.Seq + 1, At: time.Now(), Body: body}); err != nil {
			t.Fatal(err)
		}
	}
}

func TestOnlyOldFinishedWorkGivesUpItsText(t *testing.T) {
	text, s, accepted := strings.Repeat("x", retainedLimit/16), new(State), &PlanAccepted{}
	for i := range 8 {
		accepted.Tasks = append(accepted.Tasks, plan.Task{Key: strconv.Itoa(i), Group: strconv.Itoa(i)})
	}
	record(t, s, accepted)
	for i, task := range accepted.Tasks {
		of, failure := OfCard{task.Key}, Failure{Output: text}
		record(t, s, &CardDrafted{OfCard: of}, &CardAccepted{OfCard: of}, &CardDispatched{OfCard: of},
			&CardFailed{OfCard: of, Failure: failure}, &CardRequeued{of, &Fix{Failure: failure}}, &CardDispatched{OfCard: of, Brief: text},
			&CallStarted{ID: i + 1}, &CallOutput{Call: i + 1, Lines: []Line{{Text: text}}}, &CallEnded{Call: i + 1},
			&CardBuilt{OfCard: of}, &CardChecked{OfCard: of, Diff: &Diff{Patch: text}}, &CardEvaluated{OfCard: of}, &CardLanded{OfCard: of},
			&ReviewStarted{ID: i + 1}, &RoundEnded{Review: i + 1, Quality: []CheckResult{{Output: text}}})
		if i == 0 {
			record(t, s, &CardReverted{OfCard: of})
		}
	}
	kept := func(i int) int {
		c := s.Cards[i]
		return (len(c.Brief)+len(c.Diff.Patch)+len(c.Attempts[0].Failure.Output)+len(c.Fixes[0].Failure.Output)+
			len(s.Reviews[i].Last().Quality[0].Output))/len(text) + len(s.Calls[i].Lines)
	}
	if undone, old, recent := kept(0), kept(1), kept(7); undone != 4 || old != 0 || recent != 6 {
		t.Errorf("an undone card keeps %d texts, an old one %d and a recent one %d", undone, old, recent)
	}
}

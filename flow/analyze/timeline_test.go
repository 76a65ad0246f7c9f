package analyze_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"flowgate/flow/analyze"
	"flowgate/spec/plan"
	"flowgate/state"
)

func rows(all [][]analyze.Bar) string {
	var lines []string
	for _, row := range all {
		var bars []string
		for _, bar := range row {
			bars = append(bars, strings.TrimSpace(fmt.Sprint(bar.Name, " ", bar.Start, bar.Steps, " ", bar.Ending)))
		}
		lines = append(lines, strings.Join(bars, ", "))
	}
	return strings.Join(lines, "\n")
}

func TestTheTimelineShowsEachAttemptAndLeavesOutTheNight(t *testing.T) {
	const night = 30_000
	s := new(state.State)
	add := func(second int64, bodies ...state.Body) {
		t.Helper()
		for _, body := range bodies {
			if err := s.Apply(state.Event{Seq: s.Seq + 1, At: at(second), Body: body}); err != nil {
				t.Fatal(err)
			}
		}
	}
	a, b := state.OfCard{Card: "a"}, state.OfCard{Card: "b"}
	add(0, &state.BecameBusy{}, &state.PlanAccepted{Tasks: []plan.Task{{Key: "a", Group: "a"}, {Key: "b", Group: "b"}}})
	add(5, &state.CardDrafted{OfCard: a}, &state.CardAccepted{OfCard: a}, &state.CardDispatched{OfCard: a}, &state.CallStarted{ID: 1, Role: "builder", Card: "a"})
	add(6, &state.CardDrafted{OfCard: b}, &state.CardAccepted{OfCard: b}, &state.CardDispatched{OfCard: b}, &state.CallStarted{ID: 2, Role: "builder", Card: "b"})
	add(15, &state.CallEnded{Call: 1}, &state.CardBuilt{OfCard: a}, &state.CallEnded{Call: 2}, &state.CardBuilt{OfCard: b})
	add(17, &state.CallStarted{ID: 3, Role: "evaluator", Card: "a"}, &state.CardFailed{OfCard: b})
	add(20, &state.CallEnded{Call: 3}, &state.CardEvaluated{OfCard: a})
	add(25, &state.CardLanded{OfCard: a}, &state.BecameIdle{})
	add(night, &state.BecameBusy{}, &state.CardRequeued{OfCard: b, Fix: &state.Fix{ID: "b.1"}}, &state.CardDispatched{OfCard: b, Fix: "b.1"},
		&state.CallStarted{ID: 4, Role: "builder", Card: "b"})

	live := analyze.Observe(s, at(night+10))

	same(t, rows(live.Lanes), "a 0 [{build 10} {check 12} {evaluate 15}]\nb 1 [{build 10} {check 12}] failed, b.1 20 [{build 30}] running")
	same(t, []bool{live.Lanes[0][0].Longest, live.Lanes[1][0].Longest}, []bool{false, true})
	s.Card("b").Prerequisites = []string{"a"}
	same(t, analyze.Observe(s, at(night+10)).Lanes[0][0].Longest, true)
	same(t, []float64{live.Length, live.InOrder, live.Landings[0]}, []float64{30, 36, 20})
	same(t, analyze.Observe(s, time.Time{}).Length, 20)
}

func TestAForecastKeepsItsLanes(t *testing.T) {
	forecast := analyze.Forecast([]state.Slot{{Task: "a", Lane: 2, Build: 10, Check: 2}, {Task: "person"}, {Task: "v", Start: 12, Check: 2}})
	same(t, []string{rows(forecast.Lanes), rows(forecast.Checks)}, []string{"\na 0 [{build 1} {check 1.2}]", "v 1.2 [{check 1.4}]"})
}

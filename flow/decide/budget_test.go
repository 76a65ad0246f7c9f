package decide_test

import (
	"math"
	"testing"
	"time"

	"flowgate/flow/decide"
	"flowgate/state"
	"flowgate/state/config"
)

var builderCall = state.CallStarted{Agent: "a", Role: "builder"}

// spending returns a run whose builders have finished or are running, each at a cost in dollars.
func spending(limit float64, finished, running []float64) *state.State {
	s := &state.State{Budget: config.Budget{USD: limit}}
	for i, usd := range append(finished, running...) {
		call := &state.Call{CallStarted: builderCall, Usage: state.Usage{Input: 1e6, USD: usd}}
		if i < len(finished) {
			call.Ended, call.Outcome = time.Now(), state.CallDone
		}
		s.Calls = append(s.Calls, call)
		s.Spent.Add(call.Usage)
	}
	return s
}

func TestACallWaitsOnlyWhenTheRestOfTheBudgetIsNeededByOthers(t *testing.T) {
	for name, c := range map[string]struct {
		state         *state.State
		hasCost, want bool
	}{
		"far from the limit":               {spending(25, []float64{2}, []float64{0, 1, 3, 0}), true, false},
		"enough for both":                  {spending(7, []float64{2}, []float64{1}), true, false},
		"enough for one":                   {spending(5, []float64{2}, []float64{1}), true, true},
		"too little, but none is running":  {spending(2.5, []float64{2}, nil), true, false},
		"a small budget and no history":    {spending(1.5, nil, []float64{0}), true, true},
		"a small budget and cheap calls":   {spending(1.5, []float64{0.1}, []float64{0, 0, 0}), true, false},
		"an agent that reports no cost":    {spending(0.5, nil, []float64{0, 0}), false, false},
		"one that turns out to report one": {spending(5, []float64{2}, []float64{0}), false, true},
	} {
		if got := decide.WaitsForCost(c.state, builderCall, c.hasCost); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestTokensArePricedAsTheAgentHasPricedEarlierOnes(t *testing.T) {
	for want, s := range map[float64]*state.State{6: spending(25, nil, []float64{0}), 10: spending(25, []float64{5}, []float64{0})} {
		if got := decide.EstimateUSD(s, len(s.Calls), state.Usage{Input: 2e6}); math.Abs(got-want) > 1e-9 {
			t.Errorf("got $%v, want $%v", got, want)
		}
	}
}

package narrate_test

import (
	"testing"

	"flowgate/state"
	"flowgate/state/config"
	"flowgate/ui/narrate"
)

func TestOnlyTheLimitThatIsUsedUpIsRaised(t *testing.T) {
	for _, test := range []struct {
		calls int
		usd   float64
		want  config.Budget
	}{
		{100, 3, config.Budget{Calls: 150}},
		{10, 20, config.Budget{USD: 30}},
		{100, 20, config.Budget{Calls: 150, USD: 30}},
		{10, 3, config.Budget{Calls: 150, USD: 30}},
	} {
		var s state.State
		s.Budget, s.Spent.Calls, s.Spent.USD = config.Budget{Calls: 100, USD: 20}, test.calls, test.usd
		if got := narrate.RaisedBudget(&s); got != test.want {
			t.Errorf("after %d calls and $%v: got %v, want %v", test.calls, test.usd, got, test.want)
		}
	}
}

package decide

import (
	"cmp"
	"fmt"

	"flowgate/state"
	"flowgate/state/config"
)

// Budget is what a plan of so many tasks may spend, where the user chose no limit.
func Budget(tasks int, chosen config.Budget) config.Budget {
	return config.Budget{
		Calls: cmp.Or(chosen.Calls, max(100, 6*tasks)),
		USD:   cmp.Or(chosen.USD, max(25, 3*float64(tasks))),
	}
}

// Overspent says which limit is used up, or returns "" if neither is.
func Overspent(s *state.State) string {
	switch {
	case s.Spent.Calls >= s.Budget.Calls && s.Budget.Calls == 1:
		return "the budget of 1 agent call is used up"
	case s.Spent.Calls >= s.Budget.Calls:
		return fmt.Sprintf("the budget of %d agent calls is used up", s.Budget.Calls)
	case s.Spent.USD >= s.Budget.USD:
		return fmt.Sprintf("the budget of $%.2f is used up", s.Budget.USD)
	}
	return ""
}

// The dollars for a million tokens at which an agent that reports no cost is counted.
const (
	inputPrice  = 3.00
	cachedPrice = 0.30
	outputPrice = 15.00
)

// EstimateUSD prices tokens, so that a budget in dollars holds for an agent that reports only those.
func EstimateUSD(u state.Usage) float64 {
	return (inputPrice*float64(u.Input) + cachedPrice*float64(u.Cached) + outputPrice*float64(u.Output)) / 1e6
}

// EstimateNote says how the cost of such an agent is counted.
func EstimateNote(agent string) string {
	return fmt.Sprintf("%s reports only tokens, which count as $%.2f a million read, $%.2f cached and $%.2f written", agent, inputPrice, cachedPrice, outputPrice)
}

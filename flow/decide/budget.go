package decide

import (
	"cmp"
	"fmt"
	"slices"

	"flowgate/state"
	"flowgate/state/config"
)

// What each task adds to a budget.
const (
	CallsPerTask = 6
	USDPerTask   = 3
)

// Budget is what a plan of so many tasks may spend, where the user chose no limit.
func Budget(tasks int, chosen config.Budget) config.Budget {
	return config.Budget{
		Calls: cmp.Or(chosen.Calls, max(100, CallsPerTask*tasks)),
		USD:   cmp.Or(chosen.USD, max(25, USDPerTask*float64(tasks))),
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

func standardUSD(u state.Usage) float64 {
	return (inputPrice*float64(u.Input) + cachedPrice*float64(u.Cached) + outputPrice*float64(u.Output)) / 1e6
}

// EstimateUSD prices the tokens of the call with this id. Its model may cost more or less than
// the standard prices, so they are scaled to what the agent has reported for similar calls.
func EstimateUSD(s *state.State, id int, tokens state.Usage) float64 {
	call := s.Call(id).CallStarted
	past, _ := pastUsage(s, func(c *state.Call) bool { return sameJob(c, call) })
	if past.Tokens() == 0 {
		past, _ = pastUsage(s, func(c *state.Call) bool { return c.Agent == call.Agent })
	}
	if past.Tokens() == 0 || past.USD == 0 {
		return standardUSD(tokens)
	}
	return standardUSD(tokens) * (past.USD / standardUSD(past))
}

// firstCallUSD is what a call is expected to cost until one of its kind has finished.
const firstCallUSD = 1.00

// WaitsForCost reports whether a call should wait for those under way, because the rest of
// the budget is unlikely to pay for it too. A few finished tasks are worth more than many
// that stop halfway. A call never waits if none that costs anything is running, so all of
// the budget can be used. hasCost says that the call's agent is known to report its usage.
func WaitsForCost(s *state.State, call state.CallStarted, hasCost bool) bool {
	expected := func(call state.CallStarted, first float64) float64 {
		past, count := pastUsage(s, func(c *state.Call) bool { return sameJob(c, call) && c.Outcome != state.CallOverBudget })
		if count == 0 {
			return first
		}
		return past.USD / float64(count)
	}
	first := 0.0
	if hasCost {
		first = firstCallUSD
	}
	var spent, toCome float64 // by the calls under way
	for _, running := range s.Running() {
		spent += running.Usage.USD
		toCome += max(0, expected(running.CallStarted, first)-running.Usage.USD)
	}
	return spent+toCome > 0 && s.Spent.USD+toCome+expected(call, first) >= s.Budget.USD
}

func sameJob(c *state.Call, other state.CallStarted) bool {
	return c.Agent == other.Agent && c.Role == other.Role && c.Model == other.Model
}

// pastUsage adds up the latest calls that are alike and whose usage is final.
func pastUsage(s *state.State, alike func(*state.Call) bool) (total state.Usage, count int) {
	const enough = 20
	for _, call := range slices.Backward(s.Calls) {
		if !call.Ended.IsZero() && !call.Refunded && call.Outcome != state.CallInterrupted && alike(call) {
			total.Add(call.Usage)
			if count++; count == enough {
				break
			}
		}
	}
	return total, count
}

// EstimateNote says how the cost of such an agent is counted.
func EstimateNote(agent string) string {
	return fmt.Sprintf("%s reports only tokens, which count as $%.2f a million read, $%.2f cached and $%.2f written", agent, inputPrice, cachedPrice, outputPrice)
}

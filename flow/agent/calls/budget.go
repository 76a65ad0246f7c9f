package calls

import (
	"context"
	"errors"
	"sync"

	"flowgate/flow/agent"
	"flowgate/flow/decide"
	"flowgate/flow/ledger"
	"flowgate/state"
)

// The limit on cost holds in two ways. Near the limit, a call waits for those under way
// unless the rest is likely to pay for all of them. And a call's cost is recorded while it
// runs, so that it can be stopped at the limit, and still counts if flowgate is killed.

// ErrOverspent says that a call was not made or not finished, and the run is paused for its budget.
var ErrOverspent = errors.New("the budget is used up")

// begin takes a call from the budget, or pauses the run.
func (c *Caller) begin(ctx context.Context, program agent.Description, r Request) (id int, err error) {
	started := &state.CallStarted{
		Role: string(r.Role), Label: r.Label, Card: r.Card, Fix: r.Fix, Review: r.Review, Inquiry: r.Inquiry, Ahead: r.Ahead,
		Agent: program.Name, Model: r.Model, ReadOnly: r.ReadOnly, PromptBytes: len(r.Prompt),
	}
	exempt := r.Closing || r.Optional
	itsTurn := func(s *state.State) bool {
		return exempt || !decide.WaitsForCost(s, *started, program.Reports != agent.ReportsNothing)
	}
	for id == 0 && err == nil {
		if err := c.Ledger.Until(ctx, itsTurn); err != nil {
			return 0, err
		}
		err = c.Ledger.Update(func(tx *ledger.Tx) error {
			switch why := decide.Overspent(tx.State); {
			case !itsTurn(tx.State): // another call that was waiting went first
			case why != "" && !exempt:
				if tx.Pause == nil {
					tx.Record(&state.Paused{Reason: state.PausedBudget, Message: why})
				}
				return ErrOverspent
			default:
				id = len(tx.Calls) + 1
				started.ID = id
				tx.Record(started)
			}
			return nil
		})
	}
	return id, err
}

// runMetered runs the call with this id, records its cost as that grows, and gives its result
// a cost. If limited, it stops the call once the run has reached its limit on cost.
func (c *Caller) runMetered(ctx context.Context, program agent.Agent, call agent.Call, id int, limited bool) agent.Result {
	call.OnUsage = func(usage state.Usage) {
		// If the journal cannot be written, recording the call's end fails too, and that stops the run.
		_ = c.Ledger.Update(func(tx *ledger.Tx) error {
			usage.USD = max(usage.USD, decide.EstimateUSD(tx.State, id, usage))
			tx.Record(&state.CallSpent{Call: id, Usage: usage})
			return nil
		})
	}
	running, stop := context.WithCancelCause(ctx)
	var watcher sync.WaitGroup
	if limited {
		// A call that began in the meantime may have used up the rest, and zero would mean no limit.
		call.MaxUSD = ledger.Read(c.Ledger, func(s *state.State) float64 { return max(0.01, s.Budget.USD-s.Spent.USD) })
		watcher.Go(func() {
			// An agent that reports only at the end is left to finish, or its cost would never be known.
			atLimit := func(s *state.State) bool { return s.Spent.USD >= s.Budget.USD && s.Call(id).Usage.USD > 0 }
			if c.Ledger.Until(running, atLimit) == nil {
				stop(ErrOverspent)
			}
		})
	}
	result := program.Run(running, call)
	stop(nil)
	watcher.Wait()

	if result.Outcome == agent.Interrupted && errors.Is(context.Cause(running), ErrOverspent) {
		result.Outcome, result.Detail = agent.OverBudget, program.Describe().Name+" was stopped at the run's budget."
	}
	if result.Usage.USD == 0 {
		result.Usage.USD = ledger.Read(c.Ledger, func(s *state.State) float64 { return decide.EstimateUSD(s, id, result.Usage) })
	}
	return result
}

package decide_test

import (
	"testing"

	"flowgate/flow/decide"
	"flowgate/spec/plan"
	"flowgate/state"
	"flowgate/state/config"
)

func TestRecoveryPicksTheCheapestStepThatIsLeft(t *testing.T) {
	usual, oneFix, plain := config.Defaults(), config.Defaults(), config.Defaults()
	oneFix.MaxFixTasks, plain.Recovery = 1, false
	sub := &state.Origin{Parent: "1.1"}
	for name, c := range map[string]struct {
		cause    state.Cause
		card     state.Card
		settings config.Settings
		want     decide.RecoveryStep
	}{
		"no signal":              {state.CauseNoSignal, state.Card{Recovery: state.Recovery{Retries: 4}}, usual, decide.Retry},
		"an old journal's cause": {"contradiction", state.Card{}, usual, decide.Retry},
		"a time-out":             {state.CauseTimeout, state.Card{}, usual, decide.Retry},
		"a conflict":             {state.CauseConflict, state.Card{}, usual, decide.Retry},
		"retries used up":        {state.CauseNoSignal, state.Card{Recovery: state.Recovery{Retries: 5}}, usual, decide.Split},
		"no verdict, for ever":   {state.CauseNoVerdict, state.Card{Recovery: state.Recovery{Retries: 5}}, usual, decide.Block},
		"a red check":            {state.CauseRed, state.Card{Recovery: state.Recovery{FixesUsed: 2, Retries: 5}}, usual, decide.Fix},
		"a failed evaluation":    {state.CauseRejected, state.Card{}, usual, decide.Fix},
		"a failure report":       {state.CauseReported, state.Card{}, usual, decide.Fix},
		"a hook's refusal":       {state.CauseHook, state.Card{}, usual, decide.Fix},
		"a prerequisite":         {state.CausePrerequisite, state.Card{}, usual, decide.Fix},
		"fixes used up":          {state.CauseRed, state.Card{Recovery: state.Recovery{FixesUsed: 3}}, usual, decide.Split},
		"the one fix used up":    {state.CauseRed, state.Card{Recovery: state.Recovery{FixesUsed: 1}}, oneFix, decide.Split},
		"too big":                {state.CauseTooBig, state.Card{}, usual, decide.Split},
		"split already":          {state.CauseTooBig, state.Card{Recovery: state.Recovery{Subs: []string{"1.1.1"}}}, usual, decide.Block},
		"a sub-card":             {state.CauseRed, state.Card{Origin: sub}, usual, decide.Fix},
		"a sub-card, again":      {state.CauseRed, state.Card{Origin: sub, Recovery: state.Recovery{FixesUsed: 1}}, usual, decide.Block},
		"no recovery":            {state.CauseRed, state.Card{}, plain, decide.Retry},
		"no recovery, used up":   {state.CauseRed, state.Card{Recovery: state.Recovery{Retries: 5}}, plain, decide.Block},
		"no recovery, no build":  {state.CauseRed, state.Card{Task: plan.Task{Kind: plan.Verify}}, plain, decide.Block},
	} {
		c.card.Failure = &state.Failure{Cause: c.cause}
		if got := decide.Recover(&c.card, c.settings, false); got != c.want {
			t.Errorf("%s: step %d, want %d", name, got, c.want)
		}
	}
}

func TestAFailedFixGetsAFixButNoDeeper(t *testing.T) {
	red := state.Failure{Cause: state.CauseRed}
	for _, c := range []struct {
		last state.Fix
		want string
	}{
		{state.Fix{ID: "1.3.1", Of: "1.3", Status: state.FixOpen}, "1.3.1"},
		{state.Fix{ID: "1.3.1", Of: "1.3", Status: state.FixBuilt, Failure: red}, "1.3.1"},
		{state.Fix{ID: "1.3.1", Of: "1.3", Status: state.FixBuilt, Failure: state.Failure{Cause: state.CauseHook}}, "1.3"},
		{state.Fix{ID: "1.3.1.1", Of: "1.3.1", Status: state.FixBuilt, Failure: red}, "1.3"},
	} {
		if got := decide.FixOf(&state.Card{Task: plan.Task{Key: "1.3"}, Recovery: state.Recovery{Failure: &red, Fixes: []*state.Fix{&c.last}}}); got != c.want {
			t.Errorf("after %+v the fix is of %s, want %s", c.last, got, c.want)
		}
	}
}

func TestTheBudgetGrowsWithThePlanUnlessItWasChosen(t *testing.T) {
	for _, c := range []struct {
		tasks        int
		chosen, want config.Budget
	}{
		{3, config.Budget{}, config.Budget{Calls: 100, USD: 25}},
		{50, config.Budget{}, config.Budget{Calls: 300, USD: 150}},
		{50, config.Budget{USD: 2}, config.Budget{Calls: 300, USD: 2}},
	} {
		if got := decide.Budget(c.tasks, c.chosen); got != c.want {
			t.Errorf("%d tasks and %+v give %+v", c.tasks, c.chosen, got)
		}
	}
}

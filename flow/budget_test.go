package flow_test

import (
	"math"
	"strings"
	"sync/atomic"
	"testing"

	"flowgate/flow/agent/modeltest"
	"flowgate/flow/flowtest"
	"flowgate/state"
	"flowgate/state/config"
)

// Each builder writes its file, spends $1.80 and then hangs. Neither reaches the limit by itself.
func TestParallelCallsStopAtTheCostLimitAndGoOnWhenItIsRaised(t *testing.T) {
	for _, kind := range []string{"claude", "codex", "gemini"} {
		t.Run(kind, func(t *testing.T) {
			var raised atomic.Bool
			p, _ := withProgram(t, kind, func(prompt string) []modeltest.Step {
				switch {
				case !strings.Contains(prompt, "You are the builder"):
					return []modeltest.Step{modeltest.Say("REVIEW_PASS")}
				case raised.Load():
					return []modeltest.Step{modeltest.Say("TASK_COMPLETE")}
				}
				file := taskFile.FindStringSubmatch(prompt)[1]
				return []modeltest.Step{modeltest.Run("echo first > " + file), modeltest.Run("true").WithOutputTokens(120_000), modeltest.Run("sh -c 'sleep 600'")}
			}, flowtest.Task("1.1", "Depends: none")+flowtest.Task("1.2", "Depends: none"))
			p.Options.Flags.Budget = config.Budget{USD: 3.1}

			s := p.Run("PLAN.md")
			if s.Pause == nil || s.Pause.Reason != state.PausedBudget || len(s.Calls) != 2 || s.Spent.USD < 3.6 {
				t.Fatalf("the pause is %+v, after %+v", s.Pause, s.Spent)
			}

			raised.Store(true)
			p.Options.Flags.Budget = config.Budget{USD: 25}
			s = flowtest.EndsAs(t, state.Complete, p.Run("PLAN.md"))
			for _, key := range []string{"1.1", "1.2"} {
				card := s.Card(key)
				first, second := s.Call(card.Calls[0]), s.Call(card.Calls[1])
				if first.Outcome != state.CallOverBudget || !second.Resumed || second.Usage.USD > 0.1 || card.Retries+card.FixesUsed > 0 {
					t.Errorf("%s had %d retries, and the calls %+v and %+v", key, card.Retries, first, second)
				}
				flowtest.Equal(t, "what landed", p.Read(key+".txt"), "first\n")
			}
		})
	}
}

func TestTheCostOfACallCountsAfterTheCoordinatorIsKilled(t *testing.T) {
	p := withClaudeLike(t, `
builder() {
	echo '{"type":"assistant","message":{"id":"1","content":[],"usage":{"input_tokens":1000000}}}' >&3
	hold builder
}`, flowtest.Task("1.1"))
	child := p.Spawn(flowtest.Child{})
	child.Until(func(s *state.State) bool { return s.Spent.USD > 0 })
	child.Kill()

	p.Script("")
	s := flowtest.EndsAs(t, state.Complete, p.Run("PLAN.md"))
	if killed := s.Call(1); killed.Usage.USD != 3 || math.Abs(s.Spent.USD-3-0.25*float64(len(s.Calls)-1)) > 1e-9 {
		t.Errorf("the killed call is %+v, and %d calls cost %+v", killed, len(s.Calls), s.Spent)
	}
}

func TestAnAgentThatReportsOnlyAtTheEndGetsNoMoreCallsThanTheBudgetPaysFor(t *testing.T) {
	p := withClaudeLike(t, "", wideRun(5))
	p.Options.Flags.Budget = config.Budget{USD: 0.75}
	s := p.Run("PLAN.md")
	if s.Pause == nil || s.Pause.Reason != state.PausedBudget || s.Spent.USD != 0.75 {
		t.Errorf("the pause is %+v, after %+v", s.Pause, s.Spent)
	}
}

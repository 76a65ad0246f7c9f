package change_test

import (
	"strings"
	"testing"

	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/state"
)

// TestProcess is no test, but what flowtest.Spawn runs.
func TestProcess(*testing.T) { flowtest.Serve() }

func TestAKillAtEachStepOfAChangeRepeatsAndLosesNothing(t *testing.T) {
	p := finishedSpec(t)
	before := p.State()
	send(t, p, control.Command{Verb: control.RequestChange, Text: "Add a footer"})
	for _, reached := range []func(*state.State) bool{
		func(s *state.State) bool { return len(s.Calls) > len(before.Calls) },
		func(s *state.State) bool { return fate(s, 0).Status != state.ChangeWaiting },
		func(s *state.State) bool { return s.Card("1.2") != nil && !s.Changes.Pending() },
		func(s *state.State) bool { return fate(s, 0).Status == state.ChangeLanded },
	} {
		coordinator := p.Spawn(flowtest.Child{})
		coordinator.Until(func(s *state.State) bool { return s.Seq > before.Seq && len(s.Changes.Requests) > 0 && reached(s) })
		coordinator.Kill()
	}
	s := flowtest.EndsAs(t, state.Complete, p.Run(p.Name))
	flowtest.Equal(t, "cards", len(s.Cards), 2)
	flowtest.Equal(t, "fate", fate(s, 0).Status, state.ChangeLanded)
	flowtest.Equal(t, "commits of the task", strings.Count(p.Git("log", "--format=%s"), "feat: add a footer"), 1)
	flowtest.Equal(t, "revisions of the requirements", len(s.Document(state.PhaseRequirements).Revisions), 2)
	flowtest.Mentions(t, p.Git("show", "HEAD:specs/page/requirements.md"), "the page has a footer")
	flowtest.Equal(t, "status", p.Git("status", "--porcelain"), "")
}

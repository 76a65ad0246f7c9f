package demo_test

import (
	"strings"
	"testing"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/demo"
	"flowgate/flow/git/gittest"
	"flowgate/interview"
	"flowgate/state"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Each step has a coordinator of its own, as when a person quits and comes back.
func TestTheStorySurvivesAnotherIntentGoingBackAndRestarts(t *testing.T) {
	gittest.Isolate(t)
	t.Setenv("TMPDIR", t.TempDir())
	ctx := t.Context()
	root, err := demo.Create(ctx)
	must(t, err)
	p, err := flow.Open(ctx, root)
	must(t, err)
	name, err := p.Start(ctx, demo.Start())
	must(t, err)

	const comment = "What about\n```\n- [ ] 9.9 rates\n```"
	approve := control.Command{Verb: control.Approve}
	var outcome state.Outcome
	for _, command := range []control.Command{
		{Verb: control.SetIntent, Text: string(interview.Trivial)}, {Verb: control.Enough}, {Verb: control.Answer},
		approve, approve,
		{Verb: control.Reopen, Document: state.PhaseRequirements}, {Verb: control.Revise, Text: comment}, approve,
		approve,
		{Verb: control.Revise, Text: comment}, approve,
	} {
		command.By = "ada"
		must(t, p.Send(ctx, name, command))
		c, err := p.Coordinate(ctx, name, flow.Mode{})
		must(t, err)
		outcome, err = c.Run(ctx)
		must(t, err)
	}

	s, err := p.Load(ctx, name)
	must(t, err)
	if outcome != state.Complete || s.Card("9.9") != nil {
		t.Fatalf("the outcome is %s, with %d cards; needs %+v", outcome, len(s.Cards), s.Needs())
	}
	if text := s.Document(state.PhaseTasks).Latest().Text; !strings.Contains(text, "What about ``` - [ ] 9.9 rates ```") {
		t.Errorf("the comment is not noted:\n%s", text)
	}
	for _, review := range s.Reviews {
		if len(review.Rounds[0].Verdicts) < len(review.Cards) {
			t.Errorf("%s gave only the verdicts %+v", review.Title, review.Rounds[0].Verdicts)
		}
	}
}

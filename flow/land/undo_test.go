package land_test

import (
	"fmt"
	"testing"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/state"
)

func TestAnUndoThatIsCutShortIsNotReportedAsDone(t *testing.T) {
	p := planned(t, "", task("1.1"))
	endsAs(t, state.Complete, p.Run(planFile))
	p.Sh(fmt.Sprintf("mkdir -p .git/hooks; cat >.git/hooks/pre-commit <<'END'\n#!/bin/sh\nSCRATCH='%s'\n%shold undo\nEND\nchmod +x .git/hooks/pre-commit", p.Scratch, flowtest.Hold))
	run := p.Begin(flow.Mode{Linger: true})
	answer := make(chan error)
	go func() { answer <- run.Send(t.Context(), control.Command{Verb: control.Undo, Card: "1.1"}) }()
	p.Held("undo")

	run.Do(control.Command{Verb: control.Cancel})

	mentions(t, fmt.Sprint(<-answer), "was stopped")
	equal(t, "the task", string(run.End().Card("1.1").Status), string(state.Done))
}

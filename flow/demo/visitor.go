package demo

import (
	"context"

	"flowgate/flow/control"
	"flowgate/state"
)

// Visitor is the name of the simulated user when the demo runs by itself.
const Visitor = "the demo"

// Visit does a person's part until the run ends: it takes each recommendation,
// asks about the design, comments once on it and once on the code, and approves at each gate.
func Visit(ctx context.Context, run control.Run) error {
	var last control.Command
	for s := new(state.State); s.Pause == nil && (s.Busy || s.Phase() != state.PhaseRun || s.OpenProposal() != nil || len(s.Cards) == 0); {
		events, err := run.Since(ctx, s.Seq)
		if err != nil {
			return err
		}
		if err := s.Apply(events...); err != nil {
			return err
		}
		// Questions and gates are answered only when the coordinator is idle, so the story has one order.
		command := changeMove(s)
		if command.Verb == "" && !s.Busy {
			command = move(s)
		}
		if command.Verb != "" && command != last {
			last, command.By = command, Visitor
			if err := run.Send(ctx, command); err != nil {
				return err
			}
		}
	}
	return nil
}

func move(s *state.State) control.Command {
	q, gate := s.OpenQuestion(), s.OpenGate()
	switch {
	case q != nil && len(q.Options) == 0:
		return control.Command{Verb: control.Answer, ID: q.ID, Text: story().Problem}
	case q != nil:
		return control.Command{Verb: control.Answer, ID: q.ID, Text: q.Options[max(0, q.Recommended)].Text}
	case gate == nil:
		return control.Command{}
	case gate.Phase == state.PhaseDesign && len(s.Inquiries) == 0:
		return control.Command{Verb: control.Ask, Text: story().Question}
	case gate.Phase == state.PhaseDesign && s.Inquiries[0].Reply == nil:
		return control.Command{}
	case gate.Phase == state.PhaseDesign && len(gate.Revisions) == 1:
		return control.Command{Verb: control.Revise, Text: story().Comment}
	}
	return control.Command{Verb: control.Approve, Document: gate.Phase}
}

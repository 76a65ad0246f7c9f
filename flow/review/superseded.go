package review

import (
	"context"

	"flowgate/flow/agent"
	"flowgate/flow/agent/calls"
	"flowgate/flow/agent/prompt"
	"flowgate/flow/agent/reply"
	"flowgate/flow/land"
	"flowgate/flow/lane"
	"flowgate/state"
)

// Excuse asks a reviewer which of some red checks later work has rightly outdated. No answer excuses none.
func (rv *Reviews) Excuse(ctx context.Context, commit string, red []land.RedCheck) (excuses []state.TaskNote, err error) {
	var in prompt.Superseded
	rv.Ledger.View(func(s *state.State) {
		in.Spec, in.Since = rv.Files.About(s), s.Spec.Base
		for _, r := range red {
			if card := s.Card(r.Task); card != nil {
				in.Checks = append(in.Checks, prompt.RedCheck{TaskID: r.Task, Task: card.Block, Commit: card.Commit, Command: r.Result.Command, Output: r.Result.Output})
			}
		}
	})
	text, err := rv.Prompts.Superseded(in)
	if err != nil {
		return nil, err
	}
	err = rv.inLane(ctx, commit, func(at lane.Lane) error {
		result, err := rv.Calls.Call(ctx, calls.Request{Lane: at, Role: agent.Reviewer, Label: "red checks", Prompt: text})
		if calls.Answered(result) {
			excuses = reply.Superseded(rv.Lanes.Redact(result.Message))
		}
		return err
	})
	return excuses, err
}

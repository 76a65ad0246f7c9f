package attempt

import (
	"cmp"
	"context"
	"slices"

	"flowgate/flow/agent"
	"flowgate/flow/agent/calls"
	"flowgate/flow/agent/reply"
	"flowgate/flow/decide"
	"flowgate/flow/ledger"
	"flowgate/spec/card/excerpt"
	"flowgate/state"
)

// parseReply reads a builder's final message. A claim of success only means that the check is run next.
func (w *worker) parseReply(ctx context.Context, card *state.Card, fix string, result agent.Result) error {
	said := reply.Build(result.Message, cmp.Or(fix, card.Key), card.Block)
	if failure := refusal(result, said); failure != nil {
		if failure.Cause == state.CauseReported {
			output, err := w.checkOutput(ctx, card)
			if failure.Output += output; err != nil {
				return err
			}
		}
		return w.fail(card, *failure)
	}
	built := &state.CardBuilt{
		OfCard: card.Ref(), Result: calls.Tail(result.Message, messageKept), Learnings: said.Learnings, Applied: said.Applied,
		Suspect: excerpt.Headline(w.Lanes.Redact(said.Contradiction)),
	}
	if card.NeedsSubject() {
		built.Subject = w.Lanes.Redact(said.Subject)
	}
	// After the fix of a task that no builder has finished, the task is built again, unless its check shows it done.
	if fix != "" && decide.Unbuilt(card) {
		done, err := w.passes(ctx, card)
		if built.Unfinished = !done; err != nil {
			return err
		}
	}
	followUp := w.Lanes.Redact(said.FollowUp)
	return w.Ledger.Update(func(tx *ledger.Tx) error {
		tx.Record(built)
		if followUp != "" && card.Origin == nil && decide.FixesLeft(card, w.Settings) && !askedFor(tx.State, card, followUp) {
			tx.Record(w.followUp(tx.State, card, followUp))
		}
		return nil
	})
}

// checkOutput runs the check on work that its builder gave up on, so that the
// next builder starts from what it prints and not only from an account of it.
func (w *worker) checkOutput(ctx context.Context, card *state.Card) (string, error) {
	if card.Check.Command == "" {
		return "", nil
	}
	trial := *card
	failure, err := w.runCheck(ctx, &trial, func() string { return "" })
	switch {
	case failure != nil:
		return "\n\nOn that work, " + failure.Summary + ":\n" + failure.Output, err
	case trial.After != nil:
		return "\n\nOn that work, the check ends with " + trial.After.Ending() + ":\n$ " + trial.After.Command + "\n" + trial.After.Output, err
	}
	return "", err
}

// passes reports whether a card's work has turned its check from red to green.
func (w *worker) passes(ctx context.Context, card *state.Card) (bool, error) {
	if card.Check.Judged || card.Before == nil || card.Before.Green() {
		return false, nil
	}
	trial := *card
	failure, err := w.runCheck(ctx, &trial, func() string { return "" })
	return failure == nil && err == nil, err
}

// askedFor reports whether an earlier attempt at a card asked for the same follow-up.
func askedFor(s *state.State, card *state.Card, work string) bool {
	title := excerpt.Headline(work)
	return slices.ContainsFunc(s.Cards, func(c *state.Card) bool {
		return c.Origin != nil && c.Origin.Asker == card.Key && c.Title == title
	})
}

const messageKept = 4 << 10

func refusal(result agent.Result, said reply.Built) *state.Failure {
	failure := func(cause state.Cause, summary string) *state.Failure {
		return &state.Failure{Cause: cause, Summary: summary, Output: calls.Tail(result.Message, messageKept)}
	}
	switch {
	case result.Outcome == agent.ContextTooLong:
		return failure(state.CauseTooBig, "the task does not fit in the agent's context")
	case result.Outcome == agent.TimedOut:
		return failure(state.CauseTimeout, result.Detail)
	case !calls.Answered(result):
		return failure(state.CauseCrash, result.Detail)
	case said.Complete, said.Contradiction != "" && said.Split == "" && said.Prerequisite == "":
		return nil
	case said.Split != "":
		return failure(state.CauseTooBig, said.Split)
	case said.Prerequisite != "":
		return failure(state.CausePrerequisite, said.Prerequisite)
	case said.Failed:
		return failure(state.CauseReported, said.Reason())
	case said.Question != "":
		question := failure(state.CauseQuestion, said.Question)
		question.Asked = said.Asked
		return question
	}
	return failure(state.CauseNoSignal, "the final message has no TASK_COMPLETE on a line of its own")
}

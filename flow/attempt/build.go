package attempt

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"flowgate/flow/agent"
	"flowgate/flow/agent/calls"
	"flowgate/flow/agent/prompt"
	"flowgate/flow/agent/reply"
	"flowgate/flow/decide"
	"flowgate/flow/ledger"
	"flowgate/spec/card/excerpt"
	"flowgate/spec/plan"
	"flowgate/state"
)

// beforeLimit keeps a slow check from doubling a task's time. One that doesn't
// end within it was not seen red, so the evaluator decides.
const beforeLimit = time.Minute

// errNoted interrupts a builder, so that the next one gets a person's note.
var errNoted = errors.New("a note has come")

// build makes one attempt at a card, or at its open fix.
func (b *worker) build(ctx context.Context, card *state.Card) error {
	if err := b.chooseBase(ctx, card); err != nil {
		return err
	}
	building, done := b.interruptible(ctx, card.Key)
	defer done()
	request, err := b.dispatch(card)
	if err != nil {
		return err
	}
	if !decide.NeedsBuilder(card) {
		return b.Ledger.Record(&state.CardBuilt{OfCard: card.Ref(), Result: card.Result, Applied: card.Applied})
	}
	if err := b.setUp(ctx, card); err != nil {
		return err
	}
	result, err := b.Calls.Call(building, b.request(request))
	// Whatever ended the call, what the builder did is kept.
	if err := b.save(context.WithoutCancel(ctx), card); err != nil {
		return err
	}
	switch {
	case err != nil && ctx.Err() == nil && errors.Is(context.Cause(building), errNoted):
		return nil
	case err != nil:
		return err
	}
	return b.parseReply(card, request.Fix, result)
}

// chooseBase sets the commits that an attempt starts from.
func (b *worker) chooseBase(ctx context.Context, card *state.Card) error {
	var held *state.Card
	b.Ledger.Look(func(s *state.State) {
		if keys := s.Held(card.Group); len(keys) > 0 {
			held = new(*s.Card(keys[len(keys)-1]))
		}
	})
	tip, err := b.Branch.Tip(ctx)
	if err != nil {
		return err
	}
	switch {
	case card.Work != "":
	case held != nil:
		card.Base, card.Start = held.Base, held.Tree()
	default:
		card.Base, card.Start = tip, tip
	}
	if card.Base != tip && (card.Work != "" && (decide.Unbuilt(card) || conflicted(card)) || b.space.Lane.InPlace()) {
		_, err = b.Queue.Rebase(ctx, b.space, card, tip)
	}
	return err
}

func conflicted(card *state.Card) bool {
	return card.Failure != nil && card.Failure.Cause == state.CauseConflict
}

// dispatch begins the attempt, and returns what to ask of its builder.
func (b *worker) dispatch(card *state.Card) (calls.Request, error) {
	request := calls.Request{Role: agent.Builder, Card: card.Key}
	entries := b.Files.Entries(card.Experience)
	var in prompt.Builder
	err := b.Ledger.Update(func(tx *ledger.Tx) error {
		fix := card.Fix(state.FixOpen)
		if fix != nil {
			request.Fix = fix.ID
		}
		in = prompt.Builder{
			Spec: b.Files.About(tx.State), TaskID: cmp.Or(request.Fix, card.Key), Red: card.Kind == plan.Red,
			Brief: b.Files.Card(tx.State, tx.Card(card.Key), fix, entries).Brief(), Inherits: len(tx.Held(card.Group)) > 0,
		}
		for _, result := range tx.Baseline {
			if result.Green() {
				in.Quality = append(in.Quality, result.Command)
			}
		}
		tx.Record(&state.CardDispatched{OfCard: card.Ref(), Base: card.Base, Start: card.Start, Work: card.Work, Fix: request.Fix, Brief: in.Brief})
		return nil
	})
	if err != nil {
		return request, err
	}
	request.Prompt, err = b.Prompts.Builder(in)
	return request, err
}

// setUp readies the lane for a builder, and before any work, tries the check.
func (b *worker) setUp(ctx context.Context, card *state.Card) error {
	b.space.Touched = b.space.Touched || card.Serves // a server's files are no part of the work
	if _, err := b.space.ShowCard(ctx, card); err != nil {
		return err
	}
	if card.Work != "" || card.Check.Command == "" || card.Checkpoint() || len(card.Subs) > 0 {
		return nil
	}
	before, err := b.tryBefore(ctx, card.Check.Command)
	if err != nil {
		return err
	}
	if err := b.Ledger.Record(&state.CardChecked{OfCard: card.Ref(), Before: true, Result: before}); err != nil {
		return err
	}
	_, err = b.space.ShowCard(ctx, card)
	return err
}

// tryBefore runs a check before any work. Its red is half of a card's proof, so
// one that may only mean that another lane had a port or a lock is rerun alone.
func (b *worker) tryBefore(ctx context.Context, command string) (*state.CheckResult, error) {
	result, err := b.space.Once(ctx, command, beforeLimit)
	if err != nil || result.Green() || !decide.Clashed(result.Output) {
		return result, err
	}
	return b.space.Again(ctx, command, beforeLimit)
}

// save puts the lane's tree under a ref. That tree is what is checked, and what lands.
func (b *worker) save(ctx context.Context, card *state.Card) error {
	ref := b.Branch.NewRef(card.Key)
	work, err := b.space.Lane.Save(ctx, card.Base, ref)
	if err != nil {
		return err
	}
	b.space.Holds(card.Base, work)
	card.Work = work
	return b.Ledger.Record(&state.CardSaved{OfCard: card.Ref(), Ref: ref, Work: work})
}

// parseReply applies the first two layers to a builder's last word: no contradiction,
// and the signal. Passing them only earns the card its check.
func (b *worker) parseReply(card *state.Card, fix string, result agent.Result) error {
	said := reply.Build(result.Message, cmp.Or(fix, card.Key), card.Block)
	if failure := refusal(result, said); failure != nil {
		return b.fail(card, *failure)
	}
	built := &state.CardBuilt{
		OfCard: card.Ref(), Result: calls.Tail(result.Message, messageKept), Learnings: said.Learnings, Applied: said.Applied,
		Unfinished: fix != "" && decide.Unbuilt(card),
	}
	followUp := b.Lanes.Redact(said.FollowUp)
	return b.Ledger.Update(func(tx *ledger.Tx) error {
		tx.Record(built)
		if followUp != "" && card.Origin == nil && decide.FixesLeft(card, b.Settings) && !askedFor(tx.State, card, followUp) {
			tx.Record(b.followUp(tx.State, card, followUp))
		}
		return nil
	})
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
	case said.Complete:
		return nil
	case said.Split != "":
		return failure(state.CauseTooBig, said.Split)
	case said.Prerequisite != "":
		return failure(state.CausePrerequisite, said.Prerequisite)
	case said.Failed:
		return failure(state.CauseReported, said.Report)
	case said.Contradiction != "":
		return failure(state.CauseContradiction, said.Contradiction)
	case said.Question != "":
		return failure(state.CauseQuestion, said.Question)
	}
	return failure(state.CauseNoSignal, "the final message has no TASK_COMPLETE on a line of its own")
}

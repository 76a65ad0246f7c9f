package attempt

import (
	"context"
	"errors"

	"flowgate/flow/decide"
	"flowgate/flow/land"
	"flowgate/flow/ledger"
	"flowgate/flow/proc"
	"flowgate/spec/card"
	"flowgate/spec/experience"
	"flowgate/state"
)

// errYield gives a group back to the dispatcher, which knows when it can go on.
var errYield = errors.New("the card waits")

// Work takes a group's cards through their lives, one after another in one lane.
func (l *Workers) Work(ctx context.Context, group string) (err error) {
	space, err := l.Checks.Take(ctx)
	if err != nil {
		return err
	}
	b := &worker{l, space}
	defer func() { err = errors.Join(err, b.release(group), b.space.Leave(ctx)) }()
	for ctx.Err() == nil {
		card, err := b.takeCard(group)
		if err != nil || card == nil {
			return err
		}
		if err := b.step(ctx, card); errors.Is(err, errYield) || errors.Is(err, land.ErrWaits) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

// step does what a card's status calls for. Each step ends by recording the
// next status, so a resume finds every card where it was.
func (b *worker) step(ctx context.Context, card *state.Card) error {
	switch card.Status {
	case state.Drafting:
		return b.draft(card)
	case state.Negotiating:
		return b.inject(card)
	case state.Accepted, state.FixQueued, state.Dispatched:
		return b.build(ctx, card)
	case state.Built:
		return b.evaluate(ctx, card)
	case state.Evaluated:
		return b.Queue.Land(ctx, b.space, card)
	case state.Failed:
		return b.recover(ctx, card)
	case state.Escalated:
		return b.split(ctx, card)
	default:
		return errYield
	}
}

// takeCard returns a copy of the card to work on, or nil.
func (b *worker) takeCard(group string) (card *state.Card, err error) {
	err = b.Ledger.Update(func(tx *ledger.Tx) error {
		next := decide.Next(tx.State, group)
		if next == nil || next.Status == state.Blocked {
			return nil
		}
		if next.Step == "" {
			tx.Record(&state.CardTaken{OfCard: next.Ref(), Lane: b.space.Lane.Dir()})
		}
		card = new(*next)
		return nil
	})
	if card != nil && card.Serves && b.space.Scope == nil {
		b.space.Scope = proc.NewScope(b.Calls.Owner)
	}
	return card, err
}

func (b *worker) release(group string) error {
	return b.Ledger.Update(func(tx *ledger.Tx) error {
		for _, card := range decide.Members(tx.State, group) {
			if card.Lane != "" && (card.Status != state.Blocked || !b.space.Keep) {
				tx.Record(&state.CardReleased{OfCard: card.Ref()})
			}
		}
		return nil
	})
}

// draft is the first half of the contract: what must hold for the task to be done.
func (b *worker) draft(c *state.Card) error {
	planned := ledger.Read(b.Ledger, func(s *state.State) []string { return s.Document(state.PhaseTasks).Briefing.Criteria[c.Key] })
	if len(planned) == 0 && c.DoneWhen == "" {
		planned = []string{"The task is done as written: " + c.Title}
	}
	return b.Ledger.Record(&state.CardDrafted{OfCard: c.Ref(), Criteria: card.Criteria(c.Check.Text, c.DoneWhen, planned)})
}

// inject is the second half: the experience that bears on the task.
func (b *worker) inject(card *state.Card) error {
	entries, err := b.Files.Match(card, experience.Pattern, experience.AntiPattern, experience.Lesson)
	if err != nil {
		return err
	}
	accepted := &state.CardAccepted{OfCard: card.Ref()}
	for _, entry := range entries {
		accepted.Experience = append(accepted.Experience, entry.ID)
	}
	return b.Ledger.Record(accepted)
}

func (b *worker) fail(card *state.Card, failure state.Failure) error {
	return b.Ledger.Record(&state.CardFailed{OfCard: card.Ref(), Failure: b.Lanes.Redacted(failure)})
}

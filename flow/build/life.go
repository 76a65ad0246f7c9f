package build

import (
	"context"
	"errors"

	"flowgate/flow/decide"
	"flowgate/flow/ledger"
	"flowgate/flow/proc"
	"flowgate/spec/card"
	"flowgate/spec/experience"
	"flowgate/state"
)

// errYield gives a group back to the dispatcher, which knows when it can go on.
var errYield = errors.New("the card waits")

// work takes a group's cards through their lives, one after another in one lane.
func (l *Loop) work(ctx context.Context, group string) (err error) {
	b, err := l.takeBench(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.release(group), b.leave(ctx)) }()
	for ctx.Err() == nil {
		card, err := b.takeCard(group)
		if err != nil || card == nil {
			return err
		}
		if err := b.step(ctx, card); errors.Is(err, errYield) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

// step does what a card's status calls for. Each step ends by recording the
// next status, so a resume finds every card where it was.
func (b *bench) step(ctx context.Context, card *state.Card) error {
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
		return b.land(ctx, card)
	case state.Failed:
		return b.recover(ctx, card)
	case state.Escalated:
		return b.split(ctx, card)
	default:
		return errYield
	}
}

// takeCard returns a copy of the card to work on, or nil.
func (b *bench) takeCard(group string) (card *state.Card, err error) {
	err = b.Ledger.Update(func(tx *ledger.Tx) error {
		next := decide.Next(tx.State, group)
		if next == nil || next.Status == state.Blocked {
			return nil
		}
		if next.Step == "" {
			tx.Record(&state.CardTaken{OfCard: of(next), Lane: b.lane.Dir})
		}
		card = new(*next)
		return nil
	})
	if card != nil && card.Serves && b.scope == nil {
		b.scope = proc.NewScope(b.Calls.Owner)
	}
	return card, err
}

func (b *bench) release(group string) error {
	return b.Ledger.Update(func(tx *ledger.Tx) error {
		for _, card := range decide.Members(tx.State, group) {
			if card.Lane != "" && (card.Status != state.Blocked || !b.keep) {
				tx.Record(&state.CardReleased{OfCard: of(card)})
			}
		}
		return nil
	})
}

// draft is the first half of the contract: what must hold for the task to be done.
func (b *bench) draft(c *state.Card) error {
	planned := ledger.Read(b.Ledger, func(s *state.State) []string { return s.Document(state.PhaseTasks).Briefing.Criteria[c.Key] })
	if len(planned) == 0 && c.DoneWhen == "" {
		planned = []string{"The task is done as written: " + c.Title}
	}
	drafted := &state.CardDrafted{OfCard: of(c)}
	for _, criterion := range card.Criteria(c.Check.Text, c.DoneWhen, planned) {
		drafted.Criteria = append(drafted.Criteria, state.Criterion(criterion))
	}
	return b.Ledger.Record(drafted)
}

// inject is the second half: the experience that bears on the task.
func (b *bench) inject(card *state.Card) error {
	entries, err := b.match(card, experience.Pattern, experience.AntiPattern, experience.Lesson)
	if err != nil {
		return err
	}
	accepted := &state.CardAccepted{OfCard: of(card)}
	for _, entry := range entries {
		accepted.Experience = append(accepted.Experience, entry.ID)
	}
	return b.Ledger.Record(accepted)
}

func (l *Loop) match(card *state.Card, kinds ...experience.Kind) ([]experience.Entry, error) {
	const budget = 3 << 10
	library, err := l.Files.Library()
	if err != nil {
		return nil, err
	}
	return library.Match(experience.Query{Text: card.Block, Files: card.Files, Kinds: kinds}, budget), nil
}

func (b *bench) fail(card *state.Card, failure state.Failure) error {
	return b.Ledger.Record(&state.CardFailed{OfCard: of(card), Failure: b.fit(failure)})
}

// fit makes a failure's summary one short line with no secret in it.
func (l *Loop) fit(failure state.Failure) state.Failure {
	failure.Summary = headline(l.redact(failure.Summary))
	return failure
}

func (l *Loop) redact(text string) string { return experience.Redact(text, l.Lanes.Secrets()) }

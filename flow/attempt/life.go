package attempt

import (
	"context"
	"errors"

	"flowgate/flow/decide"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/spec/card"
	"flowgate/spec/experience"
	"flowgate/state"
)

// errYield stops work on a group for now. The scheduler starts it again when it is ready.
var errYield = errors.New("the card waits")

// Work takes a group's cards, one after another, as far as the merge queue. It then gives its lane back.
func (ws *Workers) Work(ctx context.Context, group string) (err error) {
	w := &worker{Workers: ws, workspace: ws.Checks.Open(lane.ForAgents)}
	defer func() {
		// Work can't be saved in a repository that has moved, so it stays in its lane for RecoverLanes.
		if ws.Repo.Moved() {
			w.keep = true
		} else {
			err = errors.Join(err, w.release(group))
		}
		err = errors.Join(err, w.close(ctx))
	}()
	for ctx.Err() == nil {
		card, err := w.takeCard(group)
		if err != nil || card == nil {
			return err
		}
		if err := w.step(ctx, card); errors.Is(err, errYield) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

// step does what a card's status calls for. Each step ends by recording the
// next status, so a resume finds every card where it was.
func (w *worker) step(ctx context.Context, card *state.Card) error {
	switch card.Status {
	case state.Drafting:
		return w.draft(card)
	case state.Negotiating:
		return w.addExperience(card)
	case state.Accepted, state.FixQueued, state.Dispatched:
		return w.build(ctx, card)
	case state.Built:
		return w.evaluate(ctx, card)
	case state.Evaluated:
		if w.server == nil || card.Waiting != "" {
			return errYield
		}
		return w.Queue.Land(ctx) // the server must outlast this landing, so the worker stays
	case state.Failed:
		return w.recover(ctx, card)
	case state.Escalated:
		return w.split(ctx, card)
	default:
		return errYield
	}
}

// takeCard returns a copy of the card to work on, or nil.
func (w *worker) takeCard(group string) (card *state.Card, err error) {
	err = w.Ledger.Update(func(tx *ledger.Tx) error {
		next := decide.Next(tx.State, group)
		if next == nil || next.Status == state.Blocked {
			return nil
		}
		if next.Step == "" && next.Status != state.Evaluated {
			tx.Record(&state.CardTaken{OfCard: next.Ref(), Lane: w.workspace.Lane.Dir()})
		}
		card = new(*next)
		return nil
	})
	return card, err
}

func (w *worker) release(group string) error {
	return w.Ledger.Update(func(tx *ledger.Tx) error {
		for _, card := range decide.Members(tx.State, group) {
			if card.Lane != "" && (card.Status != state.Blocked || !w.keep) {
				tx.Record(&state.CardReleased{OfCard: card.Ref()})
			}
		}
		return nil
	})
}

// draft gives a card its criteria: what must hold for the task to be done.
func (w *worker) draft(c *state.Card) error {
	planned := ledger.Read(w.Ledger, func(s *state.State) []string { return s.Document(state.PhaseTasks).Briefing.Criteria[c.Key] })
	if len(planned) == 0 && c.DoneWhen == "" {
		planned = []string{"The task is done as written: " + c.Title}
	}
	return w.Ledger.Record(&state.CardDrafted{OfCard: c.Ref(), Criteria: card.Criteria(c.Check.Text, c.DoneWhen, planned)})
}

// addExperience gives a card the experience entries that are relevant to its task.
func (w *worker) addExperience(card *state.Card) error {
	entries, err := w.Files.Match(card, experience.Pattern, experience.AntiPattern, experience.Lesson)
	if err != nil {
		return err
	}
	accepted := &state.CardAccepted{OfCard: card.Ref()}
	for _, entry := range entries {
		accepted.Experience = append(accepted.Experience, entry.ID)
	}
	return w.Ledger.Record(accepted)
}

func (w *worker) fail(card *state.Card, failure state.Failure) error {
	return w.Ledger.Record(&state.CardFailed{OfCard: card.Ref(), Failure: w.Lanes.Redacted(failure)})
}

package attempt

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"flowgate/flow/control"
	"flowgate/flow/decide"
	"flowgate/flow/job"
	"flowgate/flow/land"
	"flowgate/flow/ledger"
	"flowgate/state"
)

// Note passes a person's note to a card's builders, and with Now, restarts the running one.
func (ws *Workers) Note(c control.Command) error {
	if c.Text == "" {
		return errors.New("the note is empty")
	}
	err := ws.withCard(c.Card, func(tx *ledger.Tx, card *state.Card) error {
		if card.Settled() {
			return fmt.Errorf("no builder will work on task %s again", card.Key)
		}
		tx.Record(&state.CardNoted{OfCard: card.Ref(), Note: state.Note{Text: c.Text, By: c.By}})
		return nil
	})
	if err == nil && c.Now {
		ws.interrupt(ledger.Read(ws.Ledger, func(s *state.State) string { return s.Owner(c.Card).Key }))
	}
	return err
}

// Retry tries blocked or skipped work again: one card's, or with none
// named, every blocked card's and each review's that ended without a pass.
func (ws *Workers) Retry(ctx context.Context, c control.Command) (retried bool, err error) {
	if c.Card != "" {
		return true, ws.retry(ctx, c)
	}
	var blocked []string
	err = ws.Ledger.Update(func(tx *ledger.Tx) error {
		for _, review := range tx.Reviews {
			if review.Over() && review.Status != state.ReviewPassed {
				tx.Record(&state.RoundStarted{Review: review.ID, To: tx.Tip(), By: c.By})
				retried = true
			}
		}
		if tx.FinalProof.Red() && !tx.WorkLeft() {
			tx.Record(&state.FinalProofStarted{Commit: tx.Tip(), By: c.By})
			retried = true
		}
		for _, card := range tx.Cards {
			if card.Status == state.Blocked && !slices.ContainsFunc(blocked, func(key string) bool { return tx.Card(key).Group == card.Group }) {
				blocked = append(blocked, card.Key)
			}
		}
		return nil
	})
	for _, c.Card = range blocked {
		err = errors.Join(err, ws.retry(ctx, c))
	}
	return retried || len(blocked) > 0, err
}

func (ws *Workers) retry(ctx context.Context, c control.Command) error {
	if err := ws.reclaim(ctx, c.Card); err != nil {
		return err
	}
	return ws.withCard(c.Card, func(tx *ledger.Tx, card *state.Card) error {
		if card.Status != state.Blocked && card.Status != state.Skipped && card.Waiting == "" {
			return fmt.Errorf("task %s is neither blocked nor skipped", card.Key)
		}
		ws.Queue.Retry(card.Group)
		if c.Text != "" {
			tx.Record(&state.CardNoted{OfCard: card.Ref(), Note: state.Note{Text: c.Text, By: c.By}})
		}
		// Cards that were skipped together are retried together.
		for _, key := range tx.Group(card.Group) {
			switch member := tx.Card(key); member.Status {
			case state.Blocked:
				tx.Record(&state.CardRetried{OfCard: member.Ref(), By: c.By, KeepWork: c.Text == "" && byEnvironment(member)})
			case state.Skipped:
				tx.Record(&state.CardReopened{OfCard: member.Ref(), Why: "retried by " + c.By})
			default:
			}
		}
		return nil
	})
}

// ProveManualFix checks a blocked card again, with the changes that a person made in its lane.
func (ws *Workers) ProveManualFix(ctx context.Context, c control.Command) error {
	err := ws.withCard(c.Card, func(_ *ledger.Tx, card *state.Card) error {
		if card.Status != state.Blocked || card.Lane == "" {
			return fmt.Errorf("task %s is not blocked in a lane, so there is nothing to check", card.Key)
		}
		return nil
	})
	if err == nil {
		err = ws.reclaim(ctx, c.Card)
	}
	if err != nil {
		return err
	}
	return ws.withCard(c.Card, func(tx *ledger.Tx, card *state.Card) error {
		tx.Record(&state.CardFixedByHand{OfCard: card.Ref(), By: c.By})
		return nil
	})
}

// Skip skips a task, with its sub-cards and the failing tests that wait for it.
func (ws *Workers) Skip(ctx context.Context, c control.Command, running *job.Set) error {
	if err := ws.reclaim(ctx, c.Card); err != nil {
		return err
	}
	return ws.withCard(c.Card, func(tx *ledger.Tx, card *state.Card) error {
		switch {
		case card.Settled():
			return fmt.Errorf("task %s is not open", card.Key)
		case card.Status != state.Blocked && running.Has(job.Key{Kind: JobKind, Name: card.Group}),
			card.Status == state.Evaluated && card.Waiting == "" && running.Any(land.QueueJob):
			return fmt.Errorf("task %s is under way: stop the run first, with `flowgate cancel`", card.Key)
		}
		RecordSkip(tx, card, c.By)
		ws.Queue.Retry(card.Group)
		return nil
	})
}

// RecordSkip skips a card, and those that can't land without it.
func RecordSkip(tx *ledger.Tx, card *state.Card, by string) {
	for _, member := range decide.Members(tx.State, card.Group) {
		if member == card || slices.Contains(card.Subs, member.Key) || member.Hold && !card.Hold {
			tx.Record(&state.CardSkipped{OfCard: member.Ref(), By: by})
		}
	}
}

// Undo returns the job that reverts a card.
func (ws *Workers) Undo(c control.Command, running *job.Set) (undo job.Job, err error) {
	err = ws.withCard(c.Card, func(tx *ledger.Tx, card *state.Card) error {
		switch key := card.Key; {
		case card.Status != state.Done || card.Proof == "":
			return fmt.Errorf("flowgate has landed no task %s to undo", key)
		case tx.Spec.InPlace && running.Len() > 0:
			return errors.New("the checkout is in use: pause the run first")
		default:
			undo = job.Job{Key: job.Key{Kind: land.UndoJob, Name: key}, Run: func(ctx context.Context) error { return ws.Branch.Undo(ctx, key, c.By) }}
			return nil
		}
	})
	return undo, err
}

func (ws *Workers) withCard(id string, change func(*ledger.Tx, *state.Card) error) error {
	return ws.Ledger.Update(func(tx *ledger.Tx) error {
		card := tx.Owner(id)
		if card == nil {
			return fmt.Errorf("the plan has no task %q; `flowgate status` lists them", id)
		}
		return change(tx, card)
	})
}

func (ws *Workers) interruptible(ctx context.Context, key string) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	ws.builders.Set(key, cancel)
	return ctx, func() {
		ws.builders.Take(key)
		cancel(nil)
	}
}

func (ws *Workers) interrupt(key string) {
	if cancel, ok := ws.builders.Take(key); ok {
		cancel(errNewNote)
	}
}

func byEnvironment(card *state.Card) bool {
	return card.Status == state.Blocked && card.Failure != nil && card.Failure.Cause == state.CauseEnvironment
}

// RetryFaults tries again all that a fault of the environment stopped. That calls no
// builder for finished work, so every resume does it: the person may have fixed the cause.
func (ws *Workers) RetryFaults(ctx context.Context, by string) error {
	var keys []string
	err := ws.Ledger.Update(func(tx *ledger.Tx) error {
		for _, card := range tx.Cards {
			if byEnvironment(card) {
				keys = append(keys, card.Key)
			}
		}
		if tx.FinalProof.Red() && !tx.WorkLeft() && slices.ContainsFunc(tx.FinalProof.Failed, func(f state.ProofFailure) bool { return f.Remedy != "" }) {
			tx.Record(&state.FinalProofStarted{Commit: tx.Tip()})
		}
		return nil
	})
	for _, key := range keys {
		if ledger.Read(ws.Ledger, func(s *state.State) bool { return byEnvironment(s.Card(key)) }) { // a group's cards come back together
			err = errors.Join(err, ws.retry(ctx, control.Command{Card: key, By: by}))
		}
	}
	return err
}

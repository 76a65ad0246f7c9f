package flow

import (
	"context"
	"fmt"

	"flowgate/flow/control"
	"flowgate/flow/job"
	"flowgate/flow/ledger"
	"flowgate/spec/plan"
	"flowgate/state"
)

// tickJob is the kind of the job that ticks a person's task in the plan's file.
const tickJob = "tick"

// handOver asks a person for each task of theirs that has become due.
func (c *Coordinator) handOver(tx *ledger.Tx) {
	for _, card := range tx.Cards {
		if card.Kind == plan.Human && !card.HandedOver && c.graph.Of(tx.State).Due(card.Key) {
			tx.Record(&state.CardHandedOver{OfCard: card.Ref()})
		}
	}
}

// done records that a person says they have done their task. Nothing checks that.
func (c *Coordinator) done(ctx context.Context, command control.Command) error {
	err := c.ledger.Update(func(tx *ledger.Tx) error {
		switch card := tx.Card(command.Card); {
		case tx.Accepted == "":
			return fmt.Errorf("the plan is not approved yet: approve it first, or tick task %s in its file", command.Card)
		case card == nil:
			return fmt.Errorf("the plan has no task %q; `flowgate status` lists them", command.Card)
		case card.Status == state.Done:
			return fmt.Errorf("task %s is done already", card.Key)
		case card.Kind != plan.Human:
			return fmt.Errorf("task %s is not a [HUMAN] task, so it is done only once it is proven; `flowgate skip` gives it up", card.Key)
		default:
			tx.Record(&state.CardDoneByPerson{OfCard: card.Ref(), By: command.By})
			return nil
		}
	})
	if err == nil {
		// This is a job because it waits for a landing that is under way.
		c.jobs.Start(ctx, job.Job{Key: job.Key{Kind: tickJob, Name: command.Card}, Run: c.branch.Sync})
	}
	return err
}

// skipAtGate carries out a skip or a retry that is about a plan at its gate, and reports whether it was one.
func (c *Coordinator) skipAtGate(command control.Command) (handled bool, err error) {
	if command.Verb != control.Skip && command.Verb != control.Retry {
		return false, nil
	}
	err = c.ledger.Update(func(tx *ledger.Tx) (err error) {
		handled, err = c.drafter.SkipAtGate(tx, command)
		return err
	})
	return handled, err
}

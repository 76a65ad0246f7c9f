package flow

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"flowgate/flow/change"
	"flowgate/flow/control"
	"flowgate/flow/draft"
	"flowgate/flow/forge"
	"flowgate/flow/job"
	"flowgate/flow/ledger"
	"flowgate/state"
)

type request struct {
	control.Command
	reply chan<- error // has room for its one answer
}

// decisions are the commands that only record events.
var decisions = map[control.Verb]func(*ledger.Tx, control.Command) error{
	control.Answer:    draft.Answer,
	control.Enough:    draft.Enough,
	control.SetIntent: draft.SetIntent,
	control.Comment:   draft.Comment,
	control.Withdraw:  draft.Withdraw,
	control.Seen:      draft.Seen,
	control.Revise:    draft.Revise,
	control.Opinion:   draft.Opinion,
	control.Approve:   draft.Approve,
	control.Waive:     draft.Waive,
	control.MakeFull:  draft.MakeFull,
	control.Reopen:    draft.Reopen,
	control.Pause:     pause,
	control.Cancel:    cancel,
	control.Resume:    resume,
	control.Raise:     raiseBudget,

	control.Follow:   forge.Follow,
	control.Unfollow: forge.Unfollow,

	control.RequestChange:    change.Request,
	control.CommentOnCode:    change.Comment,
	control.SubmitChanges:    change.Submit,
	control.AcceptSuggestion: change.Accept,
	control.WithdrawChanges:  change.Withdraw,
	control.ReviseChanges:    change.Revise,
	control.SeenFile:         change.Seen,
}

// handle carries out a command. Only an undo replies later, when its job has ended.
func (c *Coordinator) handle(ctx context.Context, r request) {
	r.By = cmp.Or(r.By, "someone")
	if r.Verb != control.Pause && r.Verb != control.Cancel && c.branch.Repo.Moved() {
		r.reply <- control.ErrGone // the sender then opens the spec at its new location
		return
	}
	if r.Verb != control.Undo {
		r.reply <- c.execute(ctx, r.Command)
		return
	}
	undo, err := c.workers.Undo(r.Command, c.jobs)
	if err == nil && c.jobs.Has(undo.Key) {
		err = errors.New("that task is being undone already")
	}
	if err != nil {
		r.reply <- err
		return
	}
	c.replies[undo.Key] = r.reply
	c.jobs.Start(ctx, c.inCheckout(undo))
}

func (c *Coordinator) execute(ctx context.Context, command control.Command) error {
	if handled, err := c.skipAtGate(command); handled {
		return err
	}
	switch command.Verb {
	case control.Done:
		return c.done(ctx, command)
	case control.Try:
		return c.startJob(ctx, command, c.drafter.Try)
	case control.Ask:
		return c.startJob(ctx, command, c.drafter.Ask)
	case control.ApproveChanges:
		return c.changes.Approve(ctx, command)
	case control.Amend:
		return c.ledger.Update(func(tx *ledger.Tx) error { return c.drafter.Amend(tx, command) })
	case control.Note:
		return c.workers.Note(command)
	case control.Retry:
		return c.unblocked(command, c.retry(ctx, command))
	case control.Skip:
		return c.unblocked(command, c.workers.Skip(ctx, command, c.jobs))
	case control.FixedByHand:
		return c.unblocked(command, c.workers.ProveManualFix(ctx, command))
	case control.Approve, control.Waive:
		// Read the documents again first, because the command applies to the text on disk.
		if err := c.files.ReadEdits(ctx); err != nil {
			return err
		}
	case control.Resume:
		if err := c.workers.RetryFaults(ctx, command.By); err != nil {
			return err
		}
	case control.Cancel:
		c.jobs.StopAll()
	default:
	}
	decide, ok := decisions[command.Verb]
	if !ok {
		return fmt.Errorf("this coordinator does not know the command %q", command.Verb)
	}
	return c.ledger.Update(func(tx *ledger.Tx) error { return decide(tx, command) })
}

// startJob starts the job that a command asks for. It runs even while the spec is paused.
func (c *Coordinator) startJob(ctx context.Context, command control.Command, accept func(control.Command) (job.Job, error)) error {
	j, err := accept(command)
	if err == nil {
		c.jobs.Start(ctx, j)
	}
	return err
}

func (c *Coordinator) retry(ctx context.Context, command control.Command) error {
	retried, err := c.workers.Retry(ctx, command)
	if err != nil || command.Card != "" {
		return err
	}
	return c.ledger.Update(func(tx *ledger.Tx) error {
		retried = change.Retry(tx, command.By) || retried
		if !draft.Retry(tx, command.By) && !retried {
			return errors.New("nothing is blocked, unwritten or unreviewed")
		}
		return nil
	})
}

// unblocked lifts the pause that blocked tasks caused, once a person has dealt with one.
func (c *Coordinator) unblocked(command control.Command, err error) error {
	if err != nil {
		return err
	}
	return c.ledger.Update(func(tx *ledger.Tx) error {
		liftPause(tx, state.PausedBlocked, command.By)
		return nil
	})
}

func liftPause(tx *ledger.Tx, reason state.PauseReason, by string) {
	if tx.Pause != nil && tx.Pause.Reason == reason {
		tx.Record(&state.Resumed{By: by})
	}
}

func pause(tx *ledger.Tx, c control.Command) error {
	if tx.Pause != nil {
		return errors.New("it is paused already: " + tx.Pause.Message)
	}
	return halt(tx, &state.Paused{Reason: state.PausedByPerson, Message: "paused by " + c.By, By: c.By})
}

func cancel(tx *ledger.Tx, c control.Command) error {
	return halt(tx, &state.Paused{Reason: state.PausedCancelled, Message: "stopped by " + c.By + "; nothing was deleted", By: c.By})
}

func halt(tx *ledger.Tx, paused *state.Paused) error {
	if tx.Finished() && !tx.Busy && tx.Pull.Following == nil {
		return errors.New("the run has ended already")
	}
	tx.Record(paused)
	return nil
}

func resume(tx *ledger.Tx, c control.Command) error {
	if tx.Pause != nil {
		tx.Record(&state.Resumed{By: c.By})
	}
	return nil
}

func raiseBudget(tx *ledger.Tx, c control.Command) error {
	budget, was := c.Budget, tx.Budget
	if tasks := tx.Document(state.PhaseTasks); tasks != nil && tasks.Briefing != nil {
		was = tasks.Briefing.Budget
	}
	budget.Calls, budget.USD = cmp.Or(budget.Calls, was.Calls), cmp.Or(budget.USD, was.USD)
	tx.Record(&state.BudgetSet{Budget: budget, By: c.By})
	liftPause(tx, state.PausedBudget, c.By)
	return nil
}

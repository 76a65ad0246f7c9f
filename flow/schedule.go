package flow

import (
	"context"
	"slices"

	"flowgate/flow/attempt"
	"flowgate/flow/decide"
	"flowgate/flow/job"
	"flowgate/flow/land"
	"flowgate/flow/ledger"
	"flowgate/flow/review"
	"flowgate/state"
)

// The kinds of job that are the coordinator's own.
const (
	acceptJob   = "accept"
	baselineJob = "baseline"
	commitJob   = "commit" // commits the spec's own files
)

// runJobs records the decisions that are due, and returns the work that they call for.
func (c *Coordinator) runJobs(tx *ledger.Tx, running *job.Set) []job.Job {
	if tx.Phase() != state.PhaseRun {
		return nil
	}
	if !accepted(tx.State) {
		// A new plan takes over once no job is left that rests on the old one.
		if running.Any(attempt.JobKind, review.ReviewJob, baselineJob, land.UndoJob) {
			return nil
		}
		return []job.Job{{Key: job.Key{Kind: acceptJob}, Run: c.putInForce}}
	}
	if !tx.Prepared {
		return []job.Job{{Key: job.Key{Kind: baselineJob}, Run: c.checks.Baseline}}
	}
	// Lanes get the documents from the branch.
	if tx.Delivery.Approval {
		return nil
	}
	if tx.BlockedInARow >= decide.BlockedInARow {
		tx.Record(&state.Paused{Reason: state.PausedBlocked, Message: "three tasks in a row are blocked, which suggests one cause; look at them, then `flowgate run`"})
		return nil
	}
	return slices.Concat(c.cardJobs(tx.State, running), c.reviews.Jobs(tx, running), c.reviews.CurateJobs(tx.State))
}

func (c *Coordinator) cardJobs(s *state.State, running *job.Set) []job.Job {
	width := c.settings.MaxParallel
	if s.Spec.InPlace {
		width = 1
	}
	var jobs []job.Job
	for _, group := range decide.Ready(s, width, running.Names(attempt.JobKind), c.queue.Stalled()) {
		jobs = append(jobs, job.Job{Key: job.Key{Kind: attempt.JobKind, Name: group}, Run: func(ctx context.Context) error { return c.workers.Work(ctx, group) }})
	}
	return jobs
}

// prepared reports whether the approved plan is in force, and lanes can build it.
func prepared(s *state.State) bool { return accepted(s) && s.Prepared }

// idle reports whether the run stands at a phase's end or its own: a time to
// commit loose ticks and experience, and to push.
func idle(running *job.Set) bool { return !running.Any(attempt.JobKind, review.CurateJob) }

// accepted reports whether the cards and the commands are those that were last approved.
func accepted(s *state.State) bool {
	tasks := s.Document(state.PhaseTasks)
	return s.Accepted == tasks.Approval.Hash && tasks.Briefing.InForce(s)
}

// accept makes cards of the approved plan, and fixes the budget that was shown with it.
func (c *Coordinator) accept(tx *ledger.Tx) {
	tasks := tx.Document(state.PhaseTasks)
	p := c.files.PlanAt(tx.State, tasks.Approval.Hash)
	tx.Record(
		tasks.Briefing.Accept(tasks.Approval.Hash, p),
		&state.BudgetSet{Budget: tasks.Briefing.Budget},
	)
}

// putInForce makes the approved plan the run's. It may replace a blocked card, so
// what a person has done in that card's lane is saved first.
func (c *Coordinator) putInForce(ctx context.Context) error {
	if err := c.workers.SaveKept(ctx); err != nil {
		return err
	}
	return c.ledger.Update(func(tx *ledger.Tx) error {
		if tx.Phase() == state.PhaseRun && !accepted(tx.State) {
			c.accept(tx)
		}
		return nil
	})
}

// inCheckout makes a job of an in-place run wait for the checkout, and hold it to
// its end. The checkout is always taken before the branch's lock, never after.
func (c *Coordinator) inCheckout(j job.Job) job.Job {
	if run := j.Run; c.branch.Spec.InPlace && j.Kind != review.CurateJob {
		j.Run = func(ctx context.Context) error {
			if err := c.checkout.Acquire(ctx, 1); err != nil {
				return err
			}
			defer c.checkout.Release(1)
			return run(ctx)
		}
	}
	return j
}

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
	pushJob     = "push"
	baselineJob = "baseline"
	commitJob   = "commit" // commits the spec's own files
)

// backlogPerBuilder bounds the proven tasks that wait in the merge queue.
const backlogPerBuilder = 4

// startJobs starts the work that the state calls for.
func (c *Coordinator) startJobs(ctx context.Context, tx *ledger.Tx) {
	// Work that is proven lands even during a pause, or while an edit of the plan is at its gate.
	stopped := tx.Pause != nil && (tx.Pause.Reason == state.PausedCancelled || tx.Pause.Reason == state.PausedFault)
	if !c.mode.oneCommand && !stopped && !c.jobs.Any(acceptJob) {
		for _, j := range c.queue.Jobs(tx.State, &c.graph) {
			c.jobs.Start(ctx, c.inCheckout(j))
		}
	}
	if tx.Pause != nil {
		return
	}
	if !c.mode.oneCommand {
		jobs := append(c.drafter.Jobs(tx), c.changes.Jobs(tx)...)
		for _, j := range c.runJobs(tx, c.jobs) {
			jobs = append(jobs, c.inCheckout(j))
		}
		if c.checks.TrialDue(tx.State) {
			// The trial has the baseline's job kind, so that a run approved meanwhile waits for its results.
			jobs = append(jobs, job.Job{Key: job.Key{Kind: baselineJob, Name: "trial"}, Run: c.checks.Trial})
		}
		c.jobs.Reconcile(ctx, jobs)
	}
	// The tasks gate's commit waits for the lanes' set-up, which its hooks may need.
	if tx.Phase() == state.PhaseRun && (c.mode.oneCommand || !accepted(tx.State) || !tx.Prepared) {
		return
	}
	if c.commitDue(tx.State) {
		c.jobs.Start(ctx, c.inCheckout(job.Job{Key: job.Key{Kind: commitJob}, Run: c.branch.CommitSpec}))
	}
	if c.pushDue(tx.State) {
		c.jobs.Start(ctx, job.Job{Key: job.Key{Kind: pushJob}, Run: c.branch.Push})
	}
}

// working reports whether any job may still change the branch, or the experience that is committed to it.
func (c *Coordinator) working() bool {
	return c.jobs.Any(attempt.JobKind, land.QueueJob, land.ProofJob, review.ReviewJob, review.CurateJob)
}

// commitDue reports whether the spec's own files should get a commit now. An approved document is committed at once.
// All else waits until the run can do no more, so that it takes one commit at most, or none.
func (c *Coordinator) commitDue(s *state.State) bool {
	if s.Delivery.ApprovalPending && !land.CommitsWithNextTask(s) {
		return true
	}
	return (s.Delivery.ApprovalPending || s.Delivery.ChangesPending) && !c.working() && (s.HasLanded() || !s.Small())
}

// pushDue reports whether to push: every five commits, at the end of a phase, and when the run can do no more.
func (c *Coordinator) pushDue(s *state.State) bool {
	const pushEvery = 5
	if !s.Spec.Push || s.Delivery.Unpushed == 0 {
		return false
	}
	return s.Delivery.Unpushed >= pushEvery || !c.working() && !c.jobs.Any(commitJob) || slices.ContainsFunc(s.Landing, func(key string) bool {
		card := s.Card(key)
		return card != nil && decide.PhaseEnded(s, card.Phase) && s.WorkLeft()
	})
}

// runJobs records the decisions of a run that are due, and returns the work that they call for.
func (c *Coordinator) runJobs(tx *ledger.Tx, running *job.Set) []job.Job {
	if tx.Phase() != state.PhaseRun {
		return nil
	}
	if !accepted(tx.State) {
		// A new plan takes over once no job for the old one is running.
		if running.Any(attempt.JobKind, land.QueueJob, land.ProofJob, review.ReviewJob, baselineJob, land.UndoJob) {
			return nil
		}
		return []job.Job{{Key: job.Key{Kind: acceptJob}, Run: c.putInForce}}
	}
	if !tx.Prepared {
		return []job.Job{{Key: job.Key{Kind: baselineJob}, Run: c.checks.Baseline}}
	}
	if tx.Delivery.ApprovalPending && !land.CommitsWithNextTask(tx.State) {
		return nil // the documents' commit comes before any task's
	}
	c.handOver(tx)
	if tx.BlockedInARow >= decide.BlockedInARow {
		tx.Record(&state.Paused{Reason: state.PausedBlocked, Message: "three tasks in a row are blocked, which suggests one cause; fix it, then retry them and resume"})
		return nil
	}
	return slices.Concat(c.cardJobs(tx.State, running), c.reviews.Jobs(tx, running), c.prover.Jobs(tx.State), c.reviews.CurateJobs(tx.State))
}

func (c *Coordinator) cardJobs(s *state.State, running *job.Set) []job.Job {
	width := c.settings.MaxParallel
	if s.Spec.InPlace {
		width = 1
	}
	var jobs []job.Job
	building, queued := running.Names(attempt.JobKind), []string{}
	backlog := 0
	for _, card := range land.Queued(s) {
		if !slices.Contains(building, card.Group) {
			queued = append(queued, card.Group)
		}
		if card.Waiting == "" { // one that waits for a person holds nothing up
			backlog++
		}
	}
	// If landing is slower than building, more work would only wait, in memory and on an ever older commit.
	if backlog >= backlogPerBuilder*width {
		return nil
	}
	// In place a task would only wait for the checkout, and then start on a tip that lacks what is queued.
	if s.Spec.InPlace && running.Any(land.QueueJob) {
		return nil
	}
	for _, group := range c.graph.Of(s).Ready(width, building, queued) {
		jobs = append(jobs, job.Job{Key: job.Key{Kind: attempt.JobKind, Name: group}, Run: func(ctx context.Context) error { return c.workers.Work(ctx, group) }})
	}
	return jobs
}

// accepted reports whether the cards and the commands are those that were last approved.
func accepted(s *state.State) bool {
	tasks := s.Document(state.PhaseTasks)
	return s.Accepted == tasks.Approval.Hash && tasks.Briefing.InForce(s)
}

// accept makes cards of the approved plan, and sets the budget that was shown with it.
func (c *Coordinator) accept(tx *ledger.Tx) {
	tasks := tx.Document(state.PhaseTasks)
	p := c.files.PlanAt(tx.State, tasks.Approval.Hash)
	tx.Record(
		tasks.Briefing.Accept(tasks.Approval.Hash, p),
		&state.BudgetSet{Budget: tasks.Briefing.Budget},
	)
	for _, skipped := range tasks.Briefing.Skipped {
		if card := tx.Card(skipped.Task); card != nil && !card.Settled() {
			attempt.RecordSkip(tx, card, skipped.Text)
		}
	}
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

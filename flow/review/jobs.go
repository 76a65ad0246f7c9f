// Package review has landed work reviewed, turns findings into fix tasks, and
// has the curator learn from the run.
package review

import (
	"context"
	"strconv"

	"flowgate/flow/agent/calls"
	"flowgate/flow/agent/prompt"
	"flowgate/flow/check"
	"flowgate/flow/decide"
	"flowgate/flow/job"
	"flowgate/flow/land"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/flow/specfiles"
	"flowgate/spec/doc"
	"flowgate/state"
)

// The kinds of job.
const (
	ReviewJob = "review"
	CurateJob = "curate"
)

// Reviews runs the reviews of one spec.
type Reviews struct {
	Ledger  *ledger.Ledger
	Calls   *calls.Caller
	Files   *specfiles.Files
	Branch  *land.Branch
	Checks  *check.Runner
	Prompts *prompt.Set
	Lanes   *lane.Pool
}

// Jobs starts the reviews and rounds that are due, and returns the work that they call for.
func (rv *Reviews) Jobs(tx *ledger.Tx, running *job.Set) []job.Job {
	if due := decide.ReviewDue(tx.State); due != nil {
		if due.To = tx.Tip(); due.SignOff {
			due.Acceptance = doc.Criteria(rv.Files.Text(tx.State, state.PhaseRequirements))
		}
		tx.Record(due)
	}
	var jobs []job.Job
	for _, review := range tx.Reviews {
		if review.Over() {
			continue
		}
		id := review.ID
		key := job.Key{Kind: ReviewJob, Name: strconv.Itoa(id)}
		if decide.RoundDue(tx.State, review) && !running.Has(key) {
			tx.Record(&state.RoundStarted{Review: id, To: tx.Tip()})
		}
		if review.Status == state.ReviewRunning {
			jobs = append(jobs, job.Job{Key: key, Run: func(ctx context.Context) error { return rv.review(ctx, id) }})
		}
	}
	return jobs
}

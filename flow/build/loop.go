// Package build turns an approved plan into verified commits. It runs each
// card through its life, climbs the recovery ladder, reviews what has landed,
// and has the curator learn from it.
package build

import (
	"context"
	"slices"
	"strconv"
	"sync/atomic"

	"flowgate/flow/agent/calls"
	"flowgate/flow/agent/prompt"
	"flowgate/flow/decide"
	"flowgate/flow/git"
	"flowgate/flow/job"
	"flowgate/flow/land"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/flow/specfiles"
	"flowgate/state"
	"flowgate/state/config"
)

// The kinds of job.
const (
	cardsJob    = "cards" // named for their group
	acceptJob   = "accept"
	baselineJob = "baseline"
	reviewJob   = "review"
	curateJob   = "curate"
	undoJob     = "undo"
	// CommitJob commits the spec's own files.
	CommitJob = "commit"
)

// Loop builds one spec's plan.
type Loop struct {
	Repo     *git.Repo
	Ledger   *ledger.Ledger
	Calls    *calls.Caller
	Files    *specfiles.Files
	Branch   *land.Branch
	Prompts  *prompt.Set
	Settings config.Settings
	Lanes    *lane.Pool // where cards are built: in place, the checkout itself
	Spare    *lane.Pool // for agents that only read and write documents

	checks floor
	active atomic.Int32 // benches in use

	builders table[context.CancelCauseFunc] // by card: interrupts its builder
	kept     table[*lane.Lane]              // by blocked card
	stalled  table[obstacle]                // by group
}

// Jobs records the decisions that are due, and returns the work that they call for.
func (l *Loop) Jobs(tx *ledger.Tx, running *job.Set) []job.Job {
	if tx.Phase() != state.PhaseRun {
		return nil
	}
	if !accepted(tx.State) {
		// A new plan takes over once no job is left that rests on the old one.
		if running.Any(cardsJob, reviewJob, baselineJob, undoJob) {
			return nil
		}
		return []job.Job{{Key: job.Key{Kind: acceptJob}, Run: l.putInForce}}
	}
	if !tx.Prepared {
		return []job.Job{{Key: job.Key{Kind: baselineJob}, Run: l.baseline}}
	}
	// Lanes get the documents from the branch, and in place there is only one lane to commit in.
	if tx.Delivery.Approval || tx.Spec.InPlace && running.Any(CommitJob, undoJob) {
		return nil
	}
	if tx.BlockedInARow >= decide.BlockedInARow {
		tx.Record(&state.Paused{Reason: state.PausedBlocked, Message: "three tasks in a row are blocked, which suggests one cause; look at them, then `flowgate run`"})
		return nil
	}
	return slices.Concat(l.cardJobs(tx.State, running), l.reviewJobs(tx, running), l.curateJobs(tx.State))
}

func (l *Loop) cardJobs(s *state.State, running *job.Set) []job.Job {
	width := l.Settings.MaxParallel
	if s.Spec.InPlace {
		width = 1
	}
	var jobs []job.Job
	for _, group := range decide.Ready(s, width, running.Names(cardsJob), l.Stalled()) {
		jobs = append(jobs, job.Job{Key: job.Key{Kind: cardsJob, Name: group}, Run: func(ctx context.Context) error { return l.work(ctx, group) }})
	}
	return jobs
}

func (l *Loop) reviewJobs(tx *ledger.Tx, running *job.Set) []job.Job {
	if due := decide.ReviewDue(tx.State); due != nil {
		due.To = tx.Tip()
		tx.Record(due)
	}
	var jobs []job.Job
	for _, review := range tx.Reviews {
		if review.Over() {
			continue
		}
		id := review.ID
		key := job.Key{Kind: reviewJob, Name: strconv.Itoa(id)}
		if decide.RoundDue(tx.State, review) && !running.Has(key) {
			tx.Record(&state.RoundStarted{Review: id, To: tx.Tip()})
		}
		if review.Status == state.ReviewRunning {
			jobs = append(jobs, job.Job{Key: key, Run: func(ctx context.Context) error { return l.review(ctx, id) }})
		}
	}
	return jobs
}

// Prepared reports whether the approved plan is in force, and lanes can build it.
func Prepared(s *state.State) bool { return accepted(s) && s.Prepared }

// Busy reports whether any card is being worked on.
func Busy(running *job.Set) bool { return running.Any(cardsJob) }

// Idle reports whether the run stands at a phase's end or its own: a time to
// commit loose ticks and experience, and to push.
func Idle(running *job.Set) bool { return !running.Any(cardsJob, curateJob) }

func of(card *state.Card) state.OfCard { return state.OfCard{Card: card.Key} }

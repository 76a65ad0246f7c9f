// Package attempt takes one task from ready to proven work: it drafts the card,
// calls builders, has the work checked and evaluated, and recovers from failures.
package attempt

import (
	"context"

	"flowgate/flow/agent/calls"
	"flowgate/flow/agent/prompt"
	"flowgate/flow/check"
	"flowgate/flow/git"
	"flowgate/flow/job"
	"flowgate/flow/land"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/flow/specfiles"
	"flowgate/state/config"
)

// Workers works on the tasks of one spec. It is safe for concurrent use.
type Workers struct {
	Repo     *git.Repo
	Ledger   *ledger.Ledger
	Calls    *calls.Caller
	Files    *specfiles.Files
	Branch   *land.Branch
	Queue    *land.Queue
	Checks   *check.Runner
	Prompts  *prompt.Set
	Settings config.Settings
	Lanes    *lane.Pool // where cards are built: in place, the checkout itself
	Spare    *lane.Pool // for agents that only read and write documents

	builders job.Table[context.CancelCauseFunc] // by card: interrupts its builder
	kept     job.Table[lane.Lane]               // by blocked card
}

// JobKind is the kind of the jobs that Work does, each named for its group.
const JobKind = "cards"

// worker works on one group of tasks, in one lane.
type worker struct {
	*Workers
	space *check.Workspace
}

// request starts a request for an agent that works in the worker's lane.
func (b *worker) request(r calls.Request) calls.Request {
	b.space.Touched = true
	r.Lane, r.Scope = b.space.Lane, b.space.Scope
	return r
}

// SaveKept saves what people have done in the lanes of blocked cards.
func (l *Workers) SaveKept(ctx context.Context) error {
	for key := range l.kept.All() {
		kept, err := l.saveKept(ctx, key)
		if err != nil {
			return err
		}
		if kept != nil {
			l.kept.Set(key, kept)
		}
	}
	return nil
}

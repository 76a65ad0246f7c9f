// Package attempt takes one task from ready to proven work: it drafts the card,
// calls builders, has the work checked and evaluated, and recovers from failures.
package attempt

import (
	"context"
	"errors"

	"flowgate/flow/agent/calls"
	"flowgate/flow/agent/prompt"
	"flowgate/flow/check"
	"flowgate/flow/git"
	"flowgate/flow/job"
	"flowgate/flow/land"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/flow/proc"
	"flowgate/flow/specfiles"
	"flowgate/state"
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
	Lanes    *lane.Pool

	builders job.Table[context.CancelCauseFunc] // by card: interrupts its builder
	kept     job.Table[lane.Lane]               // by blocked card
}

// JobKind is the kind of the jobs that Work does, each named for its group.
const JobKind = "cards"

// worker works on one group of tasks.
type worker struct {
	*Workers
	workspace *check.Workspace // where its builders and evaluators work
	server    *check.Workspace // where the checks of a group that shares a server run
	built     string           // the card whose builder was the last to work in workspace
	keep      bool             // workspace holds a blocked card
}

// inProofLane lends use a lane where no agent has been, for a card's checks.
func (w *worker) inProofLane(ctx context.Context, card *state.Card, use func(*check.Workspace) error) error {
	switch {
	case card.Serves:
		if w.server == nil {
			w.server = w.Checks.Open(lane.ForProof)
			w.server.Scope = proc.NewScope(w.Checks.Owner)
		}
		return use(w.server)
	case !w.workspace.Lane.Private():
		return use(w.workspace)
	case card.Origin != nil && card.Origin.Proof:
		return w.Checks.With(ctx, lane.Fresh, use) // the failure may show only after a fresh set-up
	}
	return w.Checks.With(ctx, lane.ForProof, use)
}

// close gives the worker's lanes back, except for one that holds a blocked card.
func (w *worker) close(ctx context.Context) (err error) {
	if w.server != nil {
		err = w.server.Close(ctx)
	}
	if !w.keep {
		err = errors.Join(err, w.workspace.Close(ctx))
	}
	return err
}

// SaveKept saves what people have done in the lanes of blocked cards.
func (ws *Workers) SaveKept(ctx context.Context) error {
	for key := range ws.kept.All() {
		kept, err := ws.saveKept(ctx, key)
		if err != nil {
			return err
		}
		if kept != nil {
			ws.kept.Set(key, kept)
		}
	}
	return nil
}

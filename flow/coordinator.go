package flow

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"flowgate/flow/agent/calls"
	"flowgate/flow/attempt"
	"flowgate/flow/change"
	"flowgate/flow/check"
	"flowgate/flow/control"
	"flowgate/flow/decide"
	"flowgate/flow/draft"
	"flowgate/flow/forge"
	"flowgate/flow/hook"
	"flowgate/flow/job"
	"flowgate/flow/land"
	"flowgate/flow/ledger"
	"flowgate/flow/review"
	"flowgate/flow/specfiles"
	"flowgate/state"
	"flowgate/state/config"
)

// Mode is how a coordinator behaves.
type Mode struct {
	Yes    bool // approve the tasks gate
	Resume bool // lift a pause
	Linger bool // it is detached: wait for the first viewer, and stay while anyone watches
	// Preflight does what Project.Resume would with no options, which saves reading the journal twice.
	Preflight bool

	oneCommand bool // carry out one command, and start no agent
}

const (
	firstViewerWithin = 10 * time.Second
	// Nothing announces that a file has stopped blocking a landing, so that is polled.
	lookAtStalledEvery = time.Second
)

// Coordinator runs one spec. Run must be called, once.
type Coordinator struct {
	mode        Mode
	needsViewer bool // as in runConfig

	from     int
	ledger   *ledger.Ledger
	files    *specfiles.Files
	drafter  *draft.Drafter
	changes  *change.Planner
	follower *forge.Follower
	workers  *attempt.Workers
	checks   *check.Runner
	branch   *land.Branch
	prover   *land.Prover
	queue    *land.Queue
	reviews  *review.Reviews
	settings config.Settings
	checkout *semaphore.Weighted // held by the one job that uses the checkout of an in-place run
	derived  *specfiles.DerivedFiles
	hooks    *hook.Runner

	stopWatchdog func()

	requests chan request
	over     chan struct{} // closed when no more requests are taken
	joined   chan struct{} // closed when the first viewer comes
	join     sync.Once
	leaving  atomic.Bool // it takes no more viewers

	// Only Run's goroutine uses these.
	jobs        *job.Set
	graph       decide.GraphCache
	replies     map[job.Key]chan<- error // to the commands that wait for a job
	idleOutcome state.Outcome
}

// From is the last event before this coordinator began.
func (c *Coordinator) From() int { return c.from }

// Await waits until more than size bytes of the journal are durable. See ledger.Follow.
func (c *Coordinator) Await(ctx context.Context, size int64) (int64, error) {
	return c.ledger.Await(ctx, size)
}

// Run works until it can do no more and nobody needs it, or until ctx ends. It
// leaves no process behind, and no lane but a blocked card's.
func (c *Coordinator) Run(ctx context.Context) (state.Outcome, error) {
	ctx, stop := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() { c.watch(ctx) })
	err := c.serve(ctx)
	stop()
	close(c.over)
	for c.jobs.Len() > 0 {
		c.ended(<-c.jobs.Ended())
	}
	watching.Wait()
	return c.close(context.WithoutCancel(ctx), err)
}

func (c *Coordinator) serve(ctx context.Context) error {
	var expected <-chan time.Time
	if c.mode.Linger {
		expected = time.After(firstViewerWithin)
	}
	joined, lookForMove := c.joined, time.NewTicker(lookForMoveEvery)
	defer lookForMove.Stop()
	for {
		if c.branch.Repo.Moved() {
			return ErrMoved
		}
		// Start the timer before advancing. Otherwise a blocking file removed in between would go unnoticed.
		var later <-chan time.Time
		if len(c.queue.Stalled()) > 0 {
			later = time.After(lookAtStalledEvery)
		}
		needed, err := c.advance(ctx, expected != nil)
		if err != nil || !needed {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case end := <-c.jobs.Ended():
			c.ended(end)
		case r := <-c.requests:
			c.handle(ctx, r)
		case <-c.ledger.Changed():
		case <-later:
		case <-lookForMove.C:
		case <-joined:
			joined, expected = nil, nil
		case <-expected:
			expected = nil
		}
	}
}

// advance starts what the state calls for, and reports whether the coordinator is still needed.
func (c *Coordinator) advance(ctx context.Context, viewerExpected bool) (needed bool, err error) {
	err = c.ledger.Update(func(tx *ledger.Tx) error {
		// Decide in the transaction that counts the viewers, so that none can join in between.
		defer func() {
			needed = needed || viewerExpected
			c.leaving.Store(!needed)
		}()
		for before := -1; before != tx.Seq; {
			before = tx.Seq
			c.startJobs(ctx, tx)
		}
		c.follow(ctx, tx)
		if c.jobs.Busy() {
			needed = !c.needsViewer || len(tx.Viewers) > 0
			if !tx.Busy {
				tx.Record(&state.BecameBusy{})
			}
			return nil
		}
		outcome := tx.Outcome()
		if tx.Busy || outcome != c.idleOutcome {
			tx.Record(&state.BecameIdle{Outcome: outcome})
		}
		watched := len(tx.Viewers) > 0 && !c.mode.oneCommand && (c.mode.Linger || outcome == state.Waiting)
		c.idleOutcome, needed = outcome, watched || c.jobs.Len() > 0
		return nil
	})
	return needed, err
}

// ended handles the end of a job. An error that no command waits for is a fault: no
// agent can fix it, so everything stops until a person has.
func (c *Coordinator) ended(end job.End) {
	c.jobs.Forget(end)
	if reply, ok := c.replies[end.Key]; ok {
		delete(c.replies, end.Key)
		if end.Stopped && end.Err != nil {
			end.Err = errors.New("the run was stopped before that was done; ask again")
		}
		reply <- end.Err
		return
	}
	if end.Err == nil || end.Stopped || errors.Is(end.Err, calls.ErrOverspent) || c.branch.Repo.Moved() {
		return
	}
	c.jobs.StopAll()
	// If this can't be recorded either, the next advance says why.
	_ = c.ledger.Update(func(tx *ledger.Tx) error {
		if tx.Pause == nil || tx.Pause.Reason != state.PausedFault {
			tx.Record(&state.Paused{Reason: state.PausedFault, Message: end.Err.Error()})
		}
		return nil
	})
}

// watch picks up a person's edits as they are saved. It starts once a viewer has joined.
func (c *Coordinator) watch(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-c.joined:
		if err := c.files.Watch(ctx); err != nil {
			_ = c.ledger.Notice("edits on disk show only at the next step: %v", err)
		}
	}
}

// Join counts someone as a viewer until they leave. One who comes too late gets control.ErrGone.
func (c *Coordinator) Join(name string, readOnly bool) (leave func(), err error) {
	viewer := state.Viewer{Name: name, ReadOnly: readOnly}
	err = c.ledger.Update(func(tx *ledger.Tx) error {
		if c.leaving.Load() {
			return control.ErrGone
		}
		viewer.ID = tx.Seq + 1
		tx.Record(&state.ViewerJoined{Viewer: viewer})
		return nil
	})
	if err != nil {
		return nil, err
	}
	c.join.Do(func() { close(c.joined) })
	// Leaving fails only once the coordinator is gone.
	return sync.OnceFunc(func() { _ = c.ledger.Record(&state.ViewerLeft{Viewer: viewer}) }), nil
}

// Send returns once a command is durable, or says why it was refused.
func (c *Coordinator) Send(ctx context.Context, command control.Command) error {
	reply := make(chan error, 1)
	select {
	case c.requests <- request{command, reply}:
	case <-c.over:
		return control.ErrGone
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case err := <-reply:
		if err != nil {
			return err
		}
		return c.ledger.Flush(ctx)
	case <-ctx.Done():
		return ctx.Err()
	}
}

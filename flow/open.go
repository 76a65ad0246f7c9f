package flow

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sync/semaphore"

	"flowgate/flow/agent/calls"
	"flowgate/flow/agent/prompt"
	"flowgate/flow/attempt"
	"flowgate/flow/change"
	"flowgate/flow/check"
	"flowgate/flow/control"
	"flowgate/flow/draft"
	"flowgate/flow/forge"
	"flowgate/flow/git"
	"flowgate/flow/hook"
	"flowgate/flow/job"
	"flowgate/flow/land"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/flow/proc"
	"flowgate/flow/review"
	"flowgate/flow/specfiles"
	"flowgate/state"
	"flowgate/state/config"
	"flowgate/state/journal"
)

// Coordinate takes a spec's lock, and cleans up after whatever ran it last.
func (p *Project) Coordinate(ctx context.Context, name string, mode Mode) (*Coordinator, error) {
	if !p.Journal(name).Exists() {
		if _, err := p.Resume(ctx, name, control.Options{}); err != nil {
			return nil, err
		}
	}
	lock, err := p.lock(name)
	if err != nil {
		return nil, err
	}
	c := &Coordinator{
		mode: mode, jobs: job.NewSet(), replies: map[job.Key]chan<- error{},
		requests: make(chan request), over: make(chan struct{}), joined: make(chan struct{}),
	}
	if c.ledger, err = ledger.Open(lock); err != nil {
		return nil, err
	}
	if mode.Preflight {
		err = c.ledger.Update(func(tx *ledger.Tx) error { return p.applyOptions(ctx, tx, name, control.Options{}) })
	}
	if err == nil {
		err = c.assemble(ctx, p)
	}
	if err != nil {
		return nil, errors.Join(err, c.ledger.Close())
	}
	if err := c.takeOver(ctx, p.Journal(name)); err != nil {
		_, err = c.close(context.WithoutCancel(ctx), err)
		return nil, err
	}
	return c, nil
}

func (c *Coordinator) assemble(ctx context.Context, p *Project) error {
	var spec state.Spec
	var flags config.Flags
	c.ledger.View(func(s *state.State) { spec, flags, c.from, c.idleOutcome = s.Spec, s.Flags, s.Seq, s.Outcome() })
	repo, dir := p.checkout(ctx, spec), p.Journal(spec.Name)
	o, err := p.runConfig(repo.Root, spec, flags, c.mode)
	if err != nil {
		return err
	}
	settings, prompts := o.settings.In(spec.Subproject), o.prompts
	c.files = specfiles.New(repo, c.ledger)
	agents := &calls.Caller{Ledger: c.ledger, Settings: settings, Agent: o.agentFor, Spec: spec.Name, Owner: string(dir), GitDir: repo.CommonDir}
	agents.Checkout, agents.Conversations = repo.Root, filepath.Join(string(dir), "conversations")
	c.settings, c.needsViewer, c.checkout = settings, o.needsViewer, semaphore.NewWeighted(1)
	lanes := lane.NewPool(repo, lane.Options{
		Dir: lane.DefaultDir(repo, spec.Name), Branch: spec.Branch, Since: spec.Base, Subproject: spec.Subproject,
		Protected: func() []string { return append(c.files.Protected(), calls.Scratch) },
		Rescued: func(ref string) {
			_ = c.ledger.Notice("work in the checkout that belongs to no task would have been lost, so it was saved; `git show %s` has it", ref)
		},
	})
	agents.Lanes = lanes
	c.checks = &check.Runner{Repo: repo, Ledger: c.ledger, Files: c.files, Settings: settings, Lanes: lanes, Owner: agents.Owner, Subproject: spec.Subproject, NoTrial: o.noTrial}
	c.branch = &land.Branch{Repo: repo, Ledger: c.ledger, Files: c.files, Lanes: lanes, Checks: c.checks, Spec: spec}
	c.drafter = &draft.Drafter{
		Ledger: c.ledger, Calls: agents, Files: c.files, Branch: c.branch, Checks: c.checks, Prompts: prompts, Settings: settings, Lanes: lanes,
		Related: sync.OnceValue(func() []prompt.Related { return p.related(spec) }),
	}
	if c.mode.Yes {
		c.drafter.Yes = cmp.Or(repo.UserName(ctx), "--yes")
	}
	c.queue = &land.Queue{Branch: c.branch}
	c.workers = &attempt.Workers{
		Repo: repo, Ledger: c.ledger, Calls: agents, Files: c.files, Branch: c.branch, Queue: c.queue, Checks: c.checks,
		Prompts: prompts, Settings: settings, Lanes: lanes,
	}
	c.reviews = &review.Reviews{Ledger: c.ledger, Calls: agents, Files: c.files, Branch: c.branch, Checks: c.checks, Prompts: prompts, Lanes: lanes}
	c.prover = &land.Prover{Branch: c.branch, Excuse: c.reviews.Excuse}
	c.changes = &change.Planner{
		Ledger: c.ledger, Calls: agents, Files: c.files, Branch: c.branch, Lanes: c.drafter.Lanes, Prompts: prompts, Settings: settings,
		Yes: c.drafter.Yes, YesUpTo: c.from, Confined: c.checks.Confined(),
	}
	c.follower = &forge.Follower{Repo: repo, Ledger: c.ledger, Branch: c.branch, Redact: c.drafter.Lanes.Redact, Interval: settings.FollowInterval}
	if c.stopWatchdog, err = proc.StartWatchdog(agents.Owner); err != nil {
		return err
	}
	c.derived = c.files.WriteDerived(string(dir))
	return nil
}

// takeOver ends the agents of a coordinator that was killed, before anything
// else, and then brings the journal up to date with git and the files.
func (c *Coordinator) takeOver(ctx context.Context, dir journal.Dir) error {
	var killed bool
	var pid int
	c.ledger.View(func(s *state.State) { killed, pid = s.Live, s.PID })
	if killed {
		proc.Sweep(c.checks.Owner)
		git.WaitForCommandsOf(pid)
		c.files.RemoveTemporaryFiles()
	}
	// Hooks start after the sweep, which would end those that the killed coordinator left for us.
	c.hooks = hook.Start(c.ledger, c.settings.Hooks, c.branch.Repo.Root, dir, c.workers.Lanes.Masker)
	if err := c.ledger.Record(&state.CoordinatorStarted{PID: os.Getpid()}); err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{c.workers.RecoverLanes, c.branch.Sync} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if c.mode.Resume {
		if err := c.workers.RetryFaults(ctx, "a new run"); err != nil {
			return err
		}
	}
	return c.ledger.Update(func(tx *ledger.Tx) error {
		if c.drafter.Outdated(tx.State) {
			tx.Record(&state.GateReopened{OfDocument: state.OfDocument{Document: state.PhaseTasks}, By: "a change of settings"})
		}
		if c.mode.Resume && tx.Pause != nil {
			tx.Record(&state.Resumed{})
		}
		return nil
	})
}

func (c *Coordinator) close(ctx context.Context, cause error) (state.Outcome, error) {
	var outcome state.Outcome
	var kept []string
	c.ledger.View(func(s *state.State) { outcome, kept = s.Outcome(), attempt.Kept(s) })
	cleanupErr := c.workers.Lanes.Close(kept)
	if outcome == state.Complete && cause == nil {
		cleanupErr = errors.Join(cleanupErr, c.branch.Repo.DeleteRefs(ctx, c.branch.Refs()), os.RemoveAll(c.drafter.Calls.Conversations))
	}
	if cleanupErr != nil {
		_ = c.ledger.Notice("not everything was cleaned up: %v", cleanupErr)
	}
	c.hooks.Close()
	c.stopWatchdog()
	exited := c.ledger.Record(&state.CoordinatorExited{})
	c.derived.Close()
	return outcome, cmp.Or(cause, exited, c.ledger.Close())
}

// Send carries out a command on a spec that no coordinator is running. It starts no agent.
func (p *Project) Send(ctx context.Context, name string, command control.Command) error {
	c, err := p.Coordinate(ctx, name, OneCommand())
	if err != nil {
		return err
	}
	return c.RunCommand(ctx, command)
}

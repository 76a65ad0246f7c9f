package flow

import (
	"context"

	"flowgate/flow/forge"
	"flowgate/flow/job"
	"flowgate/flow/ledger"
	"flowgate/state"
)

var (
	followJob = job.Key{Kind: "follow"}
	mergeJob  = job.Key{Kind: "merge"}
)

// follow runs the follower, or the merge that it has asked for, while the run has
// nothing else to do and needs nobody.
func (c *Coordinator) follow(ctx context.Context, tx *ledger.Tx) {
	if tx.Pull.Following == nil {
		c.jobs.Stop(mergeJob)
	}
	switch merge := tx.Pull.Merge; {
	case tx.Pull.Following == nil || c.jobs.Busy(followJob) || c.mode.oneCommand || tx.Phase() != state.PhaseRun || tx.WorkLeft() || len(tx.Needs()) > 0:
		c.jobs.Stop(followJob)
	case merge != nil:
		c.jobs.Start(ctx, c.inCheckout(job.Job{Key: mergeJob, Run: func(ctx context.Context) error { return c.workers.Merge(ctx, *merge) }}))
		c.jobs.Stop(followJob)
	default:
		c.jobs.Start(ctx, job.Job{Key: followJob, Run: c.follower.Run})
	}
}

// CanFollow says what would keep a spec's pull request from being followed. With
// open, it need not have one yet.
func (p *Project) CanFollow(ctx context.Context, name string, open bool) error {
	s, err := p.Load(ctx, name)
	if err != nil {
		return err
	}
	return forge.CanFollow(ctx, p.checkout(ctx, s.Spec), s.Spec, open || s.Pull.Following != nil)
}

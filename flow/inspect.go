package flow

import (
	"context"

	"flowgate/flow/land"
	"flowgate/state"
)

// Inspect is like Load, but git overrides the journal: a task that a person has reverted, or
// reset away, since the last coordinator exited is shown as open.
func (p *Project) Inspect(ctx context.Context, name string) (*state.State, error) {
	s, err := p.Load(ctx, name)
	if err != nil || p.Journal(name).Running() {
		return s, err
	}
	s.MovedSinceProof, err = land.ApplyHistory(ctx, p.Repo, s)
	return s, err
}

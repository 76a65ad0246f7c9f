package calls

import (
	"context"

	"flowgate/flow/agent/reply"
	"flowgate/state"
)

// Review asks a reviewer, and once more if it gives no verdict. A call that
// failed has given none, whatever it printed.
func (c *Caller) Review(ctx context.Context, r Request) (reply.Reviewed, error) {
	for range 2 {
		result, err := c.Call(ctx, r)
		if err != nil {
			return reply.Reviewed{Verdict: state.Silent}, err
		}
		if said := reply.Review(result.Message); Answered(result) && said.Verdict != state.Silent {
			return said, nil
		}
	}
	return reply.Reviewed{Verdict: state.Silent}, nil
}

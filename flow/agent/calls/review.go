package calls

import (
	"context"

	"flowgate/flow/agent/reply"
	"flowgate/state"
)

// Review asks a reviewer, and once more if it gives no verdict. A call that did
// not end well has given none, whatever it printed.
func (c *Caller) Review(ctx context.Context, r Request) (reply.Reviewed, error) {
	for range 2 {
		result, err := c.Call(ctx, r)
		if err != nil {
			return reply.Reviewed{}, err
		}
		if said := reply.Review(result.Message); Answered(result) && said.Verdict != reply.Silent {
			return said, nil
		}
	}
	return reply.Reviewed{}, nil
}

// Verdict is a review's verdict as the journal has it.
func Verdict(said reply.Reviewed) state.Verdict {
	switch said.Verdict {
	case reply.Pass:
		return state.Pass
	case reply.Fail:
		return state.Fail
	default:
		return state.Silent
	}
}

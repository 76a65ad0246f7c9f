package calls

import (
	"context"
	"time"

	"flowgate/flow/proc"
	"flowgate/state"
)

// Check is a command that a person has approved, and where to run it.
type Check struct {
	Command string
	Dir     string
	Env     []string      // added to ours
	Timeout time.Duration // if it is shorter than the setting
	Scope   *proc.Scope
}

// Run runs a check. A red result is no error.
func (c *Caller) Run(ctx context.Context, check Check) (*state.CheckResult, error) {
	timeout := c.Settings.CheckTimeout
	if check.Timeout > 0 {
		timeout = min(timeout, check.Timeout)
	}
	began := state.Now()
	ran, err := proc.Shell(ctx, check.Command, proc.Cmd{
		Dir: check.Dir, Env: proc.Environ(nil, check.Env...), Timeout: timeout, Owner: c.Owner, Scope: check.Scope,
	})
	if err != nil {
		return nil, err
	}
	return &state.CheckResult{Command: check.Command, Exit: ran.Exit, TimedOut: ran.TimedOut, Output: ran.Output, At: began, Took: ran.Took}, nil
}

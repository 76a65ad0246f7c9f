// Package check runs the repository's own commands: checks, quality commands and set-up.
package check

import (
	"context"
	"sync/atomic"
	"time"

	"flowgate/flow/git"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/flow/proc"
	"flowgate/flow/specfiles"
	"flowgate/state"
	"flowgate/state/config"
)

// Runner runs the commands of one spec. It is safe for concurrent use.
type Runner struct {
	Repo     *git.Repo
	Ledger   *ledger.Ledger
	Files    *specfiles.Files
	Settings config.Settings
	Lanes    *lane.Pool // where cards are built: in place, the checkout itself
	Spare    *lane.Pool // for agents that only read and write documents
	Owner    string     // marks every process, for the sweep after a crash
	Branch   string

	lock   checkLock
	active atomic.Int32 // workspaces in use
}

// Check is a command that a person has approved, and where to run it.
type Check struct {
	Command string
	Dir     string
	Env     []string      // added to ours
	Timeout time.Duration // if it is shorter than the setting
	Scope   *proc.Scope
}

// Run runs a check. A red result is no error.
func (c *Runner) Run(ctx context.Context, check Check) (*state.CheckResult, error) {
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

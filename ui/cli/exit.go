package cli

import (
	"fmt"

	"flowgate/state"
)

// The exit codes beside 0. Scripts rely on them.
const (
	exitIncomplete  = 1
	exitBadInput    = 2
	exitWaiting     = 3
	exitReviewLeft  = 4
	exitInterrupted = 130
)

const exitCodes = `  0    all done and reviewed; the last plain line is ALL_TASKS_COMPLETE
  1    stopped with work undone
  2    bad usage or input
  3    waiting for a person
  4    all tasks landed, but a review is open or the final proof is red
  130  interrupted
`

// exit is an error that chooses its exit code. Any other is bad usage or input.
type exit struct {
	code  int
	cause error // nil if the output has said it all
}

func (e *exit) Error() string {
	if e.cause == nil {
		return fmt.Sprintf("exit status %d", e.code)
	}
	return e.cause.Error()
}

// failed marks an error that was not in the user's input.
func failed(err error) error {
	if err == nil {
		return nil
	}
	return &exit{exitIncomplete, err}
}

// ended returns the exit code for a spec's outcome, as an error.
func ended(outcome state.Outcome) error {
	switch outcome {
	case state.Complete:
		return nil
	case state.ReviewLeft:
		return &exit{code: exitReviewLeft}
	case state.Waiting:
		return &exit{code: exitWaiting}
	default:
		return &exit{code: exitIncomplete}
	}
}

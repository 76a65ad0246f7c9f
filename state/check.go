package state

import (
	"fmt"
	"time"
)

// Proof says what made a card count as done. It is empty for a task that was
// ticked before flowgate saw it.
type Proof string

// The proofs.
const (
	ProofChecked   Proof = "checked"   // the coordinator's own run of the check
	ProofEvaluated Proof = "evaluated" // an independent evaluator
)

// CheckResult is one run of a command by the coordinator.
type CheckResult struct {
	Command  string        `json:"command"`
	Exit     int           `json:"exit"`
	TimedOut bool          `json:"timed_out,omitzero"`
	Output   string        `json:"output,omitzero"`
	At       time.Time     `json:"at"`
	Took     time.Duration `json:"took"`
}

// Green reports whether the command passed.
func (r *CheckResult) Green() bool { return r.Exit == 0 && !r.TimedOut }

// Ending says how the command ended.
func (r *CheckResult) Ending() string {
	if r.TimedOut {
		return "timed out"
	}
	return fmt.Sprintf("exit %d", r.Exit)
}

// Failure describes a red result. The output stays out of the summary, which is committed.
func (r *CheckResult) Failure(what string) *Failure {
	summary := fmt.Sprintf("%s exits with status %d", what, r.Exit)
	if r.TimedOut {
		summary = what + " did not end in time"
	}
	return &Failure{Cause: CauseRed, Summary: summary, Output: "$ " + r.Command + "\n" + r.Output}
}

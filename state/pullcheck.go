package state

import "strings"

// CheckState is where one of a pull request's checks stands.
type CheckState string

// The states of a check.
const (
	CheckPending       CheckState = "pending"
	CheckPassed        CheckState = "passed"
	CheckSkipped       CheckState = "skipped"
	CheckFailed        CheckState = "failed"
	CheckCancelled     CheckState = "cancelled"
	CheckNeedsApproval CheckState = "needs_approval" // a maintainer must let it run
)

// PullCheck is the latest result of one check of a pull request's head commit.
// Only a job of GitHub Actions has a Workflow, an Event and a Run.
type PullCheck struct {
	Workflow string     `json:"workflow,omitzero"`
	Event    string     `json:"event,omitzero"`
	Name     string     `json:"name,omitzero"` // empty for a workflow run as a whole
	State    CheckState `json:"state"`
	Run      int64      `json:"run,omitzero"`
	Job      int64      `json:"job,omitzero"` // a rerun gives the job a new one
	URL      string     `json:"url,omitzero"`
}

// Title names the check as GitHub's page does. It is the same on every branch.
func (c PullCheck) Title() string {
	return strings.TrimSuffix(strings.TrimPrefix(c.Workflow+" / "+c.Name, " / "), " / ")
}

// Key tells a commit's checks apart: a workflow may run for both a push and a pull request.
func (c PullCheck) Key() string { return c.Title() + " (" + c.Event + ")" }

// Red reports whether a check has ended without passing.
func (c PullCheck) Red() bool { return c.State == CheckFailed || c.State == CheckCancelled }

// RequestName is the External name of the change request for a red check of a commit.
func (c PullCheck) RequestName(head string) string {
	return "check/" + head + "/" + c.Title()
}

package flow

import (
	"cmp"
	"context"
	"errors"

	"flowgate/flow/control"
	"flowgate/flow/forge"
	"flowgate/interview"
	"flowgate/state"
)

// withIssue reads the issue that a start names, if any, and makes it the goal.
func (p *Project) withIssue(ctx context.Context, start control.Start) (control.Start, *state.Issue, error) {
	switch {
	case start.Issue != "" && (start.Goal != "" || start.Epic != ""):
		return start, nil, errors.New("--issue takes the goal from the issue, so give no other; the interview is the place to add to it")
	case start.Issue == "" && !forge.IsIssueURL(start.Goal):
		return start, nil, nil
	}
	goal, err := forge.ReadIssue(ctx, p.Repo, cmp.Or(start.Issue, start.Goal))
	if start.Goal = goal.Text; goal.Bug {
		start.Intent = cmp.Or(start.Intent, interview.BugFix)
	}
	return start, &goal.Issue, err
}

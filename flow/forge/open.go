package forge

import (
	"context"
	"errors"
	"fmt"

	"flowgate/flow/forge/github"
	"flowgate/flow/git"
	"flowgate/flow/lane"
	"flowgate/flow/proc"
	"flowgate/flow/report"
	"flowgate/state"
)

// PullRequest pushes the spec's branch, opens a pull request with the report as
// its body, and returns its address. It is a draft unless the spec is complete.
// One that is open already gets the push and keeps its text, which people may
// have edited.
func PullRequest(ctx context.Context, repo *git.Repo, s *state.State) (url string, err error) {
	branch := s.Spec.Branch
	if tip, err := repo.Tip(ctx, branch); err != nil {
		return "", err
	} else if tip == s.Spec.Base {
		return "", fmt.Errorf("nothing has landed on %s yet: resume with `flowgate run`", branch)
	}
	if _, err := proc.LookPath("gh", nil); err != nil {
		return "", fmt.Errorf("%w, or push %s yourself and use `flowgate report` as the description", github.ErrNoGH, branch)
	}
	if err := repo.Push(ctx, branch); err != nil {
		return "", err
	}
	r, err := findRoute(ctx, repo, branch)
	if errors.Is(err, ErrNotGitHub) {
		return "", fmt.Errorf("%s is pushed, but %w. Open the request on that host, with `flowgate report` as its description", branch, err)
	}
	var pull *github.Pull
	if err == nil {
		pull, err = r.base.repo.FindPull(ctx, r.head.repo, branch, true)
	}
	if err == nil && pull == nil {
		pull, err = r.open(ctx, repo, s.Spec, reportOfRun(s))
	}
	if err != nil {
		return "", fmt.Errorf("%s is pushed, but no pull request was opened: %w", branch, err)
	}
	return pull.URL, nil
}

// open opens the pull request of a branch that is pushed.
func (r route) open(ctx context.Context, repo *git.Repo, spec state.Spec, summary report.Report) (*github.Pull, error) {
	base, err := r.baseBranch(ctx, repo, spec)
	if err != nil {
		return nil, err
	}
	var closes string
	if issue := spec.Issue; issue != nil {
		// The issue's own text stays out: it is one click away, and could name others to close.
		summary.Goal, closes = issue.Title, r.closes(issue)
	}
	summary = summary.Redacted(lane.NewPool(repo, lane.Options{Since: spec.Base}).Redact)
	return r.base.repo.OpenPull(ctx, github.NewPull{
		Head: r.head.repo, Branch: spec.Branch, Base: base, Draft: summary.Outcome != state.Complete,
		Title: summary.PullRequestTitle(), Body: closes + summary.PullRequestBody(),
	})
}

// closes is the line by which merging the pull request closes an issue.
func (r route) closes(issue *state.Issue) string {
	repo, number, _ := github.ParseIssueURL(issue.URL)
	switch {
	case repo.Is(r.base.repo):
		return fmt.Sprintf("Closes #%d\n\n", number)
	case repo.Host == r.base.repo.Host:
		return fmt.Sprintf("Closes %s#%d\n\n", repo, number)
	}
	return "For " + issue.URL + "\n\n"
}

// baseBranch is the branch that the spec's came from, if the base repository has it.
// It may not: it was never pushed, or it was merged and deleted since.
func (r route) baseBranch(ctx context.Context, repo *git.Repo, spec state.Spec) (string, error) {
	from := spec.From
	if from == "" {
		from = repo.BranchedFrom(ctx, spec.Branch)
	}
	for _, name := range []string{repo.Config(ctx, "branch."+spec.Branch+".gh-merge-base"), repo.RemoteName(ctx, from)} {
		if name == "" || name == spec.Branch {
			continue
		}
		if has, err := r.base.repo.HasBranch(ctx, name); has || err != nil {
			return name, err
		}
	}
	return r.defaultBranch, nil
}

// Package forge opens a spec's pull request, through GitHub's gh.
package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"flowgate/flow/git"
	"flowgate/flow/proc"
	"flowgate/flow/report"
	"flowgate/state"
)

const ghLimit = 2 * time.Minute

// PullRequest pushes the spec's branch, opens a pull request with the report as
// its body, and returns its address. It is a draft unless the spec is complete.
// One that is open already gets the push and keeps its text, which people may
// have edited.
func PullRequest(ctx context.Context, repo *git.Repo, s *state.State) (url string, err error) {
	branch := s.Spec.Branch
	if tip, err := repo.Tip(ctx, branch); err != nil {
		return "", err
	} else if tip == s.Spec.Base {
		return "", fmt.Errorf("nothing has landed on %s yet: `flowgate run` goes on", branch)
	}
	if _, err := proc.LookPath("gh", nil); err != nil {
		return "", fmt.Errorf("gh is not installed: get it from https://cli.github.com, or push %s yourself and use `flowgate report` as the description", branch)
	}
	if err := repo.Push(ctx, branch); err != nil {
		return "", err
	}
	// A stranger's fork may have a branch of the same name.
	url, err = gh(ctx, repo, "", "list", "--head="+branch, "--state=open", "--json=url,isCrossRepository",
		"--jq=map(select(.isCrossRepository | not))[0].url // empty")
	if err != nil || url != "" {
		return url, err
	}
	r := report.Build(s)
	create := []string{"create", "--head=" + branch, "--title=" + r.PullRequestTitle(), "--body-file=-"}
	if r.Outcome != state.Complete {
		create = append(create, "--draft")
	}
	return gh(ctx, repo, r.PullRequestBody(), create...)
}

// gh runs a `gh pr` command and returns what it printed.
func gh(ctx context.Context, repo *git.Repo, stdin string, args ...string) (string, error) {
	var stdout, stderr proc.Excerpt
	result, err := proc.Run(ctx, proc.Cmd{
		Args: append([]string{"gh", "pr"}, args...), Dir: repo.Root, Timeout: ghLimit,
		Env:   append(git.Environ(), "GH_PROMPT_DISABLED=1"),
		Stdin: strings.NewReader(stdin), Stdout: &stdout, Stderr: &stderr,
	})
	switch {
	case err != nil:
	case result.TimedOut:
		err = fmt.Errorf("no answer in %v; try again", ghLimit)
	case result.Exit != 0:
		err = errors.New(cmp.Or(strings.TrimSpace(stderr.String()), fmt.Sprint("exit status ", result.Exit)))
	default:
		return strings.TrimSpace(stdout.String()), nil
	}
	return "", fmt.Errorf("the branch is pushed, but gh pr %s failed: %w", args[0], err)
}

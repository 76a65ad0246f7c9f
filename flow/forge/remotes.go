// Package forge connects a spec to GitHub: it takes a goal from an issue, opens
// the pull request, and follows that until it is green.
package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"flowgate/flow/forge/github"
	"flowgate/flow/git"
)

// ErrNotGitHub says that a remote is on another kind of host.
var ErrNotGitHub = errors.New("is not on GitHub")

// remote is a git remote, and the repository on GitHub that it stands for.
type remote struct {
	name string
	repo github.Repo
}

// onGitHub looks at a remote's URLs as written and as insteadOf rewrites them: the
// one may be a shorthand, and the other a mirror.
func onGitHub(ctx context.Context, repo *git.Repo, name string, push bool) (remote, error) {
	for _, address := range repo.RemoteURLs(ctx, name, push) {
		if found, ok := github.RemoteRepo(ctx, address); ok {
			return remote{name, found}, nil
		}
	}
	// The URL stays out of the message, as it may hold a password.
	return remote{}, fmt.Errorf("the remote %s %w, or on a host that gh is not logged in to (`gh auth login --hostname HOST`)", name, ErrNotGitHub)
}

// headRemote is where a branch is pushed.
func headRemote(ctx context.Context, repo *git.Repo, branch string) (remote, error) {
	name, err := repo.PushRemote(ctx, branch)
	if err != nil {
		return remote{}, err
	}
	return onGitHub(ctx, repo, name, true)
}

// baseRemote has the issues and gets the pull requests. It is chosen as gh chooses it:
// the one of `gh repo set-default`, or else upstream, github, origin or any other.
// With a host, only remotes on that host count.
func baseRemote(ctx context.Context, repo *git.Repo, host string) (remote, error) {
	names, err := repo.Remotes(ctx)
	if err != nil {
		return remote{}, err
	}
	chosen := func(name string) string { return repo.Config(ctx, "remote."+name+".gh-resolved") }
	rank := func(name string) int {
		order := []string{"origin", "github", "upstream"}
		if chosen(name) != "" {
			return len(order)
		}
		return slices.Index(order, name)
	}
	slices.SortStableFunc(names, func(a, b string) int { return rank(b) - rank(a) })
	var refusal error
	for _, name := range names {
		found, err := onGitHub(ctx, repo, name, false)
		if refusal = cmp.Or(refusal, err); err != nil || host != "" && found.repo.Host != host {
			continue
		}
		// The default may be a parent that is no remote, and is then fetched by its address.
		if parent, ok := github.ParseRepo(found.repo.Host, chosen(name)); ok && !parent.Is(found.repo) {
			return remote{repo: parent}, nil
		}
		return found, nil
	}
	return remote{}, cmp.Or(refusal, git.ErrNoRemote)
}

// route is the way from a branch to its pull request.
type route struct {
	head, base    remote
	defaultBranch string // of base
}

// findRoute asks GitHub for both repositories, so it also shows that gh is logged in.
func findRoute(ctx context.Context, repo *git.Repo, branch string) (r route, err error) {
	if r.head, err = headRemote(ctx, repo, branch); err != nil {
		return r, err
	}
	if r.base, err = baseRemote(ctx, repo, r.head.repo.Host); err != nil {
		return r, err
	}
	fork := !r.head.repo.Is(r.base.repo)
	if r.defaultBranch, err = r.base.refresh(ctx); err != nil || !fork {
		r.head.repo = r.base.repo
		return r, err
	}
	_, err = r.head.refresh(ctx)
	return r, err
}

// refresh takes the repository's present name, and returns its default branch.
func (r *remote) refresh(ctx context.Context) (string, error) {
	details, err := r.repo.Details(ctx)
	if err != nil {
		return "", fmt.Errorf("look up %s: %w", r.repo, err)
	}
	r.repo, r.name = details.Repo, cmp.Or(r.name, details.CloneURL)
	return details.DefaultBranch, nil
}

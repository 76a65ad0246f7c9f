package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrNoRemote says that the repository has no remote.
var ErrNoRemote = errors.New("there is no remote to push to: add one with `git remote add origin URL`")

// Remotes lists the remotes' names.
func (r *Repo) Remotes(ctx context.Context) ([]string, error) {
	out, err := r.git().Run(ctx, "remote")
	return strings.Fields(out), err
}

// RemoteURLs returns the URL that a remote is fetched from or pushed to: as it is
// written, and then as insteadOf rewrites it. A branch's remote may be a URL itself.
func (r *Repo) RemoteURLs(ctx context.Context, remote string, push bool) []string {
	written, args := cmp.Or(r.Config(ctx, "remote."+remote+".url"), remote), []string{"remote", "get-url"}
	if push {
		written, args = cmp.Or(r.Config(ctx, "remote."+remote+".pushurl"), written), append(args, "--push")
	}
	rewritten, _ := r.git().Run(ctx, append(args, "--", remote)...) // it fails for a URL
	return slices.Compact([]string{written, cmp.Or(rewritten, written)})
}

// BranchedFrom is the branch that a branch was made from, or "" if the reflog no longer says.
func (r *Repo) BranchedFrom(ctx context.Context, branch string) string {
	oldest := func(ref, prefix, suffix string) string {
		log, _ := r.git().Run(ctx, "reflog", "show", "--format=%gs", ref, "--") // a ref may have no reflog
		for _, entry := range slices.Backward(strings.Split(log, "\n")) {
			if rest, ok := strings.CutPrefix(entry, prefix); ok && strings.HasSuffix(rest, suffix) {
				return strings.TrimSuffix(rest, suffix)
			}
		}
		return ""
	}
	if from := oldest(heads+branch, "branch: Created from ", ""); from != "HEAD" {
		return from
	}
	return oldest("HEAD", "checkout: moving from ", " to "+branch)
}

// RemoteName is what a local or remote-tracking branch is called on its remote.
func (r *Repo) RemoteName(ctx context.Context, branch string) string {
	if branch == "" {
		return ""
	}
	full, _ := r.git().Run(ctx, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", branch) // it may be gone
	if tracking, ok := strings.CutPrefix(full, "refs/remotes/"); ok {
		_, name, _ := strings.Cut(tracking, "/")
		return name
	}
	branch = strings.TrimPrefix(branch, heads)
	return cmp.Or(strings.TrimPrefix(r.Config(ctx, "branch."+branch+".merge"), heads), branch)
}

// Fetch copies a remote's branch to a ref of ours, and returns its commit.
func (r *Repo) Fetch(ctx context.Context, remote, branch, ref string) (string, error) {
	limited, cancel := context.WithTimeout(ctx, pushLimit)
	defer cancel()
	_, err := r.git().Run(limited, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--", remote, "+"+heads+branch+":"+ref)
	if ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded) {
		return "", fmt.Errorf("git fetch took over %v", pushLimit)
	}
	if err != nil {
		return "", err
	}
	return r.git().Run(ctx, "rev-parse", "--verify", ref)
}

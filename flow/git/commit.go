package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// commitHooks are the hooks that `git commit` runs.
var commitHooks = []string{"pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"}

// CommitPolicy is what the user has asked git to do at each commit.
type CommitPolicy struct {
	Hooks string // the folder of the hooks; empty if there is none to run
	Sign  bool
}

// CommitPolicy reads the policy as it is now: a tool such as husky may be installed during a run.
func (r *Repo) CommitPolicy(ctx context.Context) (CommitPolicy, error) {
	settings, err := r.Settings(ctx)
	if err != nil {
		return CommitPolicy{}, err
	}
	has := func(prefix string) bool {
		return slices.ContainsFunc(settings, func(s Setting) bool { return strings.HasPrefix(s.Key, prefix) })
	}
	var policy CommitPolicy
	if has("commit.gpgsign") {
		on, _ := r.git().plain(ctx, "config", "--type=bool", "commit.gpgsign")
		policy.Sign = on == "true"
	}
	dir := filepath.Join(r.CommonDir, "hooks")
	if has("core.hookspath") {
		// A relative path is taken from the checkout, as it may name an ignored folder. Husky's does.
		if dir = r.Config(ctx, "core.hooksPath"); !filepath.IsAbs(dir) {
			dir = filepath.Join(r.Root, dir)
		}
	}
	if has("hook.") || slices.ContainsFunc(commitHooks, func(name string) bool {
		info, err := os.Stat(filepath.Join(dir, name))
		return err == nil && info.Mode()&0o111 != 0
	}) {
		policy.Hooks = dir
	}
	return policy, nil
}

// Commit makes a commit of a tree, in the user's name and on no branch. It runs no hook.
func (r *Repo) Commit(ctx context.Context, tree, message string, sign bool, parents ...string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	if !sign {
		return r.git().Feed(ctx, Message(message), args...)
	}
	const limit = 10 * time.Minute // a key may wait for its owner
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	args[1] = "--gpg-sign"
	commit, err := r.git().Feed(limited, Message(message), args...)
	if err != nil && ctx.Err() == nil {
		return "", fmt.Errorf("git could not sign the commit: unlock your signing key, or turn commit.gpgsign off, then run again\n%w", err)
	}
	return commit, err
}

// Message returns a commit's message as git stores it.
func Message(text string) string {
	return strings.TrimRight(strings.ReplaceAll(text, "\x00", ""), "\n") + "\n"
}

// Store records a tree as work in progress on parent, and keeps it under a ref.
func (r *Repo) Store(ctx context.Context, tree, parent, ref string) (string, error) {
	commit, err := r.Commit(ctx, tree, "Work in progress", false, parent)
	if err != nil {
		return "", err
	}
	return commit, r.SetRef(ctx, ref, commit)
}

// SetRef points one of flowgate's own refs at a commit. It refuses any other ref.
func (r *Repo) SetRef(ctx context.Context, ref, commit string) error {
	if !strings.HasPrefix(ref, "refs/flowgate") || !filepath.IsLocal(ref) {
		return fmt.Errorf("won't set %q: only refs under refs/flowgate are ours", ref)
	}
	// Stopped at the wrong moment, git would leave the ref's lock file in the user's repository.
	_, err := r.git().Run(context.WithoutCancel(ctx), "update-ref", ref, commit)
	return err
}

// Tree is the name of a commit's tree.
func (r *Repo) Tree(ctx context.Context, commit string) (string, error) {
	return r.git().Run(ctx, "rev-parse", "--verify", commit+"^{tree}")
}

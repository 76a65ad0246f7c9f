package git

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	heads     = "refs/heads/"
	pushLimit = 2 * time.Minute
)

// Branch is the checkout's branch, or "" when HEAD is detached.
func (r *Repo) Branch(ctx context.Context) (string, error) {
	return r.git().Run(ctx, "branch", "--show-current")
}

// defaultBranch is the branch that origin/HEAD names. Git keeps no other record
// of it, so without one it goes by the usual names, or is the only branch.
func (r *Repo) defaultBranch(ctx context.Context) string {
	const origin = "refs/remotes/origin/"
	if ref, err := r.git().Run(ctx, "symbolic-ref", "--quiet", origin+"HEAD"); err == nil {
		return strings.TrimPrefix(ref, origin)
	}
	listed, _ := r.git().Run(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", heads)
	branches := strings.Fields(listed)
	for _, name := range []string{"main", "master", r.Config(ctx, "init.defaultBranch"), "trunk", "develop"} {
		if slices.Contains(branches, name) {
			return name
		}
	}
	if len(branches) == 1 && !strings.Contains(branches[0], "/") { // a clone of one feature branch has no default
		return branches[0]
	}
	return ""
}

// IsDefault reports whether name is a branch that must never get our commits:
// the default one, and main and master always.
func (r *Repo) IsDefault(ctx context.Context, name string) bool {
	return name == "main" || name == "master" || name == r.defaultBranch(ctx)
}

// Tip is the commit at the end of branch. With no branch it is HEAD's.
func (r *Repo) Tip(ctx context.Context, branch string) (string, error) {
	ref := heads + branch
	if branch == "" {
		ref = "HEAD"
	}
	tip, err := r.git().Run(ctx, "show-ref", "--verify", "--hash", ref)
	if ExitCode(err) != 0 {
		return "", fmt.Errorf("cannot find the branch %q: %w", branch, err)
	}
	return tip, err
}

// TipOfRun is Tip for the branch of a run. If someone has deleted it, the error
// says how to restore it at last, the commit where the run left it.
func (r *Repo) TipOfRun(ctx context.Context, branch string, last func() string) (string, error) {
	tip, err := r.Tip(ctx, branch)
	if ExitCode(err) > 0 && ctx.Err() == nil {
		return "", branchGone(branch, last())
	}
	return tip, err
}

func branchGone(branch, last string) error {
	return fmt.Errorf("the branch %s is gone: bring it back with `git branch %[1]s %s`", branch, last)
}

// HasBranch reports whether a local branch of that name exists.
func (r *Repo) HasBranch(ctx context.Context, name string) bool {
	_, err := r.Tip(ctx, name)
	return name != "" && err == nil
}

// ValidBranch reports whether git would take name for a branch.
func (r *Repo) ValidBranch(ctx context.Context, name string) bool {
	// Git expands shorthands such as @{-1}; a name must stand for itself.
	out, err := r.git().Run(ctx, "check-ref-format", "--branch", name)
	return err == nil && out == name && name != "@"
}

func (r *Repo) mustBeValid(ctx context.Context, name string) error {
	if r.ValidBranch(ctx, name) {
		return nil
	}
	return errors.Join(ctx.Err(), fmt.Errorf("%q is not a valid branch name: use letters, digits, dashes and slashes", name))
}

// Switch puts the checkout on branch, which is made at HEAD if it is new. The
// user's changes come along; if they can't, it fails and changes nothing.
func (r *Repo) Switch(ctx context.Context, branch string) error {
	if err := r.mustBeValid(ctx, branch); err != nil {
		return err
	}
	args := []string{"switch", "--quiet", "--no-overwrite-ignore"}
	if !r.HasBranch(ctx, branch) {
		args = append(args, "--no-track", "--create")
	}
	_, err := r.uninterruptible().Run(ctx, append(args, branch)...)
	return err
}

// AddWorktree checks branch out in a new worktree at path. A new branch starts
// at HEAD.
func (r *Repo) AddWorktree(ctx context.Context, path, branch string) error {
	if err := r.mustBeValid(ctx, branch); err != nil {
		return err
	}
	args := []string{"worktree", "add", "--quiet", "--", path, branch}
	if !r.HasBranch(ctx, branch) {
		args = []string{"worktree", "add", "--quiet", "--no-track", "-b", branch, "--", path, "HEAD"}
	}
	return r.WithWorktrees(func() error {
		_, err := r.uninterruptible().Run(ctx, args...)
		return err
	})
}

// WithWorktrees runs do while no other flowgate adds, removes or lists this
// repository's worktrees: git dies on reading a record that is half written.
func (r *Repo) WithWorktrees(do func() error) error {
	lock := flock.New(filepath.Join(r.CommonDir, "flowgate-worktrees.flock"))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("lock the list of worktrees: %w", err)
	}
	defer lock.Close()
	return do()
}

// CheckedOutAt is the worktree that has branch checked out, or "".
func (r *Repo) CheckedOutAt(ctx context.Context, branch string) string {
	_, dir, _ := r.locate(ctx, branch)
	return dir
}

// locate returns a branch's tip and worktree; each is "" when there is none.
func (r *Repo) locate(ctx context.Context, branch string) (tip, dir string, err error) {
	var out string
	err = r.WithWorktrees(func() error {
		out, err = r.git().Run(ctx, "for-each-ref", "--format=%(refname) %(objectname) %(worktreepath)", heads+branch)
		return err
	})
	for line := range strings.SplitSeq(out, "\n") {
		if rest, ok := strings.CutPrefix(line, heads+branch+" "); ok {
			tip, dir, _ = strings.Cut(rest, " ")
		}
	}
	return tip, dir, err
}

// Push sends branch to the branch of the same name on its remote, and makes
// that its upstream. It never forces, and refuses the default branch.
func (r *Repo) Push(ctx context.Context, branch string) error {
	if err := r.mustBeValid(ctx, branch); err != nil {
		return err
	}
	if r.IsDefault(ctx, branch) {
		return fmt.Errorf("%s is the default branch, which flowgate never pushes: push it yourself", branch)
	}
	remote, err := r.PushRemote(ctx, branch)
	if err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, pushLimit)
	defer cancel()
	// No Runner.argv: the pre-push hook must run, and find git as it expects.
	ref := heads + branch
	argv := []string{"git", "push", "--quiet", "--set-upstream", "--no-follow-tags", "--", remote, ref + ":" + ref}
	_, err = Runner{Dir: r.Root, Env: []string{magicPathspecs}}.output(limited, "", "push", argv)
	if ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("git push took over %v: push %s yourself", pushLimit, branch)
	}
	return err
}

// PushRemote is the remote that Push sends a branch to.
func (r *Repo) PushRemote(ctx context.Context, branch string) (string, error) {
	for _, key := range []string{"branch." + branch + ".pushRemote", "remote.pushDefault", "branch." + branch + ".remote"} {
		if remote := r.Config(ctx, key); remote != "" && remote != "." {
			return remote, nil
		}
	}
	remotes, err := r.Remotes(ctx)
	if err != nil {
		return "", err
	}
	switch len(remotes) {
	case 0:
		return "", ErrNoRemote
	case 1:
		return remotes[0], nil
	}
	return "origin", nil
}

// DeleteRefs deletes the refs in a folder of flowgate's own, such as
// refs/flowgate/login. It refuses any other.
func (r *Repo) DeleteRefs(ctx context.Context, prefix string) error {
	if !strings.HasPrefix(prefix, "refs/flowgate") {
		return fmt.Errorf("won't delete %q: only refs under refs/flowgate are ours", prefix)
	}
	script, err := r.git().Run(ctx, "for-each-ref", "--format=delete %(refname)", prefix)
	if err != nil || script == "" {
		return err
	}
	_, err = r.uninterruptible().Feed(ctx, script+"\n", "update-ref", "--no-deref", "--stdin")
	return err
}

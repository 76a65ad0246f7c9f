package lane

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"flowgate/flow/git"
)

const fetchLimit = 5 * time.Minute

// syncSubmodules puts each submodule at the commit that the index names. In
// place they are the user's repositories, and stay as they are.
func (l *worktree) syncSubmodules(ctx context.Context) error {
	if l.InPlace() {
		return nil
	}
	return l.syncBelow(ctx, "")
}

// syncBelow doesn't use `git submodule update --init`, which would write to the
// user's settings, and download what their checkout already has.
func (l *worktree) syncBelow(ctx context.Context, parent string) error {
	if !exists(l.path(filepath.Join(parent, ".gitmodules"))) {
		return nil
	}
	entries, err := l.in(parent).List(ctx, "ls-files", "--stage", "-z")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		rest, ok := strings.CutPrefix(entry, "160000 ")
		if !ok {
			continue
		}
		commit, _, _ := strings.Cut(rest, " ")
		_, name, _ := strings.Cut(rest, "\t")
		if err := l.syncSubmodule(ctx, parent, name, commit); err != nil {
			return fmt.Errorf("submodule %s (try `git submodule update --init --recursive` in your checkout): %w", filepath.Join(parent, name), err)
		}
	}
	return nil
}

func (l *worktree) in(dir string) git.Runner { return git.Runner{Dir: l.path(dir), Config: laneConfig} }

func (l *worktree) syncSubmodule(ctx context.Context, parent, name, commit string) error {
	ctx, cancel := context.WithTimeout(ctx, fetchLimit)
	defer cancel()
	dir := filepath.Join(parent, name)
	if err := l.cloneSubmodule(ctx, parent, name); err != nil || !exists(l.path(dir+"/.git")) {
		return err
	}
	// Named outright, so that a broken clone never passes for the lane around it.
	sub := l.in(dir)
	sub.Env = []string{"GIT_DIR=" + l.path(dir+"/.git"), "GIT_WORK_TREE=" + sub.Dir}
	if _, err := sub.Run(ctx, "cat-file", "-e", commit); err != nil {
		if _, err := sub.Run(ctx, "fetch", "--quiet", "origin", commit); err != nil {
			return err
		}
	}
	if _, err := sub.Run(ctx, "checkout", "--quiet", "--force", "--detach", commit); err != nil {
		return err
	}
	if _, err := sub.Run(ctx, "clean", "-ffdq"); err != nil {
		return err
	}
	return l.syncBelow(ctx, dir)
}

// cloneSubmodule borrows the checkout's copy. Without one the project may well
// build anyway, so the submodule's origin is asked once, and may refuse.
func (l *worktree) cloneSubmodule(ctx context.Context, parent, name string) error {
	dir := filepath.Join(parent, name)
	if _, err := l.git.Run(ctx, "rev-parse", "--resolve-git-dir", l.path(dir+"/.git")); err == nil {
		return nil
	}
	source := filepath.Join(l.pool.repo.Root, dir)
	if !exists(filepath.Join(source, ".git")) {
		if !l.asked[dir] {
			if l.asked == nil {
				l.asked = git.Paths{}
			}
			l.asked[dir] = true
			_, _ = l.in(parent).With("submodule.active=.").Run(ctx, "submodule", "--quiet", "update", "--checkout", "--", name)
		}
		return nil
	}
	if err := removeAll(l.path(dir)); err != nil {
		return err
	}
	if _, err := l.git.Run(ctx, "clone", "--quiet", "--shared", "--no-checkout", "--origin=origin", "--", source, l.path(dir)); err != nil {
		return err
	}
	origin, _ := git.Runner{Dir: source}.Run(ctx, "remote", "get-url", "origin")
	if origin == "" {
		return nil
	}
	_, err := l.in(dir).Run(ctx, "remote", "set-url", "--", "origin", origin)
	return err
}

// published reports whether others can fetch the commit that a submodule is at.
// One that an agent made there would vanish with the lane.
func (l *worktree) published(ctx context.Context, dir string) bool {
	own, err := l.in(dir).Run(ctx, "rev-list", "--max-count=1", "HEAD", "--not", "--remotes", "--tags")
	return err == nil && own == ""
}

// declared reports whether .gitmodules names dir as a submodule.
func (l *worktree) declared(ctx context.Context, dir string) bool {
	settings, _ := l.git.List(ctx, "config", "-z", "--file", ".gitmodules", "--get-regexp", `\.path$`)
	return slices.ContainsFunc(settings, func(s string) bool { return strings.HasSuffix(s, "\n"+dir) })
}

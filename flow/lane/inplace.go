package lane

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// RescuedRefs is where a lane in place keeps, each under its own name, the
// commits and the uncommitted changes that a reset would have lost.
const RescuedRefs = "refs/flowgate-rescued/"

// moveBranch puts the checkout on the run's branch, and that branch at commit.
func (l *worktree) moveBranch(ctx context.Context, commit string) error {
	repo, branch := l.pool.repo, l.pool.opts.Branch
	if branch == "" {
		return errors.New("working in place needs a branch")
	}
	current, err := repo.Branch(ctx)
	if err != nil {
		return err
	}
	// Either may be missing: an agent can delete a branch, or start an orphan.
	tip, _ := repo.Tip(ctx, branch)
	head := tip
	if current != branch {
		head, _ = repo.Tip(ctx, "")
	}
	for _, left := range slices.Compact([]string{tip, head}) {
		if left != "" && left != commit {
			if err := l.setRef(ctx, RescuedRefs+left, left); err != nil {
				return err
			}
		}
	}
	if tip != commit {
		if _, err := l.git.Run(ctx, "update-ref", "-m", "flowgate: reset", "refs/heads/"+branch, commit, tip); err != nil {
			return err
		}
	}
	if current != branch {
		_, err = l.git.Run(ctx, "symbolic-ref", "HEAD", "refs/heads/"+branch)
	}
	return err
}

// rescue saves the checkout's files, unless git has them already: as work, or
// as we last left them.
func (l *worktree) rescue(ctx context.Context, base, work string) error {
	last := l.holds
	if _, err := l.gather(ctx, base); err != nil {
		return err
	}
	tree, err := l.git.Run(ctx, "write-tree")
	if err != nil {
		return err
	}
	for _, commit := range []string{work, last} {
		if known, _ := l.pool.treeOf(ctx, commit); known == tree {
			l.remember(commit)
			return nil
		}
	}
	if _, err = l.store(ctx, tree, base, RescuedRefs+tree); err == nil && l.pool.opts.Rescued != nil {
		l.pool.opts.Rescued(RescuedRefs + tree)
	}
	return err
}

// flatten turns a nested repository into a plain folder. In place it may be the
// user's, so its history is kept in the git directory.
func (l *worktree) flatten(dir string) error {
	nested := l.path(filepath.Join(dir, ".git"))
	if !l.InPlace() || !exists(nested) {
		return removeAll(nested)
	}
	shelf, err := os.MkdirTemp(l.gitDir, "flowgate-rescued-")
	if err == nil {
		err = os.Rename(nested, filepath.Join(shelf, filepath.Base(dir)+".git"))
	}
	if err != nil {
		return fmt.Errorf("%s is a repository of its own: move it out, or ignore it: %w", dir, err)
	}
	return nil
}

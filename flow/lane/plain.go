package lane

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// commitHooks are the hooks that `git commit` can run, and commitSettings what
// else makes it do more than record a tree.
var commitHooks = []string{"pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "post-index-change", "reference-transaction"}

const commitSettings = `^(core\.hookspath|commit\.gpgsign|hook\..*)$`

// commitPlainly is the short way to a task's commit, for a repository with no
// hook to run and nothing to sign: it needs neither the lane's files nor its
// index. It returns "" if it made no commit, for whatever reason; the long way
// then makes it, or says what is wrong.
func (l *worktree) commitPlainly(ctx context.Context, c Commit) string {
	if !c.plain() || l.InPlace() || l.pool.hasHooks() || l.repair(ctx) != nil || l.head() != c.Parent {
		return ""
	}
	// The commit is on no branch, so it can be made while we ask whether it will do.
	var tree, parentTree, sha string
	var steps errgroup.Group
	steps.Go(func() (err error) {
		if len(c.Files) == 0 {
			tree, err = l.pool.treeOf(ctx, c.Work)
		} else {
			tree, err = l.git.Rewrite(ctx, c.Work, c.Files[0].Path, c.Files[0].Data)
		}
		if err == nil {
			sha, err = l.git.Feed(ctx, verbatim(c.Message), "commit-tree", "--no-gpg-sign", "-p", c.Parent, tree)
		}
		return err
	})
	steps.Go(func() (err error) {
		if err = l.askForHooks(ctx); err == nil {
			parentTree, err = l.pool.treeOf(ctx, c.Parent)
		}
		return err
	})
	if steps.Wait() != nil || l.pool.hooksOrSigning.Load() || tree == parentTree {
		return ""
	}
	return sha
}

// plain reports whether c is some work and at most a new text of one file. Whether
// git keeps a file's carriage returns depends on the index.
func (c Commit) plain() bool {
	odd := func(f File) bool { return f.Data == nil || bytes.ContainsRune(f.Data, '\r') }
	return len(c.Files) <= 1 && !slices.ContainsFunc(c.Files, odd) && strings.TrimSpace(c.Message) != ""
}

func (p *Pool) hasHooks() bool {
	return p.hooksOrSigning.Load() || slices.ContainsFunc(commitHooks, func(name string) bool {
		return exists(filepath.Join(p.repo.CommonDir, "hooks", name))
	})
}

// askForHooks asks git at each commit: a tool such as husky may come during the run.
func (l *worktree) askForHooks(ctx context.Context) error {
	configured, err := l.git.Configured(ctx, commitSettings)
	if configured {
		l.pool.hooksOrSigning.Store(true)
	}
	return err
}

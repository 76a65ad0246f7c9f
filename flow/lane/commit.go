package lane

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"flowgate/flow/git"
)

// Commit is a commit to make: Work's tree with Files, on Parent.
type Commit struct {
	Parent     string
	Work       string // "" means Parent
	Files      []File // the coordinator's own; nil Data deletes
	Message    string
	AllowEmpty bool
}

// Committed is a commit that was made.
type Committed struct {
	SHA         string // "" when there was nothing to commit
	Reformatted bool   // a hook changed the tree, so no check has seen it yet
}

// HookRefused means that one of the repository's hooks refused a commit.
type HookRefused struct {
	Output  string
	Already bool // it refuses without this work, too
}

func (e *HookRefused) Error() string {
	if e.Already {
		return "a git hook refuses even an empty commit: make `git commit` work, then run again\n" + e.Output
	}
	return "a git hook refused the commit\n" + e.Output
}

// SigningFailed means that git could not sign a commit as its settings ask.
type SigningFailed struct{ Output string }

func (e *SigningFailed) Error() string {
	return "git could not sign the commit: unlock your signing key, or turn commit.gpgsign off, then run again\n" + e.Output
}

// Commit makes a real commit, with the repository's hooks and the user's
// signing. A hook that fixes files and then refuses gets one more try. After
// *HookRefused the lane is at Tree{Parent, Work}; otherwise Reset it before any
// more work.
func (l *worktree) Commit(ctx context.Context, c Commit) (Committed, error) {
	c.Work = cmp.Or(c.Work, c.Parent)
	if sha := l.commitPlainly(ctx, c); sha != "" {
		return Committed{SHA: sha}, nil
	}
	var tree, parentTree string
	var steps errgroup.Group
	steps.Go(func() (err error) { tree, err = l.compose(ctx, c); return err })
	steps.Go(func() (err error) { parentTree, err = l.pool.treeOf(ctx, c.Parent); return err })
	if err := steps.Wait(); err != nil {
		return Committed{}, fmt.Errorf("prepare the commit: %w", err)
	}
	if tree == parentTree && !c.AllowEmpty {
		l.remember(c.Parent)
		return Committed{}, nil
	}
	err := l.commit(ctx, c.Message, nil)
	if _, refused := errors.AsType[*HookRefused](err); refused && l.stageFixes(ctx, c, tree) {
		err = l.commit(ctx, c.Message, nil)
	}
	if refusal, refused := errors.AsType[*HookRefused](err); refused {
		return Committed{}, cmp.Or(l.blame(ctx, c, refusal), err)
	}
	if err != nil {
		return Committed{}, err
	}
	return l.inspect(ctx, c, tree)
}

func (p *Pool) treeOf(ctx context.Context, commit string) (string, error) {
	return git.Runner{Dir: p.repo.Root}.Run(ctx, "rev-parse", "--verify", commit+"^{tree}")
}

// verbatim is a message as git stores it.
func verbatim(message string) string {
	return strings.TrimRight(strings.ReplaceAll(message, "\x00", ""), "\n") + "\n"
}

// compose puts the commit's tree in the index and on disk, and returns it.
func (l *worktree) compose(ctx context.Context, c Commit) (string, error) {
	if err := l.reset(ctx, Tree{c.Parent, c.Work, l.overlay}); err != nil {
		return "", err
	}
	l.holds = ""
	var onDisk []File
	for _, f := range c.Files {
		// In place a protected file may hold a person's edit: only the index gets ours.
		if !l.InPlace() || !l.pool.protected.Covers(f.Path) {
			onDisk = append(onDisk, f)
		} else if err := l.stageData(ctx, f); err != nil {
			return "", err
		}
	}
	if err := l.write(onDisk); err != nil {
		return "", err
	}
	if err := l.stage(ctx, slices.Collect(maps.Keys(pathsOf(onDisk)))); err != nil {
		return "", err
	}
	return l.git.Run(ctx, "write-tree")
}

func (l *worktree) stageData(ctx context.Context, f File) error {
	if f.Data == nil {
		_, err := l.git.Run(ctx, "update-index", "--force-remove", "--", f.Path)
		return err
	}
	blob, err := l.git.Feed(ctx, string(f.Data), "hash-object", "-w", "--stdin", "--path", f.Path)
	if err == nil {
		_, err = l.git.Run(ctx, "update-index", "--add", "--cacheinfo", "100644,"+blob+","+f.Path)
	}
	return err
}

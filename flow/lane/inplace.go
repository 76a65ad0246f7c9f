package lane

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"flowgate/flow/git"
)

// inPlace is the user's checkout as a lane. Work shows there as uncommitted changes.
// Ignored and protected files are left alone, and nothing else is lost: it is first saved under RescuedRefs.
type inPlace struct {
	folder
	pool *Pool
	tree Tree   // as last reset or saved
	tip  string // of the branch, at the last reset

	usersBefore []string // the usersCommits at the last reset
}

func newInPlace(p *Pool) *inPlace {
	l := &inPlace{folder: newFolder(p.repo, p.repo.Root, filepath.Join(p.opts.Dir, "checkout"+gitDirSuffix)), pool: p}
	l.git.Uninterruptible = true // half a reset would be left in the user's own files
	return l
}

func (l *inPlace) Private() bool { return false }

func (l *inPlace) Env() []string { return nil }

// Prepare runs no set-up: the checkout has the user's own.
func (l *inPlace) Prepare(_ context.Context, p Preparation) error {
	if strings.TrimSpace(p.Build) == "" {
		return nil
	}
	return p.Run(p.Build)
}

func (l *inPlace) filter() (*filter, error) {
	// The list is made at the first reset, before an agent can edit .gitignore.
	ignored, err := l.pool.ignored()
	return &filter{folder: l.folder, work: l.tree.Work, protected: git.NewPaths(l.pool.opts.Protected()...), local: ignored}, err
}

// snapshot returns the tree of the checkout's files, with the protected ones as l.tree has them.
func (l *inPlace) snapshot(ctx context.Context, forced []string) (tree string, ignored []string, err error) {
	f, err := l.filter()
	if err != nil {
		return "", nil, err
	}
	if err := l.readIndex(ctx, l.tree.Work); err != nil {
		return "", nil, err
	}
	return f.stageChanges(ctx, forced)
}

func (l *inPlace) Reset(ctx context.Context, t Tree) error { return l.reset(ctx, t, false) }

func (l *inPlace) reset(ctx context.Context, t Tree, again bool) (err error) {
	t.Work = cmp.Or(t.Work, t.Base)
	if l.tip, err = l.repo.Tip(ctx, l.pool.opts.Branch); err != nil {
		return err
	}
	l.tree.Work = cmp.Or(l.tree.Work, l.tip)
	if err := l.returnTo(ctx, l.tip); err != nil {
		return err
	}
	if l.usersBefore, err = l.usersCommits(ctx); err != nil {
		return err
	}
	present, _, err := l.snapshot(ctx, nil)
	if err != nil {
		return err
	}
	changes, err := l.differences(ctx, present, t.Work)
	if err == nil && len(changes) > 0 && t.Keep != KeepAll {
		err = l.rescue(ctx, present)
	}
	if err != nil {
		return err
	}
	l.tree = t
	if err := l.readIndex(ctx, t.Work); err != nil {
		return err
	}
	var outdated []string
	for _, change := range changes {
		if change.Status != git.Deleted {
			outdated = append(outdated, change.Path)
		} else if t.Keep != KeepAll {
			l.removeFile(change.Path)
		}
	}
	if err := l.git.Each(ctx, outdated, "checkout-index", "--force", "--index", "-z", "--stdin"); err != nil {
		return err
	}
	// Ignore rules that were changed may have hidden files, which show now that the rules are back.
	if slices.ContainsFunc(changes, func(c git.Change) bool { return path.Base(c.Path) == ".gitignore" }) && !again {
		return l.reset(ctx, t, true)
	}
	return nil
}

func (l *inPlace) differences(ctx context.Context, from, to string) ([]git.Change, error) {
	diff, err := l.repo.Changes(ctx, from, to, 0, l.pool.opts.Protected()...)
	return diff.Files, err
}

// removeFile also removes the folders that it leaves empty. A file that can't be removed shows in the next snapshot.
func (l *inPlace) removeFile(name string) {
	for name != "." && os.Remove(l.path(name)) == nil {
		name = path.Dir(name)
	}
}

// returnTo puts the checkout on the run's branch, and that branch and the user's
// index at a commit. The files stay as they are, and commits that it leaves are rescued.
func (l *inPlace) returnTo(ctx context.Context, commit string) error {
	branch, user := l.pool.opts.Branch, git.Runner{Dir: l.dir, Uninterruptible: true}
	current, err := l.repo.Branch(ctx)
	if err = errors.Join(err, l.repo.Abandon()); err != nil {
		return err
	}
	// Either may be missing: an agent can delete a branch, or start an orphan.
	tip, _ := l.repo.Tip(ctx, branch)
	head := tip
	if current != branch {
		head, _ = l.repo.Tip(ctx, "")
	}
	for _, left := range slices.Compact([]string{tip, head}) {
		if left != "" && left != commit {
			if err := l.repo.SetRef(ctx, RescuedRefs+left, left); err != nil {
				return err
			}
		}
	}
	if tip != commit {
		if _, err := user.Run(ctx, "update-ref", "-m", "flowgate: reset", "refs/heads/"+branch, commit, tip); err != nil {
			return err
		}
	}
	if current != branch {
		if _, err := user.Run(ctx, "symbolic-ref", "HEAD", "refs/heads/"+branch); err != nil {
			return err
		}
	}
	_, err = user.Run(ctx, "read-tree", "--reset", commit)
	return err
}

func (l *inPlace) Changed(ctx context.Context) (bool, error) {
	present, _, err := l.snapshot(ctx, nil)
	if err != nil {
		return false, err
	}
	changes, err := l.differences(ctx, l.tree.Work, present)
	return len(changes) > 0, err
}

// Save takes back the commits that were made since the last reset. Their changes are part of the work.
func (l *inPlace) Save(ctx context.Context, base, ref string) (Saved, error) {
	forced, _ := listForced(ctx, git.Runner{Dir: l.dir}) // a broken index forces nothing
	kept, _ := l.repo.IsAncestor(ctx, base, "HEAD")
	if err := l.returnTo(ctx, l.tip); err != nil {
		return Saved{}, err
	}
	if err := l.rescueDropped(ctx); err != nil {
		return Saved{}, err
	}
	if !kept {
		return Saved{}, cmp.Or(ctx.Err(), ErrVoid)
	}
	tree, ignored, err := l.snapshot(ctx, forced)
	if err != nil {
		return Saved{}, fmt.Errorf("save the work in the checkout: %w", err)
	}
	saved := Saved{Ignored: ignored}
	if exists(l.path(".gitmodules")) {
		entries, _ := git.Runner{Dir: l.dir}.Status(ctx, "--untracked-files=no", "--ignore-submodules=none")
		for _, e := range entries {
			if e.Submodule {
				saved.Submodules = append(saved.Submodules, e.Path)
			}
		}
	}
	if saved.Commit, err = l.repo.Store(ctx, tree, base, ref); err == nil {
		l.tree.Work = saved.Commit
	}
	return saved, err
}

// RunHooks lends the checkout's files a private repository, so that the user's branch doesn't move.
func (l *inPlace) RunHooks(ctx context.Context, h Hooks) (Hooked, error) {
	f, err := l.filter()
	if err != nil {
		return Hooked{}, err
	}
	template, err := l.pool.template()
	if err != nil {
		return Hooked{}, err
	}
	gitDir := filepath.Join(l.pool.opts.Dir, "hooks"+gitDirSuffix)
	if err := template.create(gitDir, l.tree.Base, l.indexFile()); err != nil {
		return Hooked{}, err
	}
	hooked, err := h.commit(ctx, f, template, gitDir)
	if err == nil && hooked.Tree != "" {
		// Git now has the reformatted files, so the next reset has nothing to rescue.
		l.tree.Work, err = l.repo.Commit(ctx, hooked.Tree, hooked.Message, false, l.tree.Base)
	}
	return hooked, err
}

package lane

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"flowgate/flow/git"
)

// Save stores what the agent left, its own commits folded in, as one commit on
// base under ref. Changes to protected files and the overlay are dropped, and
// included files and dependencies are left out. The lane is then in the state
// Tree{base, commit}, so that a check runs on just what would land.
func (l *worktree) Save(ctx context.Context, base, ref string) (string, error) {
	commit, err := l.save(ctx, base, ref)
	if err != nil {
		return "", fmt.Errorf("save the lane's work: %w", err)
	}
	return commit, nil
}

func (l *worktree) save(ctx context.Context, base, ref string) (string, error) {
	if err := l.repair(ctx); err != nil {
		return "", err
	}
	dropped, err := l.gather(ctx, base)
	if err != nil {
		return "", err
	}
	var commit string
	var steps errgroup.Group
	steps.Go(func() (err error) { commit, err = l.storeIndex(ctx, base, ref); return err })
	steps.Go(func() error { return l.dropEmptyFolders(ctx) })
	if err := steps.Wait(); err != nil {
		return "", err
	}
	if dropped {
		_, err = l.tidy(ctx)
	} else {
		err = l.writeOverlay()
	}
	if err == nil {
		l.remember(commit)
	}
	return commit, err
}

// gather puts HEAD at base and stages all that may be saved. It reports
// whether the disk has changes besides that must be taken back.
func (l *worktree) gather(ctx context.Context, base string) (dropped bool, err error) {
	if err := errors.Join(l.moveHead(ctx, base), l.trustIndex(ctx, base)); err != nil {
		return false, err
	}
	l.holds = ""
	sorter, err := l.newSorter(base)
	if err != nil {
		return false, err
	}
	entries, err := l.scanFlat(ctx, sorter)
	if err != nil {
		return false, err
	}
	var changed, deleted []string
	unstage, overlay := git.Paths{}, pathsOf(l.overlay)
	for _, e := range entries {
		barred := sorter.barred(ctx, e)
		if e.Submodule && !e.Deleted {
			dropped = true // edits inside it can't land
			if barred == "" && !l.published(ctx, e.Path) {
				barred = e.Path
			}
		}
		switch {
		case barred != "":
			if e.Staged || e.New && !e.Untracked { // the latter by `git add --intent-to-add`
				unstage[barred] = true
			}
			dropped = dropped || !overlay[e.Path] && (!e.Untracked || l.local(e.Path) == "")
		case e.Deleted:
			deleted = append(deleted, e.Path)
		case e.Unstaged || e.Untracked:
			changed = append(changed, e.Path)
		}
	}
	return dropped, errors.Join(
		l.restage(ctx, base, slices.Collect(maps.Keys(unstage))),
		l.git.Each(ctx, deleted, "update-index", "--force-remove", "-z", "--stdin"),
		l.stage(ctx, changed),
	)
}

// stage makes the index agree with the disk on paths.
func (l *worktree) stage(ctx context.Context, paths []string) error {
	return l.git.Each(ctx, paths, "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
}

// restage makes the index agree with a commit or tree on paths.
func (l *worktree) restage(ctx context.Context, source string, paths []string) error {
	return l.git.Each(ctx, paths, "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", source, "--")
}

// scanFlat scans after turning the repositories that an agent made in the lane
// into plain folders: git would save a pointer to them, and none of their files.
func (l *worktree) scanFlat(ctx context.Context, s *sorter) ([]git.Entry, error) {
	for {
		entries, err := l.scan(ctx)
		if err != nil {
			return nil, err
		}
		var nested []string
		for _, e := range entries {
			if (e.Folder || e.Submodule && e.New) && s.barred(ctx, e) == "" && !l.declared(ctx, e.Path) {
				nested = append(nested, e.Path)
			}
		}
		if len(nested) == 0 {
			return entries, nil
		}
		for _, dir := range nested {
			if err := l.flatten(dir); err != nil {
				return nil, err
			}
		}
		if err := l.git.Each(ctx, nested, "update-index", "--force-remove", "-z", "--stdin"); err != nil {
			return nil, err
		}
	}
}

// dropEmptyFolders removes what no commit can hold, lest a check rely on it.
// In place they may be the user's.
func (l *worktree) dropEmptyFolders(ctx context.Context) error {
	if l.InPlace() {
		return nil
	}
	untracked, err := l.git.List(ctx, "ls-files", "-z", "--others", "--directory", "--exclude-standard")
	for _, name := range untracked {
		if dir, ok := strings.CutSuffix(name, "/"); ok && l.local(dir) == "" {
			removeIfHollow(l.path(dir))
		}
	}
	return err
}

// removeIfHollow removes a folder that holds only folders, and says if it did.
func removeIfHollow(dir string) bool {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if !e.IsDir() || !removeIfHollow(filepath.Join(dir, e.Name())) {
			return false
		}
	}
	return os.Remove(dir) == nil
}

package lane

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"flowgate/flow/git"
)

// Reset puts the lane in the state t, whatever was done in it. Untracked files
// go; ignored files and dependencies stay. When nothing has changed it costs
// one scan.
//
// In place the branch itself is put at Base, protected files stay as they are
// on disk, and whatever would be lost is first saved under RescuedRefs.
func (l *worktree) Reset(ctx context.Context, t Tree) error {
	if err := l.reset(ctx, t); err != nil {
		return fmt.Errorf("reset the lane: %w", err)
	}
	return nil
}

// restLasts bounds how long a lane is trusted to have been left alone.
const restLasts = 2 * time.Second

// Rest does the work of the next Reset ahead of time: if that is to the same
// commit, and comes soon, it needs no scan. No process may run in the lane until
// then. In place it does nothing, as the checkout is never ours alone.
func (l *worktree) Rest(ctx context.Context, commit string) error {
	if l.InPlace() {
		return nil
	}
	if err := l.Reset(ctx, Tree{Base: commit, Overlay: l.overlay}); err != nil {
		return err
	}
	l.rested = time.Now()
	return nil
}

// restsAt reports whether Rest has left nothing to do for t but its overlay.
func (l *worktree) restsAt(t Tree) bool {
	return time.Since(l.rested) < restLasts && l.head() == t.Base && l.holds == cmp.Or(t.Work, t.Base) &&
		l.indexUntouched() && exists(l.path(".git")) && maps.Equal(pathsOf(l.overlay), pathsOf(t.Overlay))
}

func (l *worktree) reset(ctx context.Context, t Tree) error {
	if l.restsAt(t) {
		l.rested, l.overlay = time.Time{}, t.Overlay
		return l.writeOverlay()
	}
	if err := errors.Join(l.repair(ctx), l.noticeLockfiles()); err != nil {
		return err
	}
	work := cmp.Or(t.Work, t.Base)
	if l.InPlace() {
		if err := l.rescue(ctx, t.Base, work); err != nil {
			return err
		}
		l.overlay = t.Overlay
		return l.checkOut(ctx, t.Base, work)
	}
	// An overlay may lie where git ignores it, and so where no scan would look.
	staying := pathsOf(t.Overlay)
	var stale []File
	for _, f := range l.overlay {
		if !staying[f.Path] {
			stale = append(stale, File{Path: f.Path})
		}
	}
	if err := l.write(stale); err != nil {
		return err
	}
	l.overlay = t.Overlay
	return l.checkOut(ctx, t.Base, work)
}

// checkOut puts HEAD at base, and the index and files at work with the overlay.
func (l *worktree) checkOut(ctx context.Context, base, work string) error {
	if !exists(l.indexFile()) {
		l.holds = "" // a new lane: reading the tree makes the index
	} else if err := l.trustIndex(ctx, work); err != nil {
		return err
	}
	moved := l.holds != work
	var steps errgroup.Group
	steps.Go(func() error { return l.moveHead(ctx, base) })
	if moved {
		l.holds = ""
		steps.Go(func() error { return l.readTree(ctx, work) })
	}
	if err := steps.Wait(); err != nil {
		return err
	}
	if moved {
		if err := l.syncSubmodules(ctx); err != nil {
			return err
		}
	}
	staged, err := l.tidy(ctx)
	if err != nil {
		return err
	}
	if staged && base == work && !moved {
		l.holds = ""
		return l.checkOut(ctx, base, work)
	}
	l.remember(work)
	return nil
}

func (l *worktree) readTree(ctx context.Context, commit string) error {
	if l.InPlace() {
		// With -u git would reset protected files too; tidy picks among them.
		_, err := l.git.Run(ctx, "read-tree", "--reset", commit)
		return err
	}
	if !exists(l.indexFile()) {
		return l.fill(ctx, commit)
	}
	// A merge looks only at the files that differ, and leaves the others to tidy.
	// It refuses if one of them has changes.
	if l.indexUntouched() {
		if _, err := l.git.Run(ctx, "read-tree", "-m", "-u", commit); err == nil {
			return nil
		}
	}
	_, err := l.git.Run(ctx, "read-tree", "--reset", "-u", commit)
	return err
}

func (l *worktree) scan(ctx context.Context, options ...string) ([]git.Entry, error) {
	return l.git.Status(ctx, append(options, "--untracked-files=all", "--ignore-submodules=none")...)
}

// tidy makes the files equal the index, and writes the overlay on top. It
// reports whether the index differs from HEAD.
func (l *worktree) tidy(ctx context.Context) (staged bool, err error) {
	for again := true; again; {
		entries, err := l.scan(ctx)
		if err != nil {
			return false, err
		}
		staged = slices.ContainsFunc(entries, func(e git.Entry) bool { return e.Staged })
		if again, err = l.undo(ctx, entries); err != nil {
			return false, err
		}
	}
	return staged, l.writeOverlay()
}

func (l *worktree) writeOverlay() error {
	if l.InPlace() {
		return nil // its files are the checkout's own
	}
	return l.write(l.overlay)
}

// undo takes back the changes on disk that a scan found. If ignore rules are
// among them, it takes back only those, and asks for a new scan: until they are
// right, the scan can't tell what is ignored.
func (l *worktree) undo(ctx context.Context, entries []git.Entry) (again bool, err error) {
	overlay := pathsOf(l.overlay)
	entries = slices.DeleteFunc(entries, func(e git.Entry) bool {
		if overlay[e.Path] || l.InPlace() && l.pool.protected.Covers(e.Path) {
			return true
		}
		return !e.Unstaged && (!e.Untracked || l.local(e.Path) != "")
	})
	rules := slices.DeleteFunc(slices.Clone(entries), func(e git.Entry) bool { return path.Base(e.Path) != ".gitignore" })
	if len(rules) > 0 {
		before := l.contents(rules)
		if err := l.discard(ctx, rules); err != nil {
			return false, err
		}
		// Line-ending settings can make a file look changed for ever.
		if !slices.Equal(before, l.contents(rules)) {
			return true, nil
		}
	}
	return false, l.discard(ctx, entries)
}

func (l *worktree) contents(entries []git.Entry) []string {
	texts := make([]string, len(entries))
	for i, e := range entries {
		texts[i] = text(l.path(e.Path))
	}
	return texts
}

// discard removes the untracked entries, and restores the others from the index.
func (l *worktree) discard(ctx context.Context, entries []git.Entry) error {
	var tracked []string
	for _, e := range entries {
		if !e.Untracked {
			tracked = append(tracked, e.Path)
			continue
		}
		if err := removeAll(l.path(e.Path)); err != nil {
			return err
		}
		for dir := path.Dir(e.Path); dir != "." && os.Remove(l.path(dir)) == nil; {
			dir = path.Dir(dir)
		}
	}
	err := l.git.Each(ctx, tracked, "checkout-index", "--force", "--index", "-z", "--stdin")
	if slices.ContainsFunc(entries, func(e git.Entry) bool { return e.Submodule }) {
		err = errors.Join(err, l.syncSubmodules(ctx))
	}
	return err
}

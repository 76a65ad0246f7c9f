package git

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// checkObstacles fails if the edits would touch anything of the user's. Git's own
// merge would overwrite ignored files, and bring back ones that were deleted.
func (r *Repo) checkObstacles(ctx context.Context, edits []edit) error {
	var paths []string
	var tracked []edit
	going := Paths{}
	for _, e := range edits {
		going[e.Path] = e.Status == Deleted
		if e.Status != Added {
			tracked = append(tracked, e)
		}
	}
	for _, e := range edits {
		if e.Status != Deleted {
			paths = append(paths, r.obstaclesAt(e, going)...)
		}
	}
	changed, err := r.changedAmong(ctx, tracked)
	if paths = append(paths, changed...); err != nil || len(paths) == 0 {
		return err
	}
	slices.Sort(paths)
	return &InTheWay{Paths: slices.Compact(paths)}
}

// obstaclesAt lists the files that occupy an edit's path, except those that the landing removes.
func (r *Repo) obstaclesAt(e edit, going Paths) []string {
	if going.Covers(e.Path) {
		return nil // a file or link above it makes way for a folder
	}
	for dir := path.Dir(e.Path); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(r.Root, dir)); err == nil && !info.IsDir() {
			return []string{dir}
		}
	}
	if e.Status != Added {
		return nil
	}
	var found []string
	_ = filepath.WalkDir(filepath.Join(r.Root, e.Path), func(file string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() && e.mode == submoduleMode {
			return fs.SkipAll
		}
		if name, _ := filepath.Rel(r.Root, file); !d.IsDir() && !going[name] && !r.isCaseRename(file, going) {
			found = append(found, name)
		}
		return nil
	})
	return found
}

// isCaseRename detects a rename that changes only case, on a file system that ignores case.
func (r *Repo) isCaseRename(file string, going Paths) bool {
	for name, goes := range going {
		if other := filepath.Join(r.Root, name); goes && strings.EqualFold(other, file) {
			a, errA := os.Lstat(other)
			b, errB := os.Lstat(file)
			return errA == nil && errB == nil && os.SameFile(a, b)
		}
	}
	return false
}

// changedAmong lists the edited paths that have staged or unstaged changes.
func (r *Repo) changedAmong(ctx context.Context, edits []edit) ([]string, error) {
	if len(edits) == 0 {
		return nil, nil
	}
	const fewPaths = 100 // past this, one whole scan is cheaper than matching each
	options := []string{"--untracked-files=no", "--ignore-submodules=all", "--"}
	edited := Paths{}
	for _, e := range edits {
		edited[e.Path] = true
		if len(edits) <= fewPaths {
			options = append(options, e.Path)
		}
	}
	entries, err := r.git().Status(ctx, options...)
	var paths []string
	for _, e := range entries {
		if edited.Covers(e.Path) {
			paths = append(paths, e.Path)
		}
	}
	return paths, err
}

package lane

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flowgate/flow/git"
)

// Replay is a change to carry from one commit to another.
type Replay struct {
	Base, Work string // the change
	Onto       string
	Files      []File // the coordinator's own, added to the result
	Markers    bool   // a file that conflicts gets git's markers, instead of Onto's version
}

// Replay returns the tree of Onto with the change and the files. A file that
// conflicts keeps Onto's version and is listed; the rest of the change is kept.
// It works in an empty folder, so its cost follows the change and needs no lane.
func (p *Pool) Replay(ctx context.Context, r Replay) (tree string, conflicts []string, err error) {
	if err := os.MkdirAll(p.opts.Dir, 0o700); err != nil {
		return "", nil, err
	}
	dir, err := os.MkdirTemp(p.opts.Dir, "replay-")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(dir)
	f := newFolder(p.repo, filepath.Join(dir, "files"), filepath.Join(dir, "git"))
	// A new file stays where its author put it, even if its folder was renamed.
	f.git = f.git.With("core.sparseCheckout=false", "merge.directoryRenames=false")
	start := r.Onto
	if r.Base == r.Onto {
		start = r.Work
	}
	if err := cmp.Or(os.Mkdir(f.dir, 0o700), f.readIndex(ctx, start)); err != nil {
		return "", nil, err
	}
	if r.Base != r.Onto && r.Base != r.Work {
		if conflicts, err = f.merge(ctx, r); err != nil {
			return "", nil, fmt.Errorf("replay the work on %.12s: %w", r.Onto, err)
		}
	}
	if err := writeFiles(f.dir, r.Files); err != nil {
		return "", nil, err
	}
	// A file of ours that the user made executable stays so.
	f.git = f.git.With("core.fileMode=false")
	if err := f.stage(ctx, slices.Collect(maps.Keys(pathsOf(r.Files)))); err != nil {
		return "", nil, err
	}
	tree, err = f.git.Run(ctx, "write-tree")
	return tree, conflicts, err
}

// merge merges the change into the index, and settles each conflict in Onto's favour.
func (f folder) merge(ctx context.Context, r Replay) (conflicts []string, err error) {
	if _, err := f.git.Run(ctx, "merge-recursive", r.Base, "--", r.Onto, r.Work); git.ExitCode(err) != 1 {
		return nil, err
	}
	stages, err := f.git.List(ctx, "ls-files", "--unmerged", "-z")
	if err != nil {
		return nil, err
	}
	for i, stage := range stages {
		_, stages[i], _ = strings.Cut(stage, "\t")
	}
	if conflicts = slices.Compact(stages); r.Markers {
		return conflicts, f.stage(ctx, conflicts)
	}
	return conflicts, f.git.Each(ctx, conflicts, "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", r.Onto, "--")
}

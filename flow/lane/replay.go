package lane

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"flowgate/flow/git"
)

// Rebase replays the change from base to work on tip, stores the result under
// ref, and leaves the lane at Tree{tip, commit}. A file that conflicts takes
// tip's version and is listed; the rest of the work is kept.
func (l *worktree) Rebase(ctx context.Context, base, work, tip, ref string) (commit string, conflicts []string, err error) {
	if commit, conflicts, err = l.replay(ctx, base, work, tip, ref); err != nil {
		return "", nil, fmt.Errorf("replay the work on %.12s: %w", tip, err)
	}
	return commit, conflicts, nil
}

// Revert is Rebase for the opposite of a commit's change. Protected files stay
// as tip has them.
func (l *worktree) Revert(ctx context.Context, commit, tip, ref string) (revert string, conflicts []string, err error) {
	before, err := l.pool.repo.Graft(ctx, commit+"^", commit, l.pool.protected)
	if err != nil {
		return "", nil, err
	}
	return l.Rebase(ctx, commit, before, tip, ref)
}

func (l *worktree) replay(ctx context.Context, base, work, tip, ref string) (string, []string, error) {
	if err := l.reset(ctx, Tree{Base: tip, Overlay: l.overlay}); err != nil {
		return "", nil, err
	}
	l.holds = ""
	// The merge takes a file that was merely touched for one with changes.
	if _, err := l.git.Run(ctx, "update-index", "-q", "--refresh"); err != nil {
		return "", nil, err
	}
	// A new file stays where its author put it, even if its folder was renamed.
	merger := l.git.With("merge.directoryRenames=false")
	var conflicts []string
	if _, err := merger.Run(ctx, "merge-recursive", base, "--", tip, work); git.ExitCode(err) == 1 {
		if conflicts, err = l.yield(ctx, tip); err != nil {
			return "", nil, err
		}
	} else if err != nil {
		return "", nil, err
	}
	commit, err := l.storeIndex(ctx, tip, ref)
	if err != nil {
		return "", nil, err
	}
	l.remember(commit)
	if len(conflicts) > 0 || exists(l.path(".gitmodules")) {
		err = l.checkOut(ctx, tip, commit)
	}
	return commit, conflicts, err
}

// yield settles every conflict in the index in tip's favour, and lists them.
func (l *worktree) yield(ctx context.Context, tip string) ([]string, error) {
	stages, err := l.git.List(ctx, "ls-files", "--unmerged", "-z")
	if err != nil {
		return nil, err
	}
	for i, stage := range stages {
		_, stages[i], _ = strings.Cut(stage, "\t")
	}
	conflicts := slices.Compact(stages)
	return conflicts, l.restage(ctx, tip, conflicts)
}

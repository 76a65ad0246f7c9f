package lane

import (
	"context"
	"os"
	"time"
)

// fill gives a lane that has no index its first files.
func (l *worktree) fill(ctx context.Context, commit string) error {
	if _, err := l.git.Run(ctx, "read-tree", "--reset", "-u", commit); err != nil {
		return err
	}
	return l.backdate(ctx)
}

// backdate ages the files that were written in the same second as the index. Git
// can't tell by its time whether such a file has changed, and so would read it
// whole in every command. A later change still gives it another time.
func (l *worktree) backdate(ctx context.Context) error {
	index, err := os.Stat(l.indexFile())
	if err != nil {
		return err
	}
	names, err := l.git.List(ctx, "ls-files", "-z")
	if err != nil {
		return err
	}
	second := index.ModTime().Truncate(time.Second)
	const coarsestClock = 2 * time.Second // FAT's
	for _, name := range names {
		if info, err := os.Lstat(l.path(name)); err == nil && info.Mode().IsRegular() && !info.ModTime().Before(second) {
			_ = os.Chtimes(l.path(name), time.Time{}, second.Add(-coarsestClock)) // one that stays new is only slower
		}
	}
	_, err = l.git.Run(ctx, "update-index", "-q", "--refresh")
	return err
}

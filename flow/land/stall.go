package land

import (
	"context"
	"fmt"
	"os"

	"flowgate/flow/git"
)

// obstacle records the files that blocked a landing, and their state at that time.
type obstacle struct {
	paths []string
	was   string
}

func (q *Queue) stall(ctx context.Context, group string, way *git.InTheWay) {
	files := q.Branch.Repo.FilesToWatch(ctx, q.Branch.Spec.Branch, way)
	q.stalled.Set(group, obstacle{files, fingerprint(files)})
}

// Stalled returns the groups whose landing is still blocked by a person's files. It
// forgets one once its files, or git's own state of the checkout, have changed.
func (q *Queue) Stalled() []string {
	var groups []string
	for group, o := range q.stalled.All() {
		if fingerprint(o.paths) == o.was {
			groups = append(groups, group)
		} else {
			q.stalled.Take(group)
		}
	}
	return groups
}

func fingerprint(paths []string) string {
	var stamps []string
	for _, path := range paths {
		if info, err := os.Lstat(path); err == nil {
			stamps = append(stamps, fmt.Sprint(path, info.Size(), info.ModTime()))
		}
	}
	return fmt.Sprint(stamps)
}

// Retry lets a group's landing be tried again, whatever was in its way.
func (q *Queue) Retry(group string) { q.stalled.Take(group) }

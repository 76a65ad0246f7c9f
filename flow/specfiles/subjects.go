package specfiles

import (
	"context"
	"strings"

	"flowgate/flow/git"
)

// Subjects returns the subjects of the last few commits before the spec began, to show
// the repository's style. With no history to read there are none.
func (f *Files) Subjects(ctx context.Context) []string {
	subjects, _ := git.Runner{Dir: f.repo.Root}.List(ctx, "log", "-z", "--no-merges", "--no-show-signature", "--max-count=5", "--format=%<(72,trunc)%s", f.spec.Base, "--")
	for i, subject := range subjects {
		subjects[i] = strings.TrimSpace(subject)
	}
	return subjects
}

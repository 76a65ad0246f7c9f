package land

import (
	"context"
	"slices"

	"flowgate/flow/git"
)

// Span is the commits after From, up to To.
type Span struct{ From, To string }

// String gives the span as git takes it.
func (s Span) String() string { return s.From + ".." + s.To }

// Spans narrows a span to the latest commit of each of some tasks, which leaves
// out a person's commits and those that a rebase brought. If a squash has taken
// a task's trailer, its work may be anywhere, and the span stays whole.
func (b *Branch) Spans(ctx context.Context, whole Span, keys []string) ([]Span, error) {
	marks, err := findTaskCommits(ctx, b.Repo, b.Spec.Name, whole.String(), TaskTrailer)
	if err != nil {
		return nil, err
	}
	wanted := map[string]bool{}
	for _, key := range keys {
		wanted[key] = true
	}
	var spans []Span
	for _, m := range slices.Backward(marks) {
		if !slices.ContainsFunc(m.keys, func(key string) bool { return wanted[key] }) {
			continue
		}
		for _, key := range m.keys {
			delete(wanted, key)
		}
		if n := len(spans); n > 0 && spans[n-1].From == m.commit {
			spans[n-1].From = m.parent
		} else {
			spans = append(spans, Span{m.parent, m.commit})
		}
	}
	if len(wanted) > 0 {
		return []Span{whole}, nil
	}
	slices.Reverse(spans)
	return spans, nil
}

// Changes is what some spans changed, one after another, apart from our own files.
func (b *Branch) Changes(ctx context.Context, spans []Span, patchLimit int) (files []string, patch string, cut bool, err error) {
	seen := git.Paths{}
	for _, span := range spans {
		diff, err := b.Repo.Changes(ctx, span.From, span.To, patchLimit, b.Files.Protected()...)
		if err != nil {
			return nil, "", false, err
		}
		cut = cut || diff.Cut || patchLimit == 0
		if patch, patchLimit = patch+diff.Patch, patchLimit-len(diff.Patch); diff.Cut {
			patchLimit = 0
		}
		for _, change := range diff.Files {
			if !seen[change.Path] {
				seen[change.Path], files = true, append(files, change.Path)
			}
		}
	}
	return files, patch, cut, nil
}

package attempt

import (
	"path"
	"path/filepath"
	"slices"

	"flowgate/state"
)

// inSubproject returns a card whose changed and ignored files are named from a
// subproject, as its Files and its check name them. Git names them from the root.
func inSubproject(card *state.Card, subproject string) *state.Card {
	if subproject == "" {
		return card
	}
	rename := func(name string) string {
		rel, _ := filepath.Rel(subproject, path.Clean(name)) // both are relative to the root
		return rel
	}
	seen := new(*card)
	seen.Diff.Files, seen.Ignored = slices.Clone(card.Diff.Files), slices.Clone(card.Ignored)
	for i, change := range seen.Diff.Files {
		seen.Diff.Files[i].Path = rename(change.Path)
	}
	for i, name := range seen.Ignored {
		seen.Ignored[i] = rename(name)
	}
	return seen
}

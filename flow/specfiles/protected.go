package specfiles

import (
	"context"
	"path"
	"path/filepath"
	"slices"

	"flowgate/flow/git"
	"flowgate/spec"
	"flowgate/state"
)

// Protected lists what is the coordinator's to write, and no agent's. It does not need the ledger.
func (f *Files) Protected() []string {
	return append(Protected(f.spec), *f.protectedSiblings.Load()...)
}

// Protected lists the files of a spec that are in the repository.
func Protected(s state.Spec) []string {
	paths := []string{spec.ExperienceDir(""), spec.IndexDir("")}
	for _, name := range []string{spec.StateFile, spec.ProgressFile, spec.Cards} {
		paths = append(paths, filepath.Join(s.Dir, name))
	}
	for _, gate := range s.Gates {
		paths = append(paths, gate.Path)
	}
	return slices.DeleteFunc(paths, filepath.IsAbs)
}

// findCommittedSiblings leaves out a document that the plan was written from: an edit would make it another spec's.
func (f *Files) findCommittedSiblings() (paths []string) {
	for _, sibling := range f.siblings {
		if filepath.IsAbs(sibling.path) || sibling.path == f.spec.Source.Path {
			continue
		}
		// If git fails, the file stays protected.
		if _, committed, _ := f.repo.Show(context.Background(), "refs/heads/"+f.spec.Branch, sibling.path); committed {
			paths = append(paths, sibling.path)
		}
	}
	return paths
}

// protectSiblings protects each document beside another tool's plan, unless it is
// committed and among the Files of a task that a person approved.
func (f *Files) protectSiblings(s *state.State) {
	var protected []string
	for _, sibling := range f.siblings {
		edits := func(c *state.Card) bool {
			return (c.Origin == nil || c.Origin.Change) && git.NewPaths(f.fromRoot(c.Files)...).Covers(sibling.path)
		}
		editable := slices.Contains(f.committedSiblings, sibling.path) && slices.ContainsFunc(s.Cards, edits)
		if !editable && !filepath.IsAbs(sibling.path) {
			protected = append(protected, sibling.path)
		}
	}
	f.protectedSiblings.Store(&protected)
}

// WhyReadOnly says why no task can change a document of the spec. It is empty for any other
// file, and for the plan, which many plans name only because the task is ticked there.
func (f *Files) WhyReadOnly(s *state.State, file string) string {
	documents := []string{f.PathOf(s, state.PhaseResearch), f.PathOf(s, state.PhaseRequirements), f.PathOf(s, state.PhaseDesign)}
	switch {
	case !slices.Contains(documents, file) || slices.Contains(f.committedSiblings, file):
		return ""
	case file == f.spec.Source.Path:
		return "the plan was written from it"
	case f.spec.Foreign:
		return "it is not committed"
	}
	return "you approved its text"
}

// fromRoot spells a task's Files from the repository's root.
func (f *Files) fromRoot(files []string) (paths []string) {
	for _, file := range files {
		paths = append(paths, path.Join(f.spec.Subproject, file))
	}
	return paths
}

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

// ReadOnly returns those of a task's Files that are documents which no task can change.
// The plan is not among them: many plans name it only because the task is ticked there.
func (f *Files) ReadOnly(s *state.State, files []string) []string {
	documents := []string{f.PathOf(s, state.PhaseResearch), f.PathOf(s, state.PhaseRequirements), f.PathOf(s, state.PhaseDesign)}
	return slices.DeleteFunc(f.fromRoot(files), func(file string) bool {
		return !slices.Contains(documents, file) || slices.Contains(f.committedSiblings, file)
	})
}

// fromRoot spells a task's Files from the repository's root.
func (f *Files) fromRoot(files []string) (paths []string) {
	for _, file := range files {
		paths = append(paths, path.Join(f.spec.Subproject, file))
	}
	return paths
}

// Package specfiles keeps a spec's files in the user's checkout in step with its
// journal. It writes the documents, the plan's ticks and the derived files, and
// turns a person's edit into an event. It never overwrites text that it has not seen.
package specfiles

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"flowgate/flow/git"
	"flowgate/flow/ledger"
	"flowgate/spec"
	"flowgate/spec/doc"
	"flowgate/spec/epic"
	"flowgate/spec/experience"
	"flowgate/spec/plan"
	"flowgate/state"
)

// Files is one spec's files. It is safe for concurrent use.
type Files struct {
	// Library opens the repository's experience on first use.
	Library func() (*experience.Library, error)

	repo   *git.Repo
	ledger *ledger.Ledger
	spec   state.Spec

	// Of a foreign plan, and of a spec in an epic. Neither passes a gate of this spec.
	siblings map[state.Phase]sibling
	epic     string
	research string // not among the siblings, since any task may add to it

	committedSiblings []string                 // the paths of those that a task may be given to edit
	protectedSiblings atomic.Pointer[[]string] // see protectSiblings

	disk    sync.Mutex             // held from reading a document to writing it
	written []byte                 // the plan with its ticks, when it was last in step with the run
	known   map[state.Phase]string // each document's bytes on disk, when last seen

	parsed      cached[*plan.Plan]
	tickedMu    sync.Mutex
	ticked      edited
	planOpening cached[string]
	indexed     cached[background]
}

type sibling struct {
	path, text string
	raw        []byte
}

type cached[T any] struct {
	mu    sync.Mutex
	key   string
	value T
}

func (c *cached[T]) get(key string, derive func() T) T {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.key != key {
		c.key, c.value = key, derive()
	}
	return c.value
}

// New returns the files of the spec in a ledger, whose checkout is repo.
func New(repo *git.Repo, l *ledger.Ledger) *Files {
	d := &Files{repo: repo, ledger: l, siblings: map[state.Phase]sibling{}, known: map[state.Phase]string{}}
	l.View(func(s *state.State) { d.spec, d.written = s.Spec, d.lastWritten(s) })
	d.Library = sync.OnceValues(func() (*experience.Library, error) { return experience.Open(spec.ExperienceDir(repo.Root)) })
	if d.spec.Foreign {
		research, requirements, design := plan.Siblings(Path(repo.Root, cmp.Or(d.spec.Source.Path, d.spec.Gates[0].Path)))
		if raw, err := doc.Read(research); err == nil {
			d.research = doc.Text(raw)
		}
		if d.spec.Source.Path != "" {
			design = Path(repo.Root, d.spec.Source.Path) // so that builders and reviewers read it too
		}
		d.readSibling(state.PhaseRequirements, requirements)
		d.readSibling(state.PhaseDesign, design)
	}
	d.committedSiblings = d.findCommittedSiblings()
	l.View(d.protectSiblings)
	l.Observe(func(s *state.State, e state.Event) {
		switch e.Body.(type) {
		case *state.PlanAccepted, *state.ChangesApproved:
			d.protectSiblings(s)
		}
	})
	if d.spec.Epic != "" {
		if raw, err := doc.Read(epic.Path(repo.Root, d.spec.Epic)); err == nil {
			d.epic = epic.Parse(doc.Text(raw)).Context(d.spec.Name)
		}
	}
	return d
}

// readSibling leaves out a document that can't be read: a plan runs without it.
func (f *Files) readSibling(phase state.Phase, path string) {
	if raw, err := doc.Read(path); err == nil {
		f.siblings[phase] = sibling{Relative(f.repo.Root, path), doc.Text(raw), raw}
	}
}

// Path makes one of a spec's paths absolute.
func Path(root, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(root, path)
}

// Relative is the opposite of Path: a file outside root keeps its absolute path.
func Relative(root, path string) string {
	if rel, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}

// place returns a document's path on disk. A committed document is wherever the
// spec's branch is checked out, and nowhere if it is not.
func (f *Files) place(ctx context.Context, path string, committed bool) (string, bool) {
	if !committed || !f.spec.CommitSpec {
		return Path(f.repo.Root, path), true
	}
	root := f.repo.CheckedOutAt(ctx, f.spec.Branch)
	if _, err := os.Stat(root); err != nil {
		return "", false
	}
	return Path(root, path), true
}

package specfiles

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"flowgate/flow/ledger"
	"flowgate/spec/doc"
	"flowgate/spec/epic"
	"flowgate/spec/plan"
	"flowgate/state"
)

// ErrEdited says that a person changed a document while its writer worked.
var ErrEdited = errors.New("the document was edited meanwhile")

// Revision makes a revision of a document's bytes.
func Revision(raw []byte, byHand bool) state.Revision {
	text := doc.Text(raw)
	revision := state.Revision{Text: text, Hash: doc.Hash(text), ByHand: byHand}
	if text != string(raw) {
		revision.Raw = raw
	}
	return revision
}

// Basis returns the hashes of the approved documents before one.
func Basis(s *state.State, phase state.Phase) []string {
	var basis []string
	for _, d := range s.Documents {
		if d.Phase == phase || d.Approval == nil {
			break
		}
		basis = append(basis, d.Approval.Hash)
	}
	return basis
}

// Lint finds a document's problems.
func Lint(s *state.State, phase state.Phase, raw []byte) []state.Problem {
	var found []doc.Problem
	switch text := doc.Text(raw); phase {
	case state.PhaseResearch:
		found = doc.LintResearch(text)
	case state.PhaseRequirements:
		found = doc.LintRequirements(text)
	case state.PhaseDesign:
		found = doc.LintDesign(text, textOf(s, state.PhaseRequirements))
	case state.PhaseEpic:
		found = epic.Lint(text)
	default:
		p, err := plan.Parse(raw)
		if err != nil {
			return []state.Problem{{Line: 1, Error: true, Message: err.Error()}}
		}
		found = p.Problems
	}
	var problems []state.Problem
	for _, p := range found {
		problems = append(problems, state.Problem{Line: p.Line, Error: p.Severity == doc.Error, Message: p.Message})
	}
	return problems
}

func textOf(s *state.State, phase state.Phase) string {
	if d := s.Document(phase); d != nil && d.Latest() != nil {
		return d.Latest().Text
	}
	return ""
}

// Text is a document's present text, or that of a foreign plan's sibling. A small
// job's research and requirements are what its plan says above the tasks.
func (f *Files) Text(s *state.State, phase state.Phase) string {
	if sibling, ok := f.siblings[phase]; ok {
		return sibling.text
	}
	if (phase == state.PhaseResearch || phase == state.PhaseRequirements) && f.standsAlone(s) {
		return f.opening(s)
	}
	return textOf(s, phase)
}

// Put stores what a writer made of a document that had so many revisions when
// it began. It returns ErrEdited if there are more now.
func (f *Files) Put(ctx context.Context, revisions int, written *state.DocumentWritten) error {
	f.disk.Lock()
	defer f.disk.Unlock()
	if err := f.readEdit(ctx, written.Document); err != nil {
		return err
	}
	if ledger.Read(f.ledger, func(s *state.State) int { return len(s.Document(written.Document).Revisions) }) != revisions {
		return ErrEdited
	}
	// The file comes first: after a crash in between, it is read back as an edit.
	if err := f.write(ctx, written.Document, written.Bytes()); err != nil {
		return err
	}
	return f.ledger.Record(written)
}

// ReadEdits records each document that a person has changed on disk.
func (f *Files) ReadEdits(ctx context.Context) error {
	f.disk.Lock()
	defer f.disk.Unlock()
	for _, gate := range f.gates() {
		if err := f.readEdit(ctx, gate.Phase); err != nil {
			return err
		}
	}
	return nil
}

// gates are those of the spec's gates that the job's size calls for.
func (f *Files) gates() (gates []state.Gate) {
	f.ledger.View(func(s *state.State) {
		for _, document := range s.Documents {
			gates = append(gates, document.Gate)
		}
	})
	return gates
}

func (f *Files) readEdit(ctx context.Context, phase state.Phase) error {
	path, committed := f.pathOf(phase)
	if raw, err := doc.Read(Path(f.repo.Root, path)); err == nil && string(raw) == f.known[phase] {
		return nil
	}
	file, present := f.place(ctx, path, committed)
	if !present {
		return nil
	}
	raw, err := doc.Read(file)
	// An editor's save passes through a missing or an empty file.
	if errors.Is(err, fs.ErrNotExist) || err == nil && strings.TrimSpace(string(raw)) == "" {
		delete(f.known, phase)
		return nil
	}
	if err != nil {
		return err
	}
	return f.ledger.Update(func(tx *ledger.Tx) error {
		document, edit := tx.Document(phase), Revision(raw, true)
		if document == nil {
			return nil // the job has become small meanwhile
		}
		basis := document.Basis
		switch latest := document.Latest(); {
		case latest == nil && document != tx.Current():
			return nil // it is read when its turn comes
		case latest == nil:
			basis = Basis(tx.State, phase)
		case latest.Hash == edit.Hash, phase == state.PhaseTasks && f.differsOnlyByRun(tx.State, raw), f.lacksOnlyAmendments(tx.State, phase, raw):
			f.known[phase] = string(raw)
			return nil
		}
		f.known[phase] = string(raw)
		tx.Record(&state.DocumentWritten{
			OfDocument: state.OfDocument{Document: phase}, Revision: edit, Basis: basis, Problems: Lint(tx.State, phase, raw),
		})
		return nil
	})
}

func (f *Files) pathOf(phase state.Phase) (path string, committed bool) {
	f.ledger.View(func(s *state.State) {
		document := s.Document(phase)
		committed = document != nil && document.Approval != nil
	})
	path = f.spec.Gates[slices.IndexFunc(f.spec.Gates, func(g state.Gate) bool { return g.Phase == phase })].Path
	return path, committed
}

func (f *Files) write(ctx context.Context, phase state.Phase, raw []byte) error {
	if known, ok := f.known[phase]; ok && (known == string(raw) || doc.Text([]byte(known)) == doc.Text(raw)) {
		return nil
	}
	path, committed := f.pathOf(phase)
	file, present := f.place(ctx, path, committed)
	if !present {
		return nil
	}
	if err := doc.Write(file, raw); err != nil {
		return err
	}
	f.known[phase] = string(raw)
	return nil
}

// Sync picks up a person's edits, and then writes what the disk lacks: the
// plan's latest ticks, or a document that has gone.
func (f *Files) Sync(ctx context.Context) error {
	f.disk.Lock()
	defer f.disk.Unlock()
	for _, gate := range f.gates() {
		if err := f.readEdit(ctx, gate.Phase); err != nil {
			return err
		}
		if gate.Phase == state.PhaseTasks {
			if settled, err := f.takeUnticks(ctx); !settled || err != nil {
				return err
			}
		}
		// A transaction is refused once the state holds what the journal could not take.
		var raw []byte
		if err := f.ledger.Update(func(tx *ledger.Tx) error { raw = f.Bytes(tx.State, gate.Phase); return nil }); err != nil {
			return err
		}
		if raw == nil {
			continue
		}
		if err := f.write(ctx, gate.Phase, raw); err != nil {
			return err
		}
		if onDisk, seen := f.known[gate.Phase]; seen && gate.Phase == state.PhaseTasks {
			f.written = []byte(onDisk)
		}
	}
	return nil
}

// Bytes is a document as it should be on disk, or nil before its first text.
func (f *Files) Bytes(s *state.State, phase state.Phase) []byte {
	if phase == state.PhaseTasks && PlanInForce(s) {
		return f.Ticked(s, Landing{})
	}
	if document := s.Document(phase); document != nil && document.Latest() != nil {
		return document.Latest().Bytes()
	}
	return nil
}

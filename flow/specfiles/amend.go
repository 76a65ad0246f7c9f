package specfiles

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"flowgate/flow/ledger"
	"flowgate/spec/doc"
	"flowgate/spec/plan"
	"flowgate/state"
)

// PathOf is the path of one of the spec's documents, or of a foreign plan's sibling. It is empty if there is none.
func (f *Files) PathOf(s *state.State, phase state.Phase) string {
	if document := s.Document(phase); document != nil {
		return document.Path
	}
	return f.siblings[phase].path
}

// Amended returns the spec's own documents as some amendments would leave them. It
// fails if an amendment does not fit its text. Call it with the ledger held.
func (f *Files) Amended(s *state.State, amendments []state.Amendment) (documents []state.Amended, err error) {
	var done []state.Phase
	for _, a := range amendments {
		if slices.Contains(done, a.Document) {
			continue
		}
		done = append(done, a.Document)
		document, before := s.Document(a.Document), f.siblings[a.Document].raw
		if document != nil && document.Latest() != nil {
			before = document.Latest().Bytes()
		}
		if before == nil {
			return nil, fmt.Errorf("the spec has no %s document to amend", a.Document)
		}
		after, err := amend(before, a.Document, amendments)
		switch {
		case err != nil:
			return nil, err
		case a.Document == state.PhaseTasks && !sameTasks(before, after):
			return nil, fmt.Errorf("an amendment of %s changes a task, and may change only the text around the tasks", a.Path)
		case document != nil:
			documents = append(documents, state.Amended{OfDocument: state.OfDocument{Document: a.Document}, Revision: Revision(after, false)})
		}
	}
	return documents, nil
}

// amend applies the amendments that belong to one document, and keeps its line ends.
func amend(raw []byte, phase state.Phase, amendments []state.Amendment) ([]byte, error) {
	text := doc.Text(raw)
	for _, a := range amendments {
		if a.Document != phase {
			continue
		}
		if n := strings.Count(text, a.Old); n != 1 || a.Old == "" {
			return nil, fmt.Errorf("the passage to amend is in %s %d times, and must be there exactly once: %q", a.Path, n, a.Old)
		}
		text = strings.Replace(text, a.Old, a.New, 1)
	}
	if bytes.Contains(raw, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return []byte(text), nil
}

func sameTasks(before, after []byte) bool {
	was, err := plan.Parse(before)
	if err != nil {
		return false
	}
	is, err := plan.Parse(after)
	return err == nil && slices.Equal(was.Phases, is.Phases) &&
		slices.EqualFunc(was.Tasks, is.Tasks, func(a, b plan.Task) bool { return a.Block == b.Block && a.Check == b.Check })
}

// lacksOnlyAmendments reports whether a file differs from its document only by
// approved amendments that have yet to be written, which is no edit by a person.
func (f *Files) lacksOnlyAmendments(s *state.State, phase state.Phase, raw []byte) bool {
	if len(s.Changes.Unwritten) == 0 {
		return false
	}
	amended, err := amend(raw, phase, s.Changes.Unwritten)
	return err == nil && (doc.Text(amended) == textOf(s, phase) || phase == state.PhaseTasks && f.differsOnlyByRun(s, amended))
}

// WriteAmendments puts the approved amendments into the checkout's files.
func (f *Files) WriteAmendments(ctx context.Context) error {
	if err := f.Sync(ctx); err != nil {
		return err
	}
	return f.ledger.Update(func(tx *ledger.Tx) error {
		for _, a := range tx.Changes.Unwritten {
			if _, isSibling := f.siblings[a.Document]; !isSibling {
				continue
			}
			if err := f.amendSibling(a); err != nil {
				tx.Record(&state.Noticed{Text: fmt.Sprintf("%s was not amended: %v", a.Path, err)})
			}
		}
		tx.Record(&state.AmendmentsWritten{})
		return nil
	})
}

// amendSibling edits a file that is the user's own, as it is on disk now. The ledger
// must be held, because readers of the siblings hold it.
func (f *Files) amendSibling(a state.Amendment) error {
	path := Path(f.repo.Root, a.Path)
	raw, err := doc.Read(path)
	if err != nil {
		return err
	}
	// A coordinator that was killed may have written it already.
	text := doc.Text(raw)
	if written := strings.Contains(text, a.New) && (strings.Contains(a.New, a.Old) || !strings.Contains(text, a.Old)); written {
		return nil
	}
	if raw, err = amend(raw, a.Document, []state.Amendment{a}); err != nil {
		return err
	}
	if err := doc.Write(path, raw); err != nil {
		return err
	}
	f.readSibling(a.Document, path)
	return nil
}

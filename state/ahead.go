package state

import (
	"slices"
	"time"
)

// DraftedAhead keeps what a document's writer made while the document before it
// was still at its gate. It is no revision: it reaches no screen, file or commit
// unless a DocumentWritten repeats it. With neither a Draft nor a Question, the
// writer gave nothing.
type DraftedAhead struct {
	OfDocument
	Basis    []string  `json:"basis"` // hashes of the earlier documents as its writer found them
	Draft    *Revision `json:"draft,omitzero"`
	Question *Question `json:"question,omitzero"` // to be asked once the document's turn has come
}

func (e *DraftedAhead) apply(s *State, _ time.Time) error {
	return e.change(s, func(d *Document) { d.Ahead = e })
}

// Next is the document after d, or nil.
func (s *State) Next(d *Document) *Document {
	if i := slices.Index(s.Documents, d); i >= 0 && i+1 < len(s.Documents) {
		return s.Documents[i+1]
	}
	return nil
}

// Sources returns the hashes of the present texts of the documents before d,
// approved or not, as far as they are written.
func (s *State) Sources(d *Document) []string {
	var hashes []string
	for _, earlier := range s.Documents {
		if earlier == d || earlier.Latest() == nil {
			break
		}
		hashes = append(hashes, earlier.Latest().Hash)
	}
	return hashes
}

// UpToDateAhead returns d's draft ahead if it was made from the present texts
// of the documents before it, and otherwise nil.
func (s *State) UpToDateAhead(d *Document) *DraftedAhead {
	if d.Ahead == nil || !slices.Equal(d.Ahead.Basis, s.Sources(d)) {
		return nil
	}
	return d.Ahead
}

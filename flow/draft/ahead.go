package draft

import (
	"context"
	"slices"

	"flowgate/flow/agent/reply"
	"flowgate/flow/job"
	"flowgate/flow/ledger"
	"flowgate/flow/specfiles"
	"flowgate/state"
)

// While a document is read at its gate, the next one's writer is already at
// work. What it makes stays in the journal until that document's turn, when
// write takes it as it is, or has it revised by the difference.

// draftAhead returns the job that drafts the document after the one at its gate,
// if that is worth a call. The job has the key of that document's own writing,
// so an approval that comes first waits for this call and starts no second one.
func (d *Drafter) draftAhead(s *state.State) []job.Job {
	gate := s.OpenGate()
	// Open comments mean that this text is about to change.
	if gate == nil || !beingRead(s, gate) || len(gate.OpenComments()) > 0 {
		return nil
	}
	if next := s.Next(gate); next != nil && wantsDraft(s, next) {
		return documentJob(writeJob, next.Phase, d.writeAhead)
	}
	return nil
}

// beingRead reports whether a person or a reviewer is reading a document.
// A headless run has neither: it exits at the gate, and a draft would only delay that.
func beingRead(s *state.State, gate *state.Document) bool {
	return gate.Asking || slices.ContainsFunc(s.Viewers, func(v state.Viewer) bool { return !v.ReadOnly })
}

// wantsDraft reports whether approving the earlier documents as they stand would
// send a document to its writer, who has not yet seen them.
func wantsDraft(s *state.State, document *state.Document) bool {
	if document.Phase == state.PhaseTasks && s.Accepted != "" {
		return false // running tasks may still tick its boxes
	}
	outdated := document.Latest() == nil || !slices.Equal(document.Basis, s.Sources(document))
	return outdated && s.UpToDateAhead(document) == nil && len(document.OpenComments()) == 0
}

// writeAhead makes a document's draft, and lets its writer correct what lint
// refuses. Nobody waits for it yet, so it is not tried again if it fails.
func (d *Drafter) writeAhead(ctx context.Context, phase state.Phase) error {
	if err := d.matchSkillsAgain(ctx, phase); err != nil {
		return err
	}
	req := ledger.Read(d.Ledger, func(s *state.State) *writeRequest { return d.newWriteRequest(s, s.Document(phase)) })
	req.ahead = true
	written, err := d.callWriter(ctx, phase, req)
	if err != nil {
		return err
	}
	drafted := &state.DraftedAhead{OfDocument: state.OfDocument{Document: phase}, Basis: req.basis}
	if q := req.question(written, reply.Writer(written.Message)); q != nil {
		drafted.Question = d.writersQuestion(*q, phase)
	} else if written.Raw != nil {
		raw, err := d.fixLintErrors(ctx, phase, req, written.Raw)
		if err != nil {
			return err
		}
		drafted.Draft = new(specfiles.Revision(raw, false))
	}
	return d.unlessEdited(phase, req, func(tx *ledger.Tx) { tx.Record(drafted) })
}

// fixLintErrors sends a draft with errors back to its writer once, and returns the best text that there is.
func (d *Drafter) fixLintErrors(ctx context.Context, phase state.Phase, req *writeRequest, raw []byte) ([]byte, error) {
	again := *req
	again.draft, again.Revision, again.Changes, again.MayAsk = raw, true, nil, false
	again.Lint = lintErrors(ledger.Read(d.Ledger, func(s *state.State) []state.Problem { return specfiles.Lint(s, phase, raw) }))
	if len(again.Lint) == 0 {
		return raw, nil
	}
	written, err := d.callWriter(ctx, phase, &again)
	if written.Raw == nil {
		return raw, err
	}
	return written.Raw, err
}

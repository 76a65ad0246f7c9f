package draft

import (
	"context"
	"path/filepath"
	"strings"

	"flowgate/flow/agent"
	"flowgate/flow/agent/calls"
	"flowgate/flow/agent/prompt"
	"flowgate/flow/agent/reply"
	"flowgate/flow/decide"
	"flowgate/flow/job"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/state"
)

// byReviewer signs the comments that an agent's review makes.
const byReviewer = "reviewer"

// atGate does what needs no person at an open gate.
func (d *Drafter) atGate(tx *ledger.Tx, document *state.Document) []job.Job {
	switch isTasks := document.Phase == state.PhaseTasks; {
	case document.Asking:
		return d.opinions(document)
	case blocksApproval(document):
	case isTasks && d.Yes != "":
		tx.Record(approval(document, d.Yes))
		d.Yes = ""
	case !isTasks && tx.Waiver != nil && document.Approval == nil:
		tx.Record(approval(document, tx.Waiver.By))
	case tx.Spec.Quick && !document.Latest().ByHand:
		next := quickModeStep(document, tx.Small())
		if _, approves := next.(*state.DocumentApproved); !approves || tx.Spec.QuickModeApproves(document.Phase) {
			tx.Record(next)
		}
	}
	return nil
}

// blocksApproval reports whether a document has lint errors and is one that flowgate itself must parse.
func blocksApproval(d *state.Document) bool {
	return len(d.Errors()) > 0 && (d.Phase == state.PhaseTasks || d.Phase == state.PhaseEpic)
}

func approval(d *state.Document, by string) *state.DocumentApproved {
	return &state.DocumentApproved{OfDocument: state.OfDocument{Document: d.Phase}, Hash: d.Latest().Hash, By: by}
}

// quickModeStep is quick mode's next step at a gate: a review, a revision or the approval.
// Findings that the last review leaves open reach the summary and the exit code.
func quickModeStep(d *state.Document, small bool) state.Body {
	of, rounds := state.OfDocument{Document: d.Phase}, len(d.Opinions)
	switch {
	case small: // the sign-off judges a small job's work by its goal, so its plan needs no review
	case rounds == 0 || d.Opinions[rounds-1].Revision != len(d.Revisions):
		return &state.OpinionRequested{OfDocument: of, By: state.ByQuickMode}
	case d.Opinions[rounds-1].Verdict == state.Fail && rounds < decide.ReviewRounds && d.Failure == "":
		return &state.RevisionRequested{OfDocument: of, Cause: state.ForComments, By: state.ByQuickMode}
	}
	return approval(d, state.ByQuickMode)
}

// opinions are the reviews of documents that have been asked for.
func (d *Drafter) opinions(documents ...*state.Document) (jobs []job.Job) {
	for _, document := range documents {
		if document.Asking {
			review := documentJob("opinion", document.Phase, d.opinion)[0]
			review.StopIfUnwanted = true
			jobs = append(jobs, review)
		}
	}
	return jobs
}

// opinion has an agent review a document. Its findings become comments.
func (d *Drafter) opinion(ctx context.Context, phase state.Phase) error {
	given := &state.OpinionGiven{OfDocument: state.OfDocument{Document: phase}}
	in := prompt.DocReview{Document: string(phase)}
	d.Ledger.View(func(s *state.State) {
		document := s.Document(phase)
		given.Hash, given.Revision = document.Latest().Hash, len(document.Revisions)
		in.Spec, in.Path, in.Round = d.Files.About(s), document.Path, len(document.Opinions)+1
		for _, comment := range document.Comments {
			if comment.By == byReviewer {
				in.Earlier = append(in.Earlier, comment.Text)
			}
		}
	})
	text, err := d.Prompts.DocReview(in)
	if err != nil {
		return err
	}
	var parsed reply.Reviewed
	err = d.inLane(ctx, func(l lane.Lane) error {
		parsed, err = d.Calls.Review(ctx, calls.Request{Role: agent.Reviewer, Label: filepath.Base(in.Path), Lane: l, Prompt: text})
		return err
	})
	if err != nil {
		return err
	}
	return d.Ledger.Update(func(tx *ledger.Tx) error {
		if document := tx.Document(phase); !document.Asking || len(document.Revisions) != given.Revision {
			return nil
		}
		for _, finding := range parsed.Findings {
			comment(tx, phase, state.Comment{Text: strings.TrimSpace(finding.Title + "\n" + finding.Detail), By: byReviewer})
		}
		given.Verdict = parsed.Verdict
		tx.Record(given)
		return nil
	})
}

func comment(tx *ledger.Tx, phase state.Phase, c state.Comment) {
	c.ID, c.Revision = tx.Seq+1, len(tx.Document(phase).Revisions)
	tx.Record(&state.Commented{OfDocument: state.OfDocument{Document: phase}, Comment: c})
}

package draft

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"flowgate/flow/control"
	"flowgate/flow/job"
	"flowgate/flow/ledger"
	"flowgate/interview"
	"flowgate/state"
)

// What a person can ask for before the run: each either records its events, or
// says why not.

// Answer answers a question, or an earlier one of the interview again.
func Answer(tx *ledger.Tx, c control.Command) error {
	q := tx.OpenQuestion()
	if c.ID != 0 {
		q = tx.Question(c.ID)
	}
	switch {
	case q == nil:
		return errors.New("no such question is open")
	case q.Reply != nil && (tx.Interview.Over || q.Kind == state.QuestionWriter):
		return fmt.Errorf("%s has answered that already", q.Reply.By)
	}
	replaces := q.Reply != nil && q.Kind == state.QuestionGoal
	tx.Record(&state.Answered{Question: q.ID, Text: strings.TrimSpace(c.Text), By: c.By})
	if replaces || isFreeTextRecap(q) {
		restartResearch(tx)
	}
	return nil
}

var errInterviewOver = errors.New("the interview is over")

// Enough ends the questions.
func Enough(tx *ledger.Tx, c control.Command) error {
	switch {
	case tx.Interview.Over:
		return errInterviewOver
	case tx.LastQuestion(state.QuestionRecap) != nil:
		endInterview(tx)
	default:
		tx.Record(&state.InterviewShortened{By: c.By})
	}
	return nil
}

// SetIntent overrides the goal's intent.
func SetIntent(tx *ledger.Tx, c control.Command) error {
	intent, err := interview.ParseIntent(c.Text)
	if tx.Interview.Over {
		return errInterviewOver
	}
	if err == nil && string(intent) != tx.Interview.Intent {
		tx.Record(IntentEvents(tx.Spec.Goal, intent)...)
	}
	return err
}

// writtenDocument finds the written document that a command is about.
func writtenDocument(tx *ledger.Tx, c control.Command) (*state.Document, state.OfDocument, error) {
	d := tx.Current()
	if c.Document != "" {
		d = tx.Document(c.Document)
	}
	if d == nil || d.Latest() == nil {
		return nil, state.OfDocument{}, errors.New("no document is at a gate; `flowgate status` says what the spec waits for")
	}
	return d, state.OfDocument{Document: d.Phase}, nil
}

// documentAtGate finds the document that a command is about, and refuses one that does not wait for approval.
func documentAtGate(tx *ledger.Tx, c control.Command) (*state.Document, state.OfDocument, error) {
	d, of, err := writtenDocument(tx, c)
	switch {
	case err != nil:
	case c.Hash != "" && !strings.HasPrefix(d.GateHash(), c.Hash):
		err = fmt.Errorf("%s has changed since you read it; read revision %d first", d.Path, len(d.Revisions))
		if d.GateHash() != d.Latest().Hash {
			err = fmt.Errorf("%s, or what was added to it, has changed since you read it; read revision %d and its additions first", d.Path, len(d.Revisions))
		}
	case d.Status == state.DocumentIsApproved && !tx.Stale(d):
		err = fmt.Errorf("%s has approved %s already", d.Approval.By, d.Path)
	case d.Status == state.DocumentDrafted:
		err = fmt.Errorf("%s has changed, and its gate is not open yet; `flowgate run` shows it", d.Path)
	case d != tx.OpenGate():
		err = fmt.Errorf("%s is not at its gate now: it is being revised, or an earlier document is", d.Path)
	}
	return d, of, err
}

// Comment adds a comment.
func Comment(tx *ledger.Tx, c control.Command) error {
	d, _, err := writtenDocument(tx, c)
	if err != nil {
		return err
	}
	if strings.TrimSpace(c.Text) == "" {
		return errors.New("the comment is empty")
	}
	comment(tx, d.Phase, state.Comment{Quote: c.Quote, Text: c.Text, By: c.By})
	return nil
}

// Withdraw takes back a comment that no revision has dealt with.
func Withdraw(tx *ledger.Tx, c control.Command) error {
	d, of, err := writtenDocument(tx, c)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(d.OpenComments(), func(open *state.Comment) bool { return open.ID == c.ID }) {
		return errors.New("that comment is no longer open")
	}
	tx.Record(&state.CommentWithdrawn{OfDocument: of, Comment: c.ID, By: c.By})
	return nil
}

// Seen notes which revision a person has looked at.
func Seen(tx *ledger.Tx, c control.Command) error {
	d, of, err := writtenDocument(tx, c)
	if err == nil && c.ID > d.Seen[c.By] && c.ID <= len(d.Revisions) {
		tx.Record(&state.DocumentSeen{OfDocument: of, Revision: c.ID, By: c.By})
	}
	return err
}

// Revise sends a document back to its writer, with its open comments.
func Revise(tx *ledger.Tx, c control.Command) error {
	d, of, err := documentAtGate(tx, c)
	if err != nil {
		return err
	}
	if strings.TrimSpace(c.Text) != "" {
		comment(tx, d.Phase, state.Comment{Text: c.Text, By: c.By})
	}
	if len(d.OpenComments()) == 0 && len(d.Errors()) == 0 {
		return errors.New("say what should change: there is no open comment")
	}
	tx.Record(&state.RevisionRequested{OfDocument: of, Cause: state.ForComments, By: c.By})
	return nil
}

// Opinion asks for an agent's review.
func Opinion(tx *ledger.Tx, c control.Command) error {
	_, of, err := documentAtGate(tx, c)
	if err == nil {
		tx.Record(&state.OpinionRequested{OfDocument: of, By: c.By})
	}
	return err
}

// Approve approves the text that a person has read, and no other.
func Approve(tx *ledger.Tx, c control.Command) error {
	d, _, err := documentAtGate(tx, c)
	if err != nil {
		return err
	}
	if blocksApproval(d) {
		first := d.Errors()[0]
		return fmt.Errorf("%s:%d: %s; edit it, or ask for a revision", d.Path, first.Line, first.Message)
	}
	tx.Record(approval(d, c.By))
	return nil
}

// Waive approves a trivial goal's documents up to the plan.
func Waive(tx *ledger.Tx, c control.Command) error {
	if tx.Interview.Intent != string(interview.Trivial) || tx.Phase() == state.PhaseTasks {
		return errors.New("only a trivial goal's gates can be approved in advance, and never the tasks gate")
	}
	if err := Approve(tx, c); err != nil {
		return err
	}
	tx.Record(&state.GatesWaived{By: c.By})
	return nil
}

// Reopen goes back to an approved document.
func Reopen(tx *ledger.Tx, c control.Command) error {
	d, of, err := writtenDocument(tx, c)
	if err != nil {
		return err
	}
	if d.Status != state.DocumentIsApproved {
		return fmt.Errorf("%s is not approved, so there is nothing to go back to", d.Path)
	}
	tx.Record(&state.GateReopened{OfDocument: of, By: c.By})
	return nil
}

// Retry calls a writer that produced nothing again. Once every gate is passed, it
// repeats each of quick mode's reviews that gave no pass. It reports whether it did either.
func Retry(tx *ledger.Tx, by string) (retried bool) {
	d := tx.Current()
	if d == nil {
		for _, d := range tx.Documents {
			if d.ApprovedWithoutPass() {
				tx.Record(&state.OpinionRequested{OfDocument: state.OfDocument{Document: d.Phase}, By: by})
				retried = true
			}
		}
		return retried
	}
	if d.Status != state.DocumentFailed {
		return false
	}
	tx.Record(&state.RevisionRequested{OfDocument: state.OfDocument{Document: d.Phase}, Cause: state.ForRetry, By: by})
	return true
}

// Try returns the job that runs one of the tasks gate's commands.
func (d *Drafter) Try(c control.Command) (job.Job, error) {
	err := d.Ledger.Update(func(tx *ledger.Tx) error {
		if tasks := tx.Document(state.PhaseTasks); tasks == nil || tasks.Briefing == nil || !tasks.Briefing.Lists(c.Text) {
			return errors.New("that is not one of the tasks gate's commands")
		}
		tx.Record(&state.CommandTried{Command: c.Text, By: c.By})
		return nil
	})
	return job.Job{Key: job.Key{Kind: "try", Name: c.Text}, Run: func(ctx context.Context) error {
		result, err := d.run(ctx, c.Text)
		return d.Ledger.Record(&state.CommandTried{
			Command: c.Text, By: c.By, Result: cmp.Or(result, &state.CheckResult{Command: c.Text, Exit: -1, Output: fmt.Sprint(err)}),
		})
	}}, err
}

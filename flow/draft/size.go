package draft

import (
	"cmp"
	"errors"
	"slices"

	"flowgate/flow/control"
	"flowgate/flow/ledger"
	"flowgate/interview"
	"flowgate/state"
)

// The answers to the interview's last question that choose the job's size.
const (
	fullAnswer  = "Start the research"
	smallAnswer = "Write the plan"
)

// Begin returns the events that give a new spec its intent, and its size unless
// that is left to the interview.
func Begin(goal string, start control.Start) []state.Body {
	events := IntentEvents(goal, start.Intent)
	switch {
	case start.Size != "":
		events = append(events, &state.SizeChosen{Small: start.Size == control.Small})
	case start.Quick:
		intent := cmp.Or(start.Intent, interview.Classify(goal).Intent)
		events = append(events, &state.SizeChosen{Small: smallByDefault(string(intent))})
	}
	return events
}

func smallByDefault(intent string) bool { return intent == string(interview.Trivial) }

// sizeUndecided reports whether the interview may still make the job small. Once a
// person has written a document by hand it may not, as that would drop the document.
func sizeUndecided(s *state.State) bool {
	return s.Size == nil && !slices.ContainsFunc(s.Documents, func(d *state.Document) bool { return d.Latest() != nil })
}

// likelySmall is the size that was chosen, or else the one to recommend: the
// interviewer's estimate, and with none, small for a trivial goal or a bug.
func likelySmall(s *state.State) bool {
	switch estimate := s.Interview.Estimate; {
	case !sizeUndecided(s):
		return s.Small()
	case smallByDefault(s.Interview.Intent):
		return true
	case estimate != nil:
		return estimate.Small
	}
	return s.Interview.Intent == string(interview.BugFix)
}

// lastQuestion ends the interview. While the size is open it offers both, with
// the default first, so that a script's `answer 1` always takes the default.
func lastQuestion(s *state.State) interview.Question {
	q := interview.Question{Topic: "Anything else"}
	if !sizeUndecided(s) {
		only := fullAnswer
		if s.Small() {
			only = smallAnswer
		}
		q.Text, q.Options = "Is that all? "+only+", or add what is missing.", []interview.Option{{Text: only}}
		return q
	}
	q.Text = "Is that all? Choose the size of the job, or add what is missing."
	if estimate := s.Interview.Estimate; estimate != nil && estimate.Why != "" {
		q.Text += "\nThe interviewer's estimate: " + estimate.Why
	}
	q.Options = []interview.Option{
		{Text: fullAnswer, Why: "a full job, with four documents to approve"},
		{Text: smallAnswer, Why: "a small job, with one document and the same proof"},
	}
	if smallByDefault(s.Interview.Intent) {
		slices.Reverse(q.Options)
	}
	if likelySmall(s) != smallByDefault(s.Interview.Intent) {
		q.Recommended = 1
	}
	return q
}

// isFreeTextRecap reports whether a question is the interview's last, and was
// answered with a person's own words.
func isFreeTextRecap(q *state.Question) bool {
	return q.Kind == state.QuestionRecap && q.Reply != nil && q.Reply.Text != "" && q.Chosen() < 0
}

// lastQuestionDue reports whether the last question is yet to be asked. It is
// asked again after an addition, if the job would otherwise get the default size
// against the recommendation.
func lastQuestionDue(s *state.State) bool {
	last := s.LastQuestion(state.QuestionRecap)
	return last == nil || isFreeTextRecap(last) && last.Recommended > 0
}

// endInterview gives the job the size that the last answer chose, or else its default.
func endInterview(tx *ledger.Tx) {
	if sizeUndecided(tx.State) {
		small := smallByDefault(tx.Interview.Intent)
		if last := tx.LastQuestion(state.QuestionRecap); last.Chosen() >= 0 {
			small = last.Reply.Text == smallAnswer
		}
		tx.Record(&state.SizeChosen{Small: small})
	}
	tx.Record(&state.InterviewEnded{})
}

// MakeFull gives a small job at its gate the three documents that it skipped.
// Its plan is kept with its comments, and is rewritten from them.
func MakeFull(tx *ledger.Tx, c control.Command) error {
	if !tx.Small() {
		return errors.New("this is not a small job")
	}
	_, _, err := documentAtGate(tx, c)
	if err == nil {
		tx.Record(&state.SizeChosen{By: c.By})
	}
	return err
}

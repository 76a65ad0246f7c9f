package state

import (
	"fmt"
	"slices"
	"time"
)

// Interview is how far the interview has come.
type Interview struct {
	Intent     string // BUG_FIX, TRIVIAL, …
	Confidence string
	Keywords   []string
	Chosen     bool // by a person, not by the keywords
	Rounds     int  // interviewer calls that have ended
	Enough     bool // a person asked for no more questions
	Over       bool

	Estimate *Estimate // the interviewer's latest, if it gave one
}

// QuestionKind says what an answer will be used for.
type QuestionKind string

// The kinds of question. All but QuestionWriter belong to the interview.
const (
	QuestionGoal     QuestionKind = "goal"     // from the bank, or a follow-up
	QuestionConfirm  QuestionKind = "confirm"  // may the reproduction command run?
	QuestionApproach QuestionKind = "approach" // which way to go
	QuestionRecap    QuestionKind = "recap"    // answering it ends the interview
	QuestionWriter   QuestionKind = "writer"   // a writer found a gap
)

// Question is put to a person, who chooses an option or answers freely.
type Question struct {
	ID          int          `json:"id"`
	Kind        QuestionKind `json:"kind"`
	Topic       string       `json:"topic"`
	Text        string       `json:"text"`
	Options     []Option     `json:"options,omitzero"`
	Recommended int          `json:"recommended"` // an index into Options, or -1
	Document    Phase        `json:"document,omitzero"`

	Reply *Answered `json:"-"` // nil while it is open
}

// Option is a suggested answer.
type Option struct {
	Text string `json:"text"`
	Why  string `json:"why,omitzero"`
}

// OpenQuestion is the question to answer next, or nil.
func (s *State) OpenQuestion() *Question {
	return find(s.Questions, func(q *Question) bool { return q.Reply == nil })
}

// Question finds a question by its id, or returns nil.
func (s *State) Question(id int) *Question {
	return find(s.Questions, func(q *Question) bool { return q.ID == id })
}

// LastQuestion is the latest question of a kind, or nil.
func (s *State) LastQuestion(kind QuestionKind) *Question {
	for _, q := range slices.Backward(s.Questions) {
		if q.Kind == kind {
			return q
		}
	}
	return nil
}

func (s *State) withdrawOpenQuestions() {
	s.Questions = slices.DeleteFunc(s.Questions, func(q *Question) bool { return q.Reply == nil })
}

// IntentSet records the goal's intent. A change withdraws the open questions
// and keeps every answer.
type IntentSet struct {
	Intent     string   `json:"intent"`
	Confidence string   `json:"confidence"`
	Keywords   []string `json:"keywords,omitzero"`
	Chosen     bool     `json:"chosen,omitzero"`
	Corrected  bool     `json:"corrected,omitzero"` // by the interviewer
}

func (e *IntentSet) apply(s *State, _ time.Time) error {
	s.Interview.Intent, s.Interview.Confidence = e.Intent, e.Confidence
	s.Interview.Keywords, s.Interview.Chosen = e.Keywords, e.Chosen
	s.withdrawOpenQuestions()
	return nil
}

// Asked puts a question. Its ID is the event's own number.
type Asked struct {
	Question
	Stated string `json:"stated,omitzero"` // the answer that the goal already gives
}

// ByGoal signs an answer that was taken from the goal.
const ByGoal = "the goal"

func (e *Asked) apply(s *State, _ time.Time) error {
	question := e.Question
	if e.Stated != "" {
		question.Reply = &Answered{Question: e.ID, Text: e.Stated, By: ByGoal}
	}
	s.Questions = append(s.Questions, &question)
	if d := s.Document(e.Document); d != nil {
		d.Ahead = nil // it was made without the answer
	}
	return nil
}

// Answered answers a question, or replaces its answer. An empty Text passes on it.
type Answered struct {
	Question int    `json:"question"`
	Text     string `json:"text"`
	By       string `json:"by,omitzero"`
	Assumed  bool   `json:"assumed,omitzero"` // the recommendation, taken in quick mode
}

func (e *Answered) apply(s *State, _ time.Time) error {
	q := s.Question(e.Question)
	if q == nil {
		return fmt.Errorf("no question %d", e.Question)
	}
	q.Reply = e
	return nil
}

// InterviewerAnswered ends one of the interviewer's calls, useful or not.
type InterviewerAnswered struct {
	Round    int       `json:"round"`
	Estimate *Estimate `json:"estimate,omitzero"`
}

func (e *InterviewerAnswered) apply(s *State, _ time.Time) error {
	s.Interview.Rounds = max(s.Interview.Rounds, e.Round)
	if e.Estimate != nil {
		s.Interview.Estimate = e.Estimate
	}
	return nil
}

// InterviewShortened says that a person wants no more questions.
type InterviewShortened struct {
	By string `json:"by,omitzero"`
}

func (*InterviewShortened) apply(s *State, _ time.Time) error {
	s.Interview.Enough = true
	s.withdrawOpenQuestions()
	return nil
}

// InterviewEnded lets research begin in full.
type InterviewEnded struct{}

func (*InterviewEnded) apply(s *State, _ time.Time) error {
	s.Interview.Over = true
	s.withdrawOpenQuestions()
	return nil
}

// RealityChecked records a run of the command that shows the bug.
type RealityChecked struct {
	After  bool        `json:"after,omitzero"`
	Result CheckResult `json:"result"`
}

func (e *RealityChecked) apply(s *State, _ time.Time) error {
	if e.After {
		s.After = &e.Result
	} else {
		s.Before = &e.Result
	}
	return nil
}

// find returns the first item that matches, or nil.
func find[T any](items []*T, matches func(*T) bool) *T {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i]
	}
	return nil
}

// Chosen is the index of the option that the question was answered with, or -1.
func (q *Question) Chosen() int {
	return slices.IndexFunc(q.Options, func(o Option) bool { return q.Reply != nil && o.Text == q.Reply.Text })
}

package state

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"flowgate/spec/doc"
)

// Verdict is a reviewer's answer.
type Verdict string

// The verdicts. No answer is a verdict of its own, so that it can never be read as a pass.
const (
	Pass   Verdict = "pass"
	Fail   Verdict = "fail"
	Silent Verdict = "silent"
)

// ReviewStatus is how far a review has come.
type ReviewStatus string

// A review's statuses. The last three are final.
const (
	ReviewRunning    ReviewStatus = "running"
	ReviewFixing     ReviewStatus = "fixing" // its fix tasks are under way
	ReviewPassed     ReviewStatus = "passed"
	ReviewOpen       ReviewStatus = "open" // findings remain
	ReviewUnanswered ReviewStatus = "unreviewed"
)

// Review looks at all that landed since the review before it.
type Review struct {
	ReviewStarted
	Status   ReviewStatus
	Rounds   []*Round
	Calls    []int
	PassedIn int // the later review that checked its open findings again, and passed
}

// Round is one pass of a review. It has no Verdict while it runs.
type Round struct {
	RoundEnded
	To      string // the commit that it looked at
	Started time.Time
}

// Finding is one thing that a review wants changed.
type Finding struct {
	Title   string   `json:"title"`
	Detail  string   `json:"detail,omitzero"`
	Files   []string `json:"files,omitzero"`
	Spec    bool     `json:"spec,omitzero"`    // a suggestion for the documents, not the code
	Task    string   `json:"task,omitzero"`    // the card that it is about
	Others  []string `json:"others,omitzero"`  // more cards that it is about
	Command string   `json:"command,omitzero"` // the quality command that shows it
	Fix     string   `json:"fix,omitzero"`     // the card that fixes it; empty if none was made
}

// Name is the same for a finding however often it is repeated. It is the External of the change request that accepts it.
func (f Finding) Name() string { return "finding/" + doc.Hash(f.Title)[:12] }

// ChangeFor returns what has become of the change request that accepted a finding. With none, its Status is empty.
func (s *State) ChangeFor(f Finding) ChangeFate {
	if request := s.Changes.External(f.Name()); request != nil {
		return s.ChangeFate(request)
	}
	return ChangeFate{}
}

// About returns the cards that a finding names.
func (s *State) About(f Finding) []*Card {
	var cards []*Card
	for _, key := range append([]string{f.Task}, f.Others...) {
		if c := s.Card(key); c != nil && !slices.Contains(cards, c) {
			cards = append(cards, c)
		}
	}
	return cards
}

// Over reports whether the review has a final status.
func (r *Review) Over() bool { return r.Status != ReviewRunning && r.Status != ReviewFixing }

// Last is the review's latest round.
func (r *Review) Last() *Round { return r.Rounds[len(r.Rounds)-1] }

// Review finds a review by its id, or returns nil.
func (s *State) Review(id int) *Review {
	if id < 1 || id > len(s.Reviews) {
		return nil
	}
	return s.Reviews[id-1]
}

// ReviewStarted opens a review, and its first round.
type ReviewStarted struct {
	ID      int      `json:"id"`
	Title   string   `json:"title"`
	Phase   int      `json:"phase,omitzero"`   // of the plan: where its fix tasks go
	Barrier bool     `json:"barrier,omitzero"` // stored by version 1; nothing waits for a review
	SignOff bool     `json:"sign_off,omitzero"`
	Cards   []string `json:"cards"`
	From    string   `json:"from"`
	To      string   `json:"to"`
	// Rechecks names the reviews that ended open, and whose findings have since been changed. If this one passes, so do they.
	Rechecks []int `json:"rechecks,omitzero"`
	// Acceptance is what a sign-off judges. An amendment may have changed it since the tasks gate.
	Acceptance []doc.Criterion `json:"acceptance,omitzero"`
}

func (e *ReviewStarted) apply(s *State, at time.Time) error {
	if e.ID != len(s.Reviews)+1 {
		return fmt.Errorf("review %d follows review %d", e.ID, len(s.Reviews))
	}
	s.Reviews = append(s.Reviews, &Review{ReviewStarted: *e, Status: ReviewRunning, Rounds: []*Round{{To: e.To, Started: at}}})
	s.Unreviewed = slices.DeleteFunc(s.Unreviewed, func(key string) bool { return slices.Contains(e.Cards, key) })
	return nil
}

// RoundStarted looks again: after a review's fixes, or because a person asked.
type RoundStarted struct {
	Review int    `json:"review"`
	To     string `json:"to"`
	By     string `json:"by,omitzero"`
}

func (e *RoundStarted) apply(s *State, at time.Time) error {
	r := s.Review(e.Review)
	if r == nil {
		return fmt.Errorf("no review %d", e.Review)
	}
	r.Status, r.Rounds = ReviewRunning, append(r.Rounds, &Round{To: e.To, Started: at})
	return nil
}

// RoundEnded is a round's verdict, with the fix tasks that it adds.
type RoundEnded struct {
	Review     int            `json:"review"`
	Verdict    Verdict        `json:"verdict"`
	Unanswered bool           `json:"unanswered,omitzero"` // the reviewer was silent, and any Verdict is a quality command's
	Status     ReviewStatus   `json:"status"`
	Findings   []Finding      `json:"findings,omitzero"`
	Verdicts   []doc.Judgment `json:"verdicts,omitzero"` // on "1.2/B1" of a card, or "AC-1.1" at the sign-off
	Quality    []CheckResult  `json:"quality,omitzero"`
	Fixes      []TaskAdded    `json:"fixes,omitzero"`
}

func (e *RoundEnded) apply(s *State, at time.Time) error {
	r := s.Review(e.Review)
	if r == nil {
		return fmt.Errorf("no review %d", e.Review)
	}
	r.Status, r.Last().RoundEnded = e.Status, *e
	for _, id := range r.Rechecks {
		if earlier := s.Review(id); e.Status == ReviewPassed && earlier != nil && earlier.Status == ReviewOpen {
			earlier.Status, earlier.PassedIn = ReviewPassed, r.ID
		}
	}
	for i := range e.Quality {
		s.notePassed(&e.Quality[i])
	}
	s.retainRound(r.Last())
	for _, verdict := range e.Verdicts {
		key, id, _ := strings.Cut(verdict.ID, "/")
		if card := s.Card(key); card != nil && slices.ContainsFunc(card.Criteria, func(c doc.Criterion) bool { return c.ID == id }) {
			verdict.ID = id
			card.Verdicts = append(slices.DeleteFunc(slices.Clone(card.Verdicts), func(j doc.Judgment) bool { return j.ID == id }), verdict)
		}
	}
	for _, fix := range e.Fixes {
		if err := fix.apply(s, at); err != nil {
			return err
		}
	}
	return nil
}

package decide

import (
	"fmt"
	"slices"

	"flowgate/spec/plan"
	"flowgate/state"
)

const (
	reviewEvery = 5
	signOff     = "sign-off"
	// ReviewRounds is the most rounds that a review of code or of a document gets.
	ReviewRounds = 3
)

// ReviewDue returns the review to start now, without its last commit, or nil.
func ReviewDue(s *state.State) *state.ReviewStarted {
	if len(s.Unreviewed) == 0 {
		return lateSignOff(s)
	}
	review := &state.ReviewStarted{ID: len(s.Reviews) + 1, From: s.Card(s.Unreviewed[0]).Parent}
	// A [RED] lands with its [GREEN], which may be in the next phase.
	earliest := s.Card(s.Unreviewed[0]).Phase
	for _, key := range s.Unreviewed {
		phase := s.Card(key).Phase
		earliest, review.Phase = min(earliest, phase), max(review.Phase, phase)
	}
	// The fixes of an earlier review are that review's to look at.
	next := slices.IndexFunc(s.Cards, func(c *state.Card) bool { return !c.Settled() && !fixesReview(c) })
	switch {
	case next < 0 && slices.ContainsFunc(s.Reviews, func(r *state.Review) bool { return !r.Over() }):
		return nil // the sign-off sees the project as it ends, with every fix in it
	case next < 0:
		review.Title, review.Barrier, review.SignOff = signOff, true, true
	case s.Cards[next].Phase > earliest:
		review.Title, review.Barrier = s.PhaseTitle(earliest), true
	case len(s.Unreviewed) >= reviewEvery && !slices.ContainsFunc(s.Reviews, running) && slices.ContainsFunc(s.Cards[next:], toBuild):
		review.Title = fmt.Sprintf("%d tasks, to %s", len(s.Unreviewed), s.Unreviewed[len(s.Unreviewed)-1])
	default:
		return nil
	}
	review.Cards = slices.Clone(s.Unreviewed)
	return review
}

// lateSignOff is due when a person has ticked or dropped the tasks that would
// have brought the sign-off about. It looks at the last review's cards again.
func lateSignOff(s *state.State) *state.ReviewStarted {
	if len(s.Reviews) == 0 {
		return nil
	}
	last := s.Reviews[len(s.Reviews)-1]
	if last.SignOff || !s.Finished() {
		return nil
	}
	return &state.ReviewStarted{ID: last.ID + 1, Title: signOff, Phase: last.Phase, Barrier: true, SignOff: true, Cards: last.Cards, From: last.From}
}

func running(r *state.Review) bool { return r.Status == state.ReviewRunning }

// toBuild is false of every card once the last builders have begun. The sign-off
// is then near, and one more review would only delay it.
func toBuild(c *state.Card) bool {
	return !c.Settled() && c.Status != state.Dispatched && c.Status != state.Built && c.Status != state.Evaluated
}

func fixesReview(c *state.Card) bool { return c.Origin != nil && c.Origin.Review != 0 }

// RoundDue reports whether a review's fixes are all settled, so that it can look again.
func RoundDue(s *state.State, r *state.Review) bool {
	return r.Status == state.ReviewFixing && !slices.ContainsFunc(r.Last().Findings, func(f state.Finding) bool {
		fix := s.Card(f.Fix)
		return fix != nil && !fix.Settled()
	})
}

// AfterRound is a review's status once a round has given a verdict.
func AfterRound(round int, verdict state.Verdict, findings []state.Finding) state.ReviewStatus {
	fixable := slices.ContainsFunc(findings, func(f state.Finding) bool { return !f.Spec })
	switch {
	case fixable && round < ReviewRounds:
		return state.ReviewFixing
	case fixable || verdict == state.Fail:
		return state.ReviewOpen
	case verdict == state.Silent:
		return state.ReviewUnanswered
	}
	return state.ReviewPassed
}

// ExpectedCalls is how many agent calls a plan takes if nothing fails.
func ExpectedCalls(tasks []plan.Task, evaluateAlways bool) int {
	calls, open := 0, map[int]int{}
	for _, task := range tasks {
		if task.Ticked || task.Kind == plan.Delivery {
			continue
		}
		open[task.Phase]++
		if !task.Checkpoint() {
			calls++
		}
		if task.Check.Judged || !task.Checkpoint() && (evaluateAlways || len(task.Files) == 0) {
			calls++
		}
	}
	for _, n := range open {
		calls += (n + reviewEvery - 1) / reviewEvery
	}
	return calls
}

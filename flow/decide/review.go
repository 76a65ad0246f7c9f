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
// Reviews run beside the building, one at a time, and hold nothing back.
func ReviewDue(s *state.State) *state.ReviewStarted {
	// The fixes of an earlier review are that review's to look at.
	workLeft := slices.ContainsFunc(s.Cards, func(c *state.Card) bool { return !c.Settled() && !fixesReview(c) && !onlyChecks(c) })
	if !workLeft && slices.ContainsFunc(s.Reviews, func(r *state.Review) bool { return !r.Over() }) {
		return nil // the sign-off sees the project as it ends, with every fix in it
	}
	if len(s.Unreviewed) == 0 {
		if workLeft {
			return nil
		}
		return lateSignOff(s)
	}
	review := &state.ReviewStarted{ID: len(s.Reviews) + 1, From: s.Card(s.Unreviewed[0]).Parent, Cards: slices.Clone(s.Unreviewed)}
	earliest := s.Card(s.Unreviewed[0]).Phase
	for _, key := range s.Unreviewed {
		phase := s.Card(key).Phase
		earliest, review.Phase = min(earliest, phase), max(review.Phase, phase)
	}
	switch {
	case !workLeft:
		review.Title, review.SignOff = signOff, true
		addRechecks(s, review)
	case slices.ContainsFunc(s.Reviews, running) || !slices.ContainsFunc(s.Cards, awaitsBuilder):
		return nil
	case earliest == review.Phase && PhaseEnded(s, earliest):
		review.Title = s.PhaseTitle(earliest)
	case len(s.Unreviewed) >= reviewEvery:
		review.Title = fmt.Sprintf("%d tasks, ending with %s", len(s.Unreviewed), s.Unreviewed[len(s.Unreviewed)-1])
	default:
		return nil
	}
	return review
}

// onlyChecks reports whether a card is an open checkpoint that has not failed. It changes no file, so
// the sign-off runs beside a plan's closing checkpoints. If one gets a fix, another sign-off follows.
func onlyChecks(c *state.Card) bool {
	return !changesFiles(c) && c.Failure == nil && c.Status != state.Blocked && !c.Settled()
}

// addRechecks has a sign-off look again at the work of each review that ended open, once
// all that it found is answered. That review then needs no call of its own.
func addRechecks(s *state.State, signOff *state.ReviewStarted) {
	for _, r := range slices.Backward(s.Reviews) {
		if r.Status != state.ReviewOpen || !findingsAnswered(s, r.Last().Findings) {
			continue
		}
		others := slices.DeleteFunc(signOff.Cards, func(key string) bool { return slices.Contains(r.Cards, key) })
		signOff.Cards, signOff.From, signOff.Rechecks = slices.Concat(r.Cards, others), r.From, append(signOff.Rechecks, r.ID)
	}
}

// findingsAnswered reports whether each finding in the code has a change that landed, or the
// planner's reason for making none. If a review found fault only with the documents, those findings count.
func findingsAnswered(s *state.State, findings []state.Finding) bool {
	if inCode := slices.DeleteFunc(slices.Clone(findings), func(f state.Finding) bool { return f.Spec }); len(inCode) > 0 {
		findings = inCode
	}
	return len(findings) > 0 && !slices.ContainsFunc(findings, func(f state.Finding) bool {
		status := s.ChangeFor(f).Status
		return status != state.ChangeLanded && status != state.ChangeDeclined
	})
}

// PhaseEnded reports whether every task of one of the plan's phases is settled.
func PhaseEnded(s *state.State, phase int) bool {
	return !slices.ContainsFunc(s.Cards, func(c *state.Card) bool { return c.Phase == phase && !c.Settled() && !fixesReview(c) })
}

// ProofDue reports whether the final proof should run: every task is settled, and the
// branch has changed since the last one began. It runs beside the sign-off.
func ProofDue(s *state.State) bool {
	reviewing := func(r *state.Review) bool { return !r.Over() }
	// A stored run may have landed all its tasks before there were final proofs.
	required := s.Proving() || s.FinalProof == nil && slices.ContainsFunc(s.Reviews, reviewing)
	return required && !s.WorkLeft() && !slices.ContainsFunc(s.Reviews, func(r *state.Review) bool { return reviewing(r) && !r.SignOff })
}

// lateSignOff is due when the last tasks changed no file, so that nothing is unreviewed, and
// either there has been no sign-off or those tasks were for findings that are still open.
// It looks at the last review's cards again, and at the project as a whole.
func lateSignOff(s *state.State) *state.ReviewStarted {
	unfinished := func(c *state.Card) bool { return c.Status != state.Done && c.Kind != plan.Delivery && !onlyChecks(c) }
	if len(s.Reviews) == 0 || slices.ContainsFunc(s.Cards, unfinished) {
		return nil
	}
	last := s.Reviews[len(s.Reviews)-1]
	review := &state.ReviewStarted{ID: last.ID + 1, Title: signOff, Phase: last.Phase, SignOff: true, Cards: slices.Clone(last.Cards), From: last.From}
	addRechecks(s, review)
	changedSince := slices.ContainsFunc(s.Cards, func(c *state.Card) bool {
		return c.Origin != nil && c.Origin.Change && c.Landed.After(last.Rounds[0].Started)
	})
	if last.SignOff && (len(review.Rechecks) == 0 || !changedSince) {
		return nil
	}
	return review
}

func running(r *state.Review) bool { return r.Status == state.ReviewRunning }

// awaitsBuilder reports whether a card's building has yet to begin. Once no card's has, the
// sign-off is near, and one more review would only delay it.
func awaitsBuilder(c *state.Card) bool {
	return !c.Settled() && !c.Checkpoint() && c.Status != state.Dispatched && c.Status != state.Built && c.Status != state.Evaluated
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
		if task.Ticked || task.Kind == plan.Delivery || task.Kind == plan.Human {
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

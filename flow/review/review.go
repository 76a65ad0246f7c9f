package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"flowgate/flow/agent"
	"flowgate/flow/agent/calls"
	"flowgate/flow/agent/prompt"
	"flowgate/flow/check"
	"flowgate/flow/land"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/flow/specfiles"
	"flowgate/spec/doc"
	"flowgate/spec/plan"
	"flowgate/state"
)

// review runs the open round of a review.
func (rv *Reviews) review(ctx context.Context, id int) error {
	var in prompt.Reviewer
	var whole land.Span
	var keys []string
	rv.Ledger.View(func(s *state.State) {
		review := s.Review(id)
		in, whole, keys = rv.reviewerInput(s, review), land.Span{From: review.From, To: review.Last().To}, cardsToShow(s, review)
	})
	spans, err := rv.Branch.Spans(ctx, whole, keys)
	if err != nil {
		return err
	}
	for _, span := range spans {
		in.Ranges = append(in.Ranges, span.String())
	}
	if in.Files, in.Diff, in.DiffCut, err = rv.Branch.Changes(ctx, spans, state.PatchLimit); err != nil {
		return err
	}
	round := &state.RoundEnded{Review: id}
	// Beside the sign-off, the final proof runs the quality commands.
	if !in.SignOff {
		if round.Quality, in.Quality, err = rv.quality(ctx, whole.To); err != nil {
			return err
		}
	}
	if err := rv.askReviewer(ctx, whole.To, in, round); err != nil {
		return err
	}
	// What a person did to the branch meanwhile is picked up first, so that the run doesn't end on an outdated verdict.
	return rv.Branch.WithLock(ctx, func(string) error {
		return rv.Ledger.Update(func(tx *ledger.Tx) error {
			rv.addFindingsAndFixes(tx.State, round, in.Quality)
			tx.Record(round)
			return nil
		})
	})
}

// quality runs the build and the quality commands on a commit.
func (rv *Reviews) quality(ctx context.Context, commit string) (results []state.CheckResult, forReviewer []prompt.Quality, err error) {
	commands := ledger.Read(rv.Ledger, func(s *state.State) []string { return s.Commands.BuildAndQuality() })
	if len(commands) == 0 {
		return nil, nil, nil
	}
	err = rv.Checks.With(ctx, lane.ForProof, func(w *check.Workspace) (err error) {
		if err = w.LoadAnyway(ctx, lane.Tree{Base: commit}); err == nil {
			results, err = w.CheckAll(ctx, commands)
		}
		for _, now := range results {
			// A fault of the environment makes no fix task. The final proof names it, with the remedy.
			counts := ledger.Read(rv.Ledger, func(s *state.State) bool { return s.Counts(now.Command) }) && (now.Green() || w.Fault(&now, "") == nil)
			forReviewer = append(forReviewer, prompt.Quality{Command: now.Command, Pass: now.Green(), WasPassed: counts, Output: now.Output})
		}
		return err
	})
	return results, forReviewer, err
}

// fixesOnly reports whether a review's open round follows its own fixes. It then sees
// just those, and judges only what has not passed. After a round with no verdict, or when a person asks, it sees everything.
func fixesOnly(review *state.Review) bool {
	n := len(review.Rounds)
	return n > 1 && review.Rounds[n-2].Status == state.ReviewFixing && review.Rounds[n-2].Verdict != state.Silent && !review.Rounds[n-2].Unanswered
}

// allRounds returns the rounds of the reviews that a review checks again, and then its own.
func allRounds(s *state.State, review *state.Review) (rounds []*state.Round) {
	for _, id := range slices.Backward(review.Rechecks) {
		rounds = append(rounds, s.Review(id).Rounds...)
	}
	return append(rounds, review.Rounds...)
}

// cardsToShow lists the cards whose commits a review's open round is to see.
func cardsToShow(s *state.State, review *state.Review) []string {
	keys, rounds := slices.Clone(review.Cards), allRounds(s, review)
	if fixesOnly(review) {
		keys, rounds = nil, rounds[len(rounds)-2:]
	}
	for _, round := range rounds {
		for _, finding := range round.Findings {
			keys = union(append(keys, finding.Fix), s.ChangeFor(finding).Tasks)
		}
	}
	return slices.DeleteFunc(keys, func(key string) bool {
		c := s.Card(key)
		return c == nil || c.Status != state.Done || c.Commit == ""
	})
}

// dropPassed leaves out the criteria that an earlier round has passed, and the cards that have no other.
func dropPassed(in *prompt.Reviewer, review *state.Review) {
	passed := map[string]bool{}
	for _, round := range review.Rounds {
		for _, verdict := range round.Verdicts {
			passed[doc.CriterionKey(verdict.ID)] = verdict.Pass
		}
	}
	for i, landed := range in.Cards {
		in.Cards[i].Criteria = slices.DeleteFunc(slices.Clone(landed.Criteria), func(c doc.Criterion) bool { return passed[landed.ID+"/"+c.ID] })
	}
	in.Cards = slices.DeleteFunc(in.Cards, func(landed prompt.Landed) bool { return len(landed.Criteria) == 0 })
	in.Acceptance = slices.DeleteFunc(in.Acceptance, func(c doc.Criterion) bool { return passed[doc.CriterionKey(c.ID)] })
}

func (rv *Reviews) reviewerInput(s *state.State, review *state.Review) prompt.Reviewer {
	in := prompt.Reviewer{Spec: rv.Files.About(s), Round: len(review.Rounds), SignOff: review.SignOff}
	for _, key := range review.Cards {
		if c := s.Card(key); c != nil && c.Status == state.Done {
			in.Cards = append(in.Cards, landed(c))
		}
	}
	for _, round := range allRounds(s, review) {
		for _, finding := range round.Findings {
			fate := "left as it is"
			if fix := s.Card(finding.Fix); fix != nil {
				fate = fmt.Sprintf("fix task %s is %s", fix.Key, fix.Status)
			} else if change := s.ChangeFor(finding); change.Status == state.ChangeLanded {
				fate = "a person accepted it, and task " + strings.Join(change.Tasks, ", ") + " has landed for it"
			} else if change.Status == state.ChangeDeclined {
				fate = "a person accepted it, but the planner made no task, and said: " + change.Reply
			} else if finding.Spec {
				fate = "noted for the spec's authors"
			}
			in.Earlier = append(in.Earlier, prompt.Finding{Title: finding.Title, Detail: finding.Detail, Fate: fate})
		}
	}
	if review.SignOff {
		in.Acceptance = doc.Criteria(rv.Files.Text(s, state.PhaseRequirements))
	}
	if in.FixesOnly = fixesOnly(review); in.FixesOnly {
		dropPassed(&in, review)
	}
	return in
}

// landed gives a card to its reviewer. A test that had to fail or a bug that had to
// show no longer does once later work is in, so such criteria are not judged again.
func landed(c *state.Card) prompt.Landed {
	l := prompt.Landed{ID: c.Key, Title: c.Title, Criteria: slices.Clone(c.Criteria), Notes: specfiles.Notes(c)}
	switch evaluated := c.Proof == state.ProofEvaluated; {
	case c.Kind == plan.Red:
		l.Proof, l.Criteria = "an evaluator saw its test fail before the code was written; the test should pass now", nil
	case evaluated && c.Checkpoint():
		l.Proof, l.Criteria = "an evaluator passed it, on the project as it was then", nil
	case evaluated:
		l.Proof = "an evaluator passed it"
		l.Criteria = slices.DeleteFunc(l.Criteria, doc.Criterion.Health)
	case c.Checkpoint() || len(c.Subs) > 0:
		l.Proof = "its check passes; nobody has passed the criteria below"
	default:
		l.Proof = "its check went from red to green; nobody has passed the criteria below"
	}
	return l
}

// askReviewer asks once more if it gets no verdict.
func (rv *Reviews) askReviewer(ctx context.Context, commit string, in prompt.Reviewer, round *state.RoundEnded) error {
	text, err := rv.Prompts.Reviewer(in)
	if err != nil {
		return err
	}
	return rv.inLane(ctx, commit, func(at lane.Lane) error {
		parsed, err := rv.Calls.Review(ctx, calls.Request{Lane: at, Role: agent.Reviewer, Review: round.Review, Prompt: text, Closing: in.SignOff && in.Round == 1})
		round.Verdict, round.Verdicts, round.Unanswered = parsed.Verdict, rv.Lanes.RedactedJudgments(parsed.Criteria), parsed.Verdict == state.Silent
		for _, f := range parsed.Findings {
			round.Findings = append(round.Findings, rv.finding(f))
		}
		return err
	})
}

// inLane lends a lane in which a reviewer can run the project as it is at a commit.
func (rv *Reviews) inLane(ctx context.Context, commit string, use func(lane.Lane) error) error {
	return rv.Checks.With(ctx, lane.ForAgents, func(w *check.Workspace) error {
		if err := w.LoadAnyway(ctx, lane.Tree{Base: commit}); err != nil {
			return err
		}
		return use(w.Use())
	})
}

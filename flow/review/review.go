package review

import (
	"context"
	"fmt"
	"slices"

	"flowgate/flow/agent"
	"flowgate/flow/agent/calls"
	"flowgate/flow/agent/prompt"
	"flowgate/flow/check"
	"flowgate/flow/land"
	"flowgate/flow/ledger"
	"flowgate/flow/specfiles"
	"flowgate/spec/card/excerpt"
	"flowgate/spec/doc"
	"flowgate/spec/plan"
	"flowgate/state"
)

// review runs the open round of a review: the third layer.
func (l *Reviews) review(ctx context.Context, id int) error {
	var in prompt.Reviewer
	var baseline []state.CheckResult
	var whole land.Span
	var keys []string
	l.Ledger.Look(func(s *state.State) {
		review := s.Review(id)
		in, baseline = l.reviewerInput(s, review), s.Baseline
		whole, keys = land.Span{From: review.From, To: review.Last().To}, committed(s, review)
	})
	spans, err := l.Branch.Spans(ctx, whole, keys)
	if err != nil {
		return err
	}
	for _, span := range spans {
		in.Ranges = append(in.Ranges, span.String())
	}
	if in.Files, in.Diff, in.DiffCut, err = l.Branch.Changes(ctx, spans, state.PatchLimit); err != nil {
		return err
	}
	round := &state.RoundEnded{Review: id}
	err = l.Checks.With(ctx, whole.To, func(b *check.Workspace) error {
		for _, was := range baseline {
			now, err := b.Check(ctx, was.Command)
			if err != nil {
				return err
			}
			round.Quality = append(round.Quality, *now)
			in.Quality = append(in.Quality, prompt.Quality{Command: now.Command, Pass: now.Green(), WasPassed: was.Green(), Output: now.Output})
		}
		if in.SignOff {
			if err := l.confirmFix(ctx, b, round); err != nil {
				return err
			}
		}
		return l.askReviewer(ctx, b, in, round)
	})
	if err != nil {
		return err
	}
	return l.Ledger.Update(func(tx *ledger.Tx) error {
		l.conclude(tx.State, round, in.Quality)
		tx.Record(round)
		return nil
	})
}

// confirmFix reruns a bug's reproduction, unless the plan's closing task has
// seen it pass: no plan can leave that out.
func (l *Reviews) confirmFix(ctx context.Context, b *check.Workspace, round *state.RoundEnded) error {
	command := ledger.Read(b.Ledger, func(s *state.State) string {
		if s.Before == nil || s.Before.Green() || s.After != nil && s.After.Green() {
			return ""
		}
		return s.Before.Command
	})
	if command == "" {
		return nil
	}
	after, err := b.Check(ctx, command)
	if err != nil {
		return err
	}
	if !after.Green() {
		round.Findings = append(round.Findings, state.Finding{
			Title: excerpt.Headline("`" + command + "` still shows the bug"), Detail: "Every task has landed, and it still fails. Find the cause and mend it.", Command: command,
		})
	}
	return b.Ledger.Record(&state.RealityChecked{After: true, Result: *after})
}

// committed lists a review's cards, and its own fixes, that have a commit on the branch.
func committed(s *state.State, review *state.Review) []string {
	keys := slices.Clone(review.Cards)
	for _, round := range review.Rounds {
		for _, finding := range round.Findings {
			keys = append(keys, finding.Fix)
		}
	}
	return slices.DeleteFunc(keys, func(key string) bool {
		c := s.Card(key)
		return c == nil || c.Status != state.Done || c.Commit == ""
	})
}

func (l *Reviews) reviewerInput(s *state.State, review *state.Review) prompt.Reviewer {
	in := prompt.Reviewer{Spec: l.Files.About(s), Round: len(review.Rounds), SignOff: review.SignOff}
	for _, key := range review.Cards {
		if c := s.Card(key); c != nil && c.Status == state.Done {
			in.Cards = append(in.Cards, landed(c))
		}
	}
	for _, round := range review.Rounds {
		for _, finding := range round.Findings {
			fate := "left as it is"
			if fix := s.Card(finding.Fix); fix != nil {
				fate = fmt.Sprintf("fix task %s is %s", fix.Key, fix.Status)
			} else if finding.Spec {
				fate = "noted for the spec's authors"
			}
			in.Earlier = append(in.Earlier, prompt.Finding{Title: finding.Title, Detail: finding.Detail, Fate: fate})
		}
	}
	if review.SignOff {
		in.Acceptance = doc.Criteria(l.Files.Text(s, state.PhaseRequirements))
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
		l.Proof = "its check passes; nobody has judged its criteria"
	default:
		l.Proof = "its check went from red to green; nobody has judged its criteria"
	}
	return l
}

// askReviewer asks once more if it gets no verdict.
func (l *Reviews) askReviewer(ctx context.Context, b *check.Workspace, in prompt.Reviewer, round *state.RoundEnded) error {
	text, err := l.Prompts.Reviewer(in)
	if err != nil {
		return err
	}
	if err := b.Show(ctx, b.Base, ""); err != nil {
		return err
	}
	b.Touched = true
	request := calls.Request{Lane: b.Lane, Role: agent.Reviewer, Review: round.Review, Prompt: text, Closing: in.SignOff && in.Round == 1}
	said, err := l.Calls.Review(ctx, request)
	round.Verdict, round.Verdicts = said.Verdict, b.Lanes.RedactedJudgments(said.Criteria)
	for _, f := range said.Findings {
		round.Findings = append(round.Findings, l.finding(f))
	}
	return err
}

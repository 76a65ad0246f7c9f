package review

import (
	"cmp"
	"slices"

	"flowgate/flow/agent/prompt"
	"flowgate/flow/decide"
	"flowgate/spec/card/excerpt"
	"flowgate/spec/plan"
	"flowgate/state"
)

// mostFindings bounds the fix tasks of one round. The next round sees the rest again.
const mostFindings = 8

// finding may become a task in the plan, so it is kept free of secrets.
func (l *Reviews) finding(f state.Finding) state.Finding {
	return state.Finding{Title: excerpt.Headline(l.Lanes.Redact(f.Title)), Detail: l.Lanes.Redact(f.Detail), Files: f.Files, Spec: f.Spec, Task: f.Task}
}

// conclude adds what the coordinator saw for itself, and makes fix tasks of the
// findings in the code.
func (l *Reviews) conclude(s *state.State, round *state.RoundEnded, quality []prompt.Quality) {
	review := s.Review(round.Review)
	for _, q := range quality {
		if q.WasPassed && !q.Pass {
			broken := state.Finding{Title: excerpt.Headline("`" + q.Command + "` no longer passes"), Detail: "It passed earlier in this run. Make it pass again.", Command: q.Command}
			round.Findings = slices.Insert(round.Findings, 0, broken)
		}
	}
	if slices.ContainsFunc(round.Findings, func(f state.Finding) bool { return f.Command != "" }) {
		round.Verdict = state.Fail
	}
	if round.Status = decide.AfterRound(len(review.Rounds), round.Verdict, round.Findings); round.Status != state.ReviewFixing {
		return
	}
	var ids []string
	for i, finding := range round.Findings {
		if finding.Spec || len(ids) == mostFindings {
			continue
		}
		fix := l.reviewFix(s, review, finding, ids)
		fix.Origin.After = lastAdded(s, round.Fixes, fix.Origin.After)
		round.Findings[i].Fix, round.Fixes, ids = fix.Task.Key, append(round.Fixes, fix), append(ids, fix.Task.Key)
	}
}

// reviewFix goes after the task that a finding is about, and keeps that task's check green.
func (l *Reviews) reviewFix(s *state.State, review *state.Review, finding state.Finding, reserved []string) state.TaskAdded {
	about := s.Card(finding.Task)
	task := plan.Task{Kind: plan.Fix, Title: finding.Title, Do: cmp.Or(finding.Detail, finding.Title), Files: finding.Files, Depends: []string{}}
	// A task that was ticked already has no proof, and the tasks gate did not list its check.
	if about != nil && about.Status == state.Done && about.Proof != "" && about.Kind != plan.Red && !about.Serves {
		task.Check = about.Check
	}
	if finding.Command != "" {
		task.Check = plan.Check{Text: excerpt.Span(finding.Command), Command: finding.Command}
	}
	if about == nil || about.Phase != review.Phase {
		about = cmp.Or(s.Card(review.Cards[len(review.Cards)-1]), s.Cards[0])
	}
	task.ID, task.FixOf = l.Files.NextID(s, about.Key, reserved...), about.Key
	task.DoneWhen, task.Subject = "This finding no longer holds: "+finding.Title, "fix: "+finding.Title
	return state.TaskAdded{Task: plan.Added(task, about.Phase), Origin: state.Origin{After: about.Key, Review: review.ID}}
}

// lastAdded follows the fixes that reviews have put after a task, so that the
// next goes behind them, and the plan lists them in the order that they were found.
func lastAdded(s *state.State, pending []state.TaskAdded, key string) string {
	for _, c := range s.Cards {
		if c.Origin != nil && c.Origin.Review != 0 && c.Origin.After == key {
			key = c.Key
		}
	}
	for _, fix := range pending {
		if fix.Origin.After == key {
			key = fix.Task.Key
		}
	}
	return key
}

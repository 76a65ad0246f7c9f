package review

import (
	"cmp"
	"slices"
	"strings"

	"flowgate/flow/agent/prompt"
	"flowgate/flow/decide"
	"flowgate/spec/card/excerpt"
	"flowgate/spec/plan"
	"flowgate/state"
)

// maxFindings bounds the fix tasks of one round. The next round sees the rest again.
const maxFindings = 8

// finding may become a task in the plan, so it is kept free of secrets.
func (rv *Reviews) finding(f state.Finding) state.Finding {
	files := slices.DeleteFunc(slices.Clone(f.Files), func(file string) bool { return rv.Lanes.Redact(file) != file })
	return state.Finding{Title: excerpt.Headline(rv.Lanes.Redact(f.Title)), Detail: rv.Lanes.Redact(f.Detail), Files: files, Spec: f.Spec, Task: f.Task, Others: f.Others}
}

// addFindingsAndFixes adds what the coordinator saw for itself, and makes fix tasks of the
// findings in the code.
func (rv *Reviews) addFindingsAndFixes(s *state.State, round *state.RoundEnded, quality []prompt.Quality) {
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
		if finding.Spec || len(ids) == maxFindings {
			continue
		}
		fix := rv.reviewFix(s, review, finding, ids)
		fix.Origin.After = lastAdded(s, round.Fixes, fix.Origin.After)
		round.Findings[i].Fix, round.Fixes, ids = fix.Task.Key, append(round.Fixes, fix), append(ids, fix.Task.Key)
	}
}

// reviewFix goes after the first task that a finding is about. It keeps the checks
// of all those tasks green, and its builder is shown the passages that they cite.
func (rv *Reviews) reviewFix(s *state.State, review *state.Review, finding state.Finding, reserved []string) state.TaskAdded {
	about, all := s.Card(finding.Task), s.About(finding)
	task := plan.Task{Kind: plan.Fix, Title: finding.Title, Do: cmp.Or(finding.Detail, finding.Title), Files: finding.Files, Depends: []string{}, Check: checkOf(all)}
	for _, c := range all {
		task.Cites, task.Design = union(task.Cites, c.Cites), union(task.Design, c.Design)
	}
	if finding.Command != "" {
		task.Check = plan.Check{Text: excerpt.Span(finding.Command), Command: finding.Command}
	}
	if about == nil || about.Phase != review.Phase {
		about = cmp.Or(s.Card(review.Cards[len(review.Cards)-1]), s.Cards[0])
	}
	task.ID, task.FixOf = rv.Files.NextID(s, about.Key, reserved...), about.Key
	task.DoneWhen = "This finding no longer holds: " + finding.Title
	task = plan.Added(task, about.Phase)
	// This serves only if the builder names no subject, so it is kept out of the task's block.
	task.Subject = `fix: resolve "` + excerpt.Shorten(finding.Title, 56) + `"`
	return state.TaskAdded{Task: task, Origin: state.Origin{After: about.Key, Review: review.ID}}
}

// checkOf returns one check that passes only if those of all the cards do.
func checkOf(cards []*state.Card) plan.Check {
	var first plan.Check
	var commands []string
	for _, c := range cards {
		// A task that was ticked already has no proof, and the tasks gate did not list its check.
		if c.Status != state.Done || c.Proof == "" || c.Kind == plan.Red || c.Serves {
			continue
		}
		if first.Text == "" || first.Judged && !c.Check.Judged {
			first = c.Check
		}
		if !c.Check.Judged {
			commands = union(commands, []string{c.Check.Command})
		}
	}
	if len(commands) < 2 {
		return first
	}
	// Each runs in a subshell, so that its cd or exit doesn't affect the next.
	for i, command := range commands {
		if strings.ContainsAny(command, "#\n") {
			command += "\n" // ends a comment or a here-document
		}
		commands[i] = "( " + command + " )"
	}
	command := strings.Join(commands, " && ")
	return plan.Check{Text: excerpt.Span(command), Command: command}
}

func union(list, more []string) []string {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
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

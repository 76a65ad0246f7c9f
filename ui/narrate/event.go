// Package narrate describes a spec's events in plain lines, for the headless printer
// and for a viewer who was away. What agents, commands and people wrote is
// cleaned and never begins a line, so it cannot pass for flowgate's own words.
package narrate

import (
	"fmt"
	"strings"

	"flowgate/flow/demo"
	"flowgate/flow/report"
	"flowgate/state"
	"flowgate/ui/text"
)

// Event returns the line for e, which has just been applied to s, or "" if it
// needs none. A question, a briefing or a list of findings takes several lines.
func Event(s *state.State, e state.Event) string {
	for _, describe := range []func(*state.State, state.Body) lines{describeRun, describeInterview, describeGate, describeCard, describeRecovery, describeReview, describeChange, describePull} {
		if out := describe(s, e.Body); out != nil {
			return strings.Join(out, "\n")
		}
	}
	return ""
}

func describeRun(s *state.State, body state.Body) lines {
	switch e := body.(type) {
	case *state.SpecStarted:
		return started(e.Spec)
	case *state.PlanAccepted:
		p := s.Progress()
		return say("Running the plan: %s, %d to do", text.Plural(p.Total, "task"), p.Total-p.Done-p.Skipped)
	case *state.BaselineTaken:
		return baseline(e.Results)
	case *state.Paused:
		var out lines
		out.block(text.Line("Paused"+by(e.By))+": ", e.Message)
		return out
	case *state.Resumed:
		return say("Resumed%s", by(e.By))
	case *state.BudgetSet:
		if e.By != "" {
			return say("Budget set to %s%s", Budget(e.Budget), by(e.By))
		}
	case *state.RateLimited:
		return say("Rate limited: resuming at %s, with no attempt used: %s", e.Until.Local().Format("15:04:05"), e.Why)
	case *state.Noticed:
		return say("Note: %s", e.Text)
	case *state.Pushed:
		if e.Error != "" {
			return say("The push failed, and the run continues: %s", e.Error)
		}
		return say("Pushed %s up to %s", s.Spec.Branch, report.Short(e.Commit))
	case *state.BranchMoved:
		if e.Changed && s.Pull.Merge == nil {
			return say("%s has commits from outside the run, which continues from %s", s.Spec.Branch, report.Short(e.Tip))
		}
	case *state.BranchRewritten:
		return say("The history of %s was rewritten, and the run continues from %s", s.Spec.Branch, report.Short(e.Tip))
	case *state.ExperienceCaptured:
		var out lines
		for _, entry := range e.Entries {
			out.add("Learned %s: %s", entry.ID, entry.Title)
		}
		return out
	}
	return nil
}

func started(spec state.Spec) lines {
	out := say("Started %s on branch %s", spec.Name, spec.Branch)
	if disclaimer := demo.GuideFor(spec).Disclaimer; disclaimer != "" {
		out.add("%s", disclaimer)
	}
	if len(spec.Unseen) > 0 {
		out.add("Agents won't see your uncommitted changes in %s", some(spec.Unseen))
	}
	return out
}

func baseline(results []state.CheckResult) (out lines) {
	for _, r := range results {
		if !r.Green() {
			out.add("Red before any work, so it counts only once it has been green: %s (%s)", r.Command, r.Ending())
		}
	}
	return out
}

func describeInterview(s *state.State, body state.Body) lines {
	switch e := body.(type) {
	case *state.IntentSet:
		return intent(e)
	case *state.Asked:
		if e.Stated != "" {
			return say("Taken from the goal (%s): %s", e.Topic, e.Stated)
		}
		// Questions come in batches, and are answered one at a time.
		if q := s.OpenQuestion(); q != nil && q.ID == e.ID && !s.Spec.Quick {
			return question(q)
		}
	case *state.Answered:
		return answered(s, e)
	case *state.RealityChecked:
		when := "before"
		if e.After {
			when = "after"
		}
		return say("Reproduction %s the fix: %s (%s)", when, e.Result.Command, e.Result.Ending())
	case *state.SkillsMatched:
		var out lines
		for _, skill := range e.Skills {
			out.add("Using the skill %s", skill.Name)
		}
		return out
	case *state.TopicResearched:
		if e.Text == "" {
			return say("Research on %s failed, and is named as missing", e.Topic)
		}
		return say("Researched %s", e.Topic)
	}
	return nil
}

func intent(e *state.IntentSet) lines {
	name := strings.ToLower(strings.ReplaceAll(e.Intent, "_", "-")) // as --intent spells it
	switch {
	case e.Chosen:
		return say("Intent: %s, as chosen", name)
	case e.Corrected:
		return say("Intent: %s, as the interviewer reads the goal", name)
	case len(e.Keywords) == 0:
		return say("Intent: %s, %s confidence", name, e.Confidence)
	}
	return say("Intent: %s, %s confidence (%s)", name, e.Confidence, strings.Join(e.Keywords, ", "))
}

func question(q *state.Question) lines {
	out := lines{}
	out.block("Question: ", q.Text)
	for i, option := range q.Options {
		line := fmt.Sprintf("  %d. %s", i+1, option.Text)
		if i == q.Recommended {
			line += " (recommended)"
		}
		if option.Why != "" {
			line += ": " + option.Why
		}
		out = append(out, "  "+text.Line(line))
	}
	return out
}

func answered(s *state.State, e *state.Answered) lines {
	topic := s.Question(e.Question).Topic
	var out lines
	switch {
	case e.Assumed && e.Text == "":
	case e.Assumed:
		out.add("Assumed (%s): %s", topic, e.Text)
	case e.Text == "":
		out.add("Skipped%s (%s)", by(e.By), topic)
	default:
		out.add("Answered%s (%s): %s", by(e.By), topic, e.Text)
	}
	if next := s.OpenQuestion(); next != nil && !s.Spec.Quick {
		out = append(out, question(next)...)
	}
	return out
}

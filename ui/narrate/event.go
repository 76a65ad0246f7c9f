// Package narrate tells a spec's story in plain lines, for the headless printer
// and for a viewer who was away. What agents, commands and people wrote is
// cleaned and never begins a line, so it cannot pass for flowgate's own words.
package narrate

import (
	"fmt"
	"strings"

	"flowgate/flow/report"
	"flowgate/state"
	"flowgate/ui/text"
)

// Event returns the line for e, which has just been applied to s, or "" if it
// needs none. A question, a briefing or a list of findings takes several lines.
func Event(s *state.State, e state.Event) string {
	for _, tell := range []func(*state.State, state.Body) lines{ofRun, ofInterview, ofGate, ofCard, ofRecovery, ofReview, ofChange, ofPull} {
		if told := tell(s, e.Body); told != nil {
			return strings.Join(told, "\n")
		}
	}
	return ""
}

func ofRun(s *state.State, body state.Body) lines {
	switch e := body.(type) {
	case *state.SpecStarted:
		return started(e.Spec)
	case *state.PlanAccepted:
		p := s.Progress()
		return say("Running the plan: %s, %d to do", text.Plural(p.Total, "task"), p.Total-p.Done-p.Skipped)
	case *state.BaselineTaken:
		return baseline(e.Results)
	case *state.Paused:
		return say("Paused%s: %s", by(e.By), e.Message)
	case *state.Resumed:
		return say("Resumed%s", by(e.By))
	case *state.BudgetSet:
		if e.By != "" {
			return say("Budget set to %s%s", Budget(e.Budget), by(e.By))
		}
	case *state.RateLimited:
		return say("Waiting until %s, with no attempt used: %s", e.Until.Local().Format("15:04:05"), e.Why)
	case *state.Noticed:
		return say("Note: %s", e.Text)
	case *state.Pushed:
		if e.Error != "" {
			return say("The push failed, and the run goes on: %s", e.Error)
		}
		return say("Pushed %s up to %s", s.Spec.Branch, report.Short(e.Commit))
	case *state.BranchMoved:
		if e.Changed && s.Pull.Merge == nil {
			return say("%s has commits from outside the run, which goes on from %s", s.Spec.Branch, report.Short(e.Tip))
		}
	case *state.BranchRewritten:
		return say("The history of %s was rewritten, and the run goes on from %s", s.Spec.Branch, report.Short(e.Tip))
	case *state.ExperienceCaptured:
		var told lines
		for _, entry := range e.Entries {
			told.add("Learnt %s: %s", entry.ID, entry.Title)
		}
		return told
	}
	return nil
}

func started(spec state.Spec) lines {
	told := say("Started %s on branch %s", spec.Name, spec.Branch)
	if spec.Demo {
		told.add("This is a demo: the agent is a replay. Git and the checks are real.")
	}
	if len(spec.Unseen) > 0 {
		told.add("Agents won't see your uncommitted changes in %s", some(spec.Unseen))
	}
	return told
}

func baseline(results []state.CheckResult) (told lines) {
	for _, r := range results {
		if !r.Green() {
			told.add("Red before any work, so it counts only once it has been green: %s (%s)", r.Command, r.Ending())
		}
	}
	return told
}

func ofInterview(s *state.State, body state.Body) lines {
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
		var told lines
		for _, skill := range e.Skills {
			told.add("Using the skill %s", skill.Name)
		}
		return told
	case *state.TopicResearched:
		if e.Text == "" {
			return say("Research on %s failed, and is named as missing", e.Topic)
		}
		return say("Researched %s", e.Topic)
	}
	return nil
}

func intent(e *state.IntentSet) lines {
	switch {
	case e.Chosen:
		return say("Intent: %s, as chosen", e.Intent)
	case e.Corrected:
		return say("Intent: %s, as the interviewer reads the goal", e.Intent)
	case len(e.Keywords) == 0:
		return say("Intent: %s, %s confidence", e.Intent, e.Confidence)
	}
	return say("Intent: %s, %s confidence (%s)", e.Intent, e.Confidence, strings.Join(e.Keywords, ", "))
}

func question(q *state.Question) lines {
	told := lines{}
	told.block("Question: ", q.Text)
	for i, option := range q.Options {
		line := fmt.Sprintf("  %d. %s", i+1, option.Text)
		if i == q.Recommended {
			line += " (recommended)"
		}
		if option.Why != "" {
			line += ": " + option.Why
		}
		told = append(told, "  "+text.Line(line))
	}
	return told
}

func answered(s *state.State, e *state.Answered) lines {
	topic := s.Question(e.Question).Topic
	var told lines
	switch {
	case e.Assumed && e.Text == "":
	case e.Assumed:
		told.add("Assumed (%s): %s", topic, e.Text)
	case e.Text == "":
		told.add("Passed over%s (%s)", by(e.By), topic)
	default:
		told.add("Answered%s (%s): %s", by(e.By), topic, e.Text)
	}
	if next := s.OpenQuestion(); next != nil && !s.Spec.Quick {
		told = append(told, question(next)...)
	}
	return told
}

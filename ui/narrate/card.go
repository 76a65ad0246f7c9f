package narrate

import (
	"fmt"
	"slices"
	"strings"

	"flowgate/flow/report"
	"flowgate/state"
	"flowgate/ui/text"
)

func describeCard(s *state.State, body state.Body) lines {
	switch e := body.(type) {
	case *state.TaskAdded:
		return say("Task %s added: %s", e.Task.Key, e.Task.Title)
	case *state.CardAccepted:
		if len(e.Experience) > 0 && len(s.Card(e.Card).Subs) == 0 {
			return say("Task %s is given experience: %s", e.Card, some(e.Experience))
		}
	case *state.CardDispatched:
		if c := s.Card(e.Card); len(c.Attempts) == 1 {
			return say("Task %s started: %s", c.Key, c.Title)
		}
	case *state.CardChecked:
		if len(e.Doubts) > 0 {
			return say("Task %s goes to the evaluator: %s", e.Card, strings.Join(e.Doubts, "; "))
		}
	case *state.CardEvaluated:
		if e.Held {
			return say("Task %s is proven, and will land with a later task", e.Card)
		}
	case *state.CardWaited:
		if e.For != "" {
			return say("Task %s waits: %s", e.Card, e.For)
		}
	case *state.CardLanded:
		return landed(s, s.Card(e.Card))
	}
	return nil
}

func landed(s *state.State, c *state.Card) lines {
	where := "is done, with nothing to commit"
	if c.Commit != "" {
		where = "landed as " + report.Short(c.Commit)
	}
	p := s.Progress()
	return say("Task %s %s (%s) [%d/%d]", c.Key, where, report.FateOf(c), p.Done, p.Total)
}

func describeRecovery(s *state.State, body state.Body) lines {
	switch e := body.(type) {
	case *state.CardFailed:
		if e.Cause == state.CauseRed && s.Card(e.Card).Finished {
			return say("Task %s failed (%s): %s, though its builder said it was done", e.Card, e.Cause, e.Summary)
		}
		return say("Task %s failed (%s): %s", e.Card, e.Cause, e.Summary)
	case *state.CardConflicted:
		return say("Task %s conflicts with the branch in %s; its work is kept", e.Card, some(e.Files))
	case *state.CardRequeued:
		if e.Fix != nil {
			return say("Task %s gets fix %s: %s", e.Card, e.Fix.ID, e.Fix.Title)
		}
		return say("Task %s is tried again (retry %d)", e.Card, s.Card(e.Card).Retries)
	case *state.CardPostponed:
		return say("Task %s is tried again after %s, which uses no attempt", e.Card, some(e.After))
	case *state.CardEscalated:
		return say("Task %s goes to the planner, to be split", e.Card)
	case *state.CardSplit:
		return say("Task %s is split into %s", e.Card, some(s.Card(e.Card).Subs))
	case *state.CardBlocked:
		return say("Task %s is blocked, and waits for a person: %s", e.Card, e.Why)
	case *state.CardRetried:
		return say("Task %s is retried%s", e.Card, by(e.By))
	case *state.CardFixedByHand:
		return say("Task %s was fixed%s, and is checked again", e.Card, by(e.By))
	case *state.CardHandedOver:
		return say("Task %s is for you to do: %s", e.Card, s.Card(e.Card).Title)
	case *state.CardDoneByPerson:
		return say("Task %s is done%s; flowgate has not checked it", e.Card, by(e.By))
	case *state.CardSkipped:
		return say("Task %s was skipped%s; it is not done", e.Card, by(e.By))
	case *state.CardReverted:
		return say("Task %s was undone%s, and waits for a person", e.Card, by(e.By))
	case *state.CardReopened:
		return say("Task %s is open again: %s", e.Card, e.Why)
	case *state.CardNoted:
		return say("Task %s has a note%s: %s", e.Card, by(e.By), e.Text)
	}
	return nil
}

func describeReview(s *state.State, body state.Body) lines {
	switch e := body.(type) {
	case *state.ReviewStarted:
		return say("Review %d (%s) started, over %s", e.ID, e.Title, text.Plural(len(e.Cards), "task"))
	case *state.FinalProofStarted:
		return say("Final proof of %s started%s, in a fresh clone", report.Short(e.Commit), by(e.By))
	case *state.FinalProofEnded:
		return proofEnded(e)
	case *state.RoundEnded:
		r := s.Review(e.Review)
		out := say("Review %d (%s) %s", r.ID, r.Title, roundResult(r))
		for _, f := range e.Findings {
			switch {
			case f.Spec:
				out.add("  suggestion for the spec: %s", f.Title)
			case f.Fix != "":
				out.add("  fix task %s: %s", f.Fix, f.Title)
			default:
				out.add("  finding: %s", f.Title)
			}
		}
		return out
	}
	return nil
}

func roundResult(r *state.Review) string {
	switch r.Status {
	case state.ReviewPassed:
		return report.ReviewStatus(r)
	case state.ReviewUnanswered:
		return "got no verdict, so its tasks are unreviewed"
	case state.ReviewOpen:
		return "ended with open findings after " + text.Plural(len(r.Rounds), "round")
	default:
		return fmt.Sprintf("did not pass round %d", len(r.Rounds))
	}
}

func proofEnded(e *state.FinalProofEnded) lines {
	out := say("Final proof passed: %s", text.Plural(len(e.Results), "command"))
	if green := len(slices.DeleteFunc(slices.Clone(e.Results), func(r state.CheckResult) bool { return !r.Green() })); green < len(e.Results) {
		out = say("Final proof passed: %d of %d commands are green, and the summary says why the rest do not count", green, len(e.Results))
	}
	if len(e.Failed) > 0 {
		out = say("Final proof failed")
	}
	for _, f := range e.Failed {
		out.add("  red: %s", f.Command)
	}
	for _, note := range e.Superseded {
		out.add("  the check of task %s is superseded: %s", note.Task, note.Text)
	}
	for _, fix := range e.Fixes {
		out.add("  fix task %s: %s", fix.Task.Key, fix.Task.Title)
	}
	return out
}

package narrate

import (
	"fmt"
	"strings"

	"flowgate/flow/proc"
	"flowgate/flow/report"
	"flowgate/spec/card/excerpt"
	"flowgate/state"
	"flowgate/state/config"
	"flowgate/ui/text"
)

func describeChange(s *state.State, body state.Body) lines {
	switch e := body.(type) {
	case *state.ChangeRequested:
		if e.Held {
			return say("Comment%s: %s", by(e.By), ChangeTitle(&e.ChangeRequest))
		}
		return say("Change requested%s: %s", by(e.By), ChangeTitle(&e.ChangeRequest))
	case *state.ChangesSubmitted:
		return say("%s sent to the planner%s", text.Plural(len(e.Requests), "change request"), by(e.By))
	case *state.ChangesWithdrawn:
		return say("%s withdrawn%s", text.Plural(len(e.Requests), "change request"), by(e.By))
	case *state.ChangesUnplanned:
		return say("Could not plan the requested changes: %s", e.Why)
	case *state.ChangesProposed:
		return proposed(s, &e.Proposal)
	case *state.ChangesReturned:
		if e.Text == "" {
			return say("Planning the requested changes again, because the plan or a document has changed")
		}
		return say("The new tasks go back to the planner%s: %s", by(e.By), e.Text)
	case *state.ChangesApproved:
		if e.By != "" {
			return say("Approved the new tasks (%s)", e.By)
		}
		out := say("The new tasks start without a gate")
		if len(e.Judged) > 0 {
			out.add("  An evaluator judges %s, because no person has approved their commands", some(e.Judged))
		}
		return out
	}
	return nil
}

// Proposal tells what waits at the gate of the requested changes, if anything does.
func Proposal(s *state.State) []string {
	if p := s.OpenProposal(); p != nil {
		return proposed(s, p)
	}
	return nil
}

// proposed leaves no task, command or amendment out, because it is what a person agrees to.
func proposed(s *state.State, p *state.Proposal) lines {
	out := say("The planner has answered %s", text.Plural(len(p.Answers), "change request"))
	for _, answer := range p.Answers {
		title := ChangeTitle(s.Changes.Request(answer.Request))
		if len(answer.Tasks) == 0 {
			out.add("  %s (declined: %s)", title, answer.Reply)
		} else {
			out.add("  %s (task %s)", title, strings.Join(answer.Tasks, ", "))
		}
	}
	if len(p.Tasks) == 0 {
		return out
	}
	out.add("At the tasks gate: %s (hash %.12s). The run pauses at %s.", text.Plural(len(p.Tasks), "new task"), p.Hash, Budget(s.Limits(BudgetWith(s, p))))
	for _, task := range p.Tasks {
		out.block("  ", strings.TrimSpace(task.Block))
	}
	for _, task := range p.Tasks {
		if task.Check.Command != "" {
			out.block("  flowgate will run, for "+text.Line(task.Key)+": ", proc.Display(task.Check.Command))
		}
		if task.Check.Judged {
			out.add("  An evaluator must judge %s: %s", task.Key, task.Check.Why)
		}
	}
	for _, a := range p.Amendments {
		out.add("  %s is amended", a.Path)
		out.block("    from: ", a.Old)
		out.block("    to:   ", a.New)
	}
	return out
}

// BudgetWith is the budget once a person has approved a proposal.
func BudgetWith(s *state.State, p *state.Proposal) config.Budget {
	return config.Budget{Calls: s.Budget.Calls + p.Extra.Calls, USD: s.Budget.USD + p.Extra.USD}
}

// ChangeTitle names a change request in one short line.
func ChangeTitle(r *state.ChangeRequest) string {
	if r.Source == state.FromCI {
		title, _, _ := strings.Cut(r.Text, "\n") // the log follows
		return text.Line(title)
	}
	if r.File == "" {
		return text.Line(excerpt.Headline(r.Text))
	}
	return text.Line(r.Where() + ": " + excerpt.Headline(r.Text))
}

// ChangeFate says in a phrase what has become of a change request.
func ChangeFate(fate state.ChangeFate) string {
	tasks := "task " + strings.Join(fate.Tasks, ", ")
	switch fate.Status {
	case state.ChangeHeld:
		return "not sent yet"
	case state.ChangeWaiting:
		return "with the planner"
	case state.ChangeProposed:
		return "at the tasks gate"
	case state.ChangePlanned:
		return "planned as " + tasks
	case state.ChangeLanded:
		if len(fate.Commits) == 0 {
			return "done in " + tasks
		}
		var commits []string
		for _, commit := range fate.Commits {
			commits = append(commits, report.Short(commit))
		}
		return fmt.Sprintf("landed as %s in %s", strings.Join(commits, ", "), tasks)
	case state.ChangeDeclined, state.ChangeBlocked:
		return string(fate.Status) + ": " + fate.Reply
	default:
		return string(fate.Status)
	}
}

// changeRequests lists the latest requests with their fates, for the summary.
func changeRequests(s *state.State) (out lines) {
	const shown = 15
	for _, r := range s.Changes.Requests {
		// The pull request's section has the comments that are only shown.
		if fate := s.ChangeFate(r); fate.Status != state.ChangeWithdrawn && (r.Source != state.FromThread || fate.Status != state.ChangeHeld) {
			out.add("%s (%s)", ChangeTitle(r), ChangeFate(fate))
		}
	}
	if earlier := len(out) - shown; earlier > 0 {
		return append(say("%d earlier ones, and", earlier), out[earlier:]...)
	}
	return out
}

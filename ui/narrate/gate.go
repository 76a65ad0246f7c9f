package narrate

import (
	"strings"

	"flowgate/flow/proc"
	"flowgate/state"
	"flowgate/ui/text"
)

func describeGate(s *state.State, body state.Body) lines {
	path := func(of state.OfDocument) string { return s.Document(of.Document).Path }
	switch e := body.(type) {
	case *state.DocumentWritten:
		out := written(s.Document(e.Document))
		for _, fate := range e.Fates {
			if fate.Note != "" {
				out.add("  the writer says: %s", fate.Note)
			}
		}
		return out
	case *state.RevisionRequested:
		return say("Revising %s: %s", path(e.OfDocument), revisionCauses[e.Cause])
	case *state.WriterFailed:
		return say("Could not write %s: %s", path(e.OfDocument), e.Why)
	case *state.GateOpened:
		return gate(s.Document(e.Document), e.Briefing)
	case *state.PlanCompleted:
		if e.By != "" {
			return say("What was added to the plan is changed%s", by(e.By))
		}
	case *state.Commented:
		return say("Comment on %s%s: %s", path(e.OfDocument), by(e.By), e.Text)
	case *state.OpinionGiven:
		return say("Review of %s: %s", path(e.OfDocument), opinions[e.Verdict])
	case *state.CommandTried:
		if e.Result == nil && e.By == "" && !e.Abandoned {
			return say("Trying %s in a confined lane", e.Command)
		} else if e.Result != nil && !e.Abandoned {
			out := say("Tried %s (%s)", e.Command, e.Result.Ending())
			if output := text.Lines(strings.TrimSpace(e.Result.Output)); !e.Result.Green() && e.Result.Output != "" {
				out.block("  ", strings.Join(output[max(0, len(output)-8):], "\n"))
			}
			return out
		}
	case *state.DocumentApproved:
		return say("Approved %s (%s)", path(e.OfDocument), e.By)
	case *state.GateReopened:
		return say("Reopened %s%s; the documents after it are stale", path(e.OfDocument), by(e.By))
	case *state.InquiryMade:
		about := "task " + e.Card
		if d := s.Document(e.Document); d != nil {
			about = d.Path
		}
		return say("Asked about %s%s: %s", about, by(e.By), e.Text)
	case *state.InquiryAnswered:
		if e.Text == "" {
			return say("No answer came: %s", e.Failure)
		}
		out := lines{}
		out.block("Answer: ", e.Text)
		return out
	case *state.DraftedAhead:
		if e.Draft != nil {
			return say("Drafted %s ahead; it is shown once the document before it is approved", path(e.OfDocument))
		}
	case *state.SizeChosen:
		if e.Small {
			return say("This is a small job: its plan is its one document")
		} else if e.By != "" {
			return say("Made a full job%s: research, requirements and a design come first", by(e.By))
		}
	case *state.GatesWaived:
		return say("Every gate before the tasks gate is approved in advance%s", by(e.By))
	}
	return nil
}

var revisionCauses = map[state.RevisionCause]string{
	state.ForComments: "there are comments",
	state.ForLint:     "lint found errors",
	state.ForStale:    "an earlier document changed",
	state.ForRetry:    "its writer gave nothing last time",
}

var opinions = map[state.Verdict]string{
	state.Pass:   "passed",
	state.Fail:   "it has findings",
	state.Silent: "no verdict, so it is unreviewed",
}

func written(d *state.Document) lines {
	switch n := len(d.Revisions); {
	case n == 1 && d.Latest().ByHand:
		return say("Read %s", d.Path)
	case n == 1:
		return say("Wrote %s", d.Path)
	case d.Latest().ByHand:
		return say("Edited by hand: %s (revision %d)", d.Path, n)
	default:
		return say("Revised %s (revision %d)", d.Path, n)
	}
}

func gate(d *state.Document, b *state.Briefing) lines {
	out := say("At the %s gate: %s", d.Phase, d.Path)
	for _, p := range d.Problems {
		severity := "warning"
		if p.Error {
			severity = "error"
		}
		out.add("  %s, line %d: %s", severity, p.Line, p.Message)
	}
	if b != nil {
		out = append(out, briefing(b)...)
	}
	return out
}

// briefing lists every command in full, because a person approves them by it.
func briefing(b *state.Briefing) lines {
	out := say("  %s to build, in about %s if nothing fails. The run pauses at %s.",
		text.Plural(b.Open, "task"), text.Plural(b.Calls, "agent call"), Limits(b))
	if len(b.Expected) > 1 {
		out.add("  %s", Forecast(b))
	}
	out.add("  Agent: %s. %s", b.Agent, b.Sandbox)
	if b.Subproject != "" {
		out.add("  %s", Subproject(b))
	}
	out = append(out, additions(b)...)
	if listed := commands(b); len(listed) > 0 {
		out.add("  flowgate will run these commands. They run code that agents wrote:")
		out = append(out, listed...)
	} else {
		out.add("  The plan gives flowgate no command to run.")
	}
	if len(b.Weak) > 0 {
		out.add("  An evaluator must judge these tasks, as their checks cannot:")
	}
	for _, weak := range b.Weak {
		out.add("    %s: %s", weak.Task, weak.Text)
	}
	for _, c := range b.Coverage {
		if len(c.Tasks) == 0 {
			out.add("  No task covers %s: %s", c.ID, c.Text)
		}
	}
	for _, note := range b.Protected {
		out.add("  Task %s: %s.", note.Task, note.Text)
	}
	for _, note := range b.InSubmodule {
		out.add("  Task %s %s", note.Task, InSubmodule(note))
	}
	if len(b.Human) > 0 {
		out.add("  For you to do during the run: %s", strings.Join(b.Human, ", "))
	}
	for _, skipped := range b.Skipped {
		out.add("  Task %s is skipped%s.", skipped.Task, by(skipped.Text))
	}
	if len(b.Delivery) > 0 {
		out.add("  Left for you to deliver: %s", strings.Join(b.Delivery, ", "))
	}
	return out
}

func commands(b *state.Briefing) (out lines) {
	list := func(purpose, command string) {
		if command != "" {
			out.block("    "+text.Line(purpose)+": ", proc.Display(command))
		}
	}
	list("set-up", b.Setup)
	list("build", b.Build)
	for _, command := range b.Quality {
		list("quality", command)
	}
	list("reproduction", b.Reproduce)
	for _, check := range b.Checks {
		list(check.Task, check.Text)
	}
	return out
}

// Subproject says where a subproject's plan is carried out.
func Subproject(b *state.Briefing) string {
	return "The project is " + b.Subproject + ": the plan's paths are relative to that folder, and its commands run there."
}

// InSubmodule says, after a task's name, why its work can't land.
func InSubmodule(note state.TaskNote) string {
	return "has files in the submodule " + note.Text + ", where no edit can be committed: skip it, or tag it [HUMAN] and do it there."
}

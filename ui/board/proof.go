package board

import (
	"fmt"
	"slices"
	"strings"

	"flowgate/flow/report"
	"flowgate/spec/card"
	"flowgate/spec/doc"
	"flowgate/state"
	"flowgate/ui/narrate"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

var proofs = map[report.Fate]string{
	report.Checked:   "flowgate ran its check",
	report.Evaluated: "an independent evaluator passed it",
}

// writeStatus says in a sentence where a card stands.
func writeStatus(w *writer, c *state.Card) {
	switch fate := report.FateOf(c); {
	case fate.Proven() && c.Commit == "":
		w.mark(theme.Done, "Done, with nothing to commit: "+proofs[fate]+".")
	case fate.Proven():
		w.mark(theme.Done, "Landed as "+report.Short(c.Commit)+": "+proofs[fate]+".")
	case fate == report.Ticked:
		w.mark(theme.Pending, "Ticked before flowgate saw it, and not checked.")
	case fate == report.Delivered:
		w.mark(theme.Done, "Delivered: "+c.Delivered+".")
	case fate == report.ByPerson:
		w.mark(theme.Pending, "Done by "+c.DoneBy+", and not checked.")
	case c.WaitsForPerson():
		w.mark(theme.Needed, "This task is for you to do. Press m once you have.")
	case fate == report.ForDelivery:
		w.mark(theme.Pending, "Left for you to deliver.")
	case fate == report.Skipped:
		w.mark(theme.Skipped, "Skipped by a person. It is not done.")
	case fate == report.Blocked:
		w.mark(theme.Needed, "Blocked: "+c.Blocker)
		if c.Lane != "" {
			w.aside("Its lane is " + c.Lane)
		}
	case landingBlocked(c):
		w.mark(theme.Needed, "Proven, but it cannot land: "+c.Waiting)
	case c.Step == "" || w.run.c.Gone:
		w.mark(theme.Pending, "Waiting ("+w.run.waitsFor(c)+").")
		if open := w.run.graph.Why(c.Key, nil).After; len(open) > 1 {
			w.aside("It waits for " + strings.Join(open, ", "))
		}
	case c.Step == state.StepWait:
		w.mark(theme.Paused, "Waiting: "+c.Waiting)
	case w.run.rateLimited(c):
		w.mark(theme.Paused, "Waiting for the rate limit to end.")
	default:
		doing := steps[c.Step]
		w.live(func() row { return w.run.spinning(doing, w.run.c.Theme.Dim.Render(w.run.clock(c))) })
	}
}

var steps = map[state.Step]string{
	state.StepPrepare:  "Getting its lane ready",
	state.StepBuild:    "Building",
	state.StepCheck:    "Checking the work",
	state.StepEvaluate: "With the evaluator",
	state.StepQueue:    "Proven, and in the merge queue",
	state.StepLand:     "Landing",
	state.StepSplit:    "With the planner, to be split",
}

func writeProof(w *writer, c *state.Card) {
	writeStatus(w, c)
	w.heading("Check")
	if c.Check.Command != "" {
		w.add(w.t.Dim.Render("$ "), w.t.Plain, c.Check.Command)
		writeCheck(w, "Before", c.Before)
		writeCheck(w, "After", c.After)
	} else {
		w.say(c.Check.Text)
		w.hint("There is no command to run, so an evaluator decides.")
	}
	if len(c.Doubts) > 0 {
		w.heading("Why the evaluator was called")
	}
	for _, doubt := range c.Doubts {
		w.mark(theme.Warning, doubt)
	}
	writeCriteria(w, c)
	writeAttempts(w, c)
	writeExperience(w, c)
	for _, run := range []struct {
		when   string
		result *state.CheckResult
	}{{"after", c.After}, {"before", c.Before}} {
		if run.result != nil && run.result.Output != "" {
			w.heading("The check's output " + run.when)
			w.quote(run.result.Output)
		}
	}
}

func writeCheck(w *writer, label string, r *state.CheckResult) {
	if r == nil {
		w.mark(theme.Pending, label+": not run")
		return
	}
	w.mark(passMark(r.Green()), fmt.Sprintf("%s: %s in %s", label, r.Ending(), text.Took(r.Took)))
}

func passMark(pass bool) theme.Mark {
	if pass {
		return theme.Done
	}
	return theme.Failed
}

// writeCriteria gives a criterion a verdict only where someone gave one.
func writeCriteria(w *writer, c *state.Card) {
	if len(c.Criteria) > 0 {
		w.heading("Criteria")
	}
	for _, criterion := range c.Criteria {
		words := criterion.ID + " " + criterion.Text
		if i := slices.IndexFunc(c.Verdicts, func(j doc.Judgment) bool { return j.ID == criterion.ID }); i >= 0 {
			w.mark(passMark(c.Verdicts[i].Pass), words)
			w.aside(c.Verdicts[i].Evidence)
		} else {
			w.mark(theme.Pending, words)
			w.aside("no verdict on it")
		}
	}
}

func writeAttempts(w *writer, c *state.Card) {
	if len(c.Attempts) == 0 {
		return
	}
	w.heading("Attempts")
	for i, a := range c.Attempts {
		name, last := fmt.Sprintf("%d.", i+1), i == len(c.Attempts)-1
		if a.Fix != "" {
			name += " (fix " + a.Fix + ")"
		}
		switch took := text.Took(a.Ended.Sub(a.Started)); {
		case a.Failure != nil:
			w.mark(theme.Failed, fmt.Sprintf("%s %s after %s: %s", name, a.Failure.Cause, took, a.Failure.Summary))
		case last && c.Status == state.Done:
			w.mark(theme.Done, name+" landed after "+took)
		case a.Ended.IsZero():
			w.mark(theme.Pending, name+" has not ended")
		default:
			w.mark(theme.Skipped, name+" ended after "+took)
		}
	}
	var usage state.Usage
	for _, id := range c.Calls {
		usage.Add(w.run.c.State.Call(id).Usage)
	}
	w.hint(narrate.Spent(state.Spend{Calls: len(c.Calls), Usage: usage}))
}

func writeExperience(w *writer, c *state.Card) {
	if len(c.Experience) > 0 {
		w.heading("Experience that its builder reported using")
	}
	for _, id := range c.Experience {
		switch i := slices.IndexFunc(c.Applied, func(a card.Applied) bool { return a.ID == id }); {
		case i < 0:
			w.say(id + " given")
		case c.Applied[i].Used:
			w.say(id + " applied")
			w.aside(c.Applied[i].Note)
		default:
			w.say(id + " set aside")
			w.aside(c.Applied[i].Note)
		}
	}
}

func writeFailure(w *writer, f *state.Failure) {
	if f != nil {
		w.mark(theme.Failed, capitalize(string(f.Cause))+": "+f.Summary)
		w.quote(f.Output)
	}
}

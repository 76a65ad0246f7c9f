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
func writeStatus(w *textBuilder, c *state.Card) {
	switch outcome := report.FateOf(c); {
	case outcome.Proven() && c.Commit == "":
		w.mark(theme.Done, "Done, with nothing to commit: "+proofs[outcome]+".")
	case outcome.Proven():
		w.mark(theme.Done, "Landed as "+report.Short(c.Commit)+": "+proofs[outcome]+".")
	case outcome == report.Ticked:
		w.mark(theme.Pending, "Ticked before flowgate saw it, and not checked.")
	case outcome == report.Delivered:
		w.mark(theme.Done, "Delivered: "+c.Delivered+".")
	case outcome == report.ByPerson:
		w.mark(theme.Pending, "Done by "+c.DoneBy+", and not checked.")
	case c.WaitsForPerson():
		w.mark(theme.NeedsPerson, "This task is for you to do. Press m once you have.")
	case outcome == report.ForDelivery:
		w.mark(theme.Pending, "Left for you to deliver.")
	case outcome == report.Skipped:
		w.mark(theme.Skipped, "Skipped by a person. It is not done.")
	case outcome == report.Blocked:
		w.mark(theme.NeedsPerson, "Blocked: "+c.Blocker)
		if c.Lane != "" {
			w.subtext("Its lane is " + c.Lane)
		}
	case landingBlocked(c):
		w.mark(theme.NeedsPerson, "Proven, but it cannot land: "+c.Waiting)
	case c.Step == "" || w.run.c.Gone:
		w.mark(theme.Pending, "Waiting ("+w.run.waitsFor(c)+").")
		if open := w.run.graph.Why(c.Key, nil).After; len(open) > 1 {
			w.subtext("It waits for " + strings.Join(open, ", "))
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
	state.StepEvaluate: "Being judged by the evaluator",
	state.StepQueue:    "Proven, and in the merge queue",
	state.StepLand:     "Landing",
	state.StepSplit:    "Being split by the planner",
}

func writeProof(w *textBuilder, c *state.Card) {
	writeStatus(w, c)
	w.heading("Check")
	if c.Check.Command != "" {
		w.add(w.t.Dim.Render("$ "), w.t.Plain, c.Check.Command)
		writeCheck(w, "Before", c.Before)
		writeCheck(w, "After", c.After)
	} else {
		w.plain(c.Check.Text)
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

func writeCheck(w *textBuilder, label string, r *state.CheckResult) {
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
func writeCriteria(w *textBuilder, c *state.Card) {
	if len(c.Criteria) > 0 {
		w.heading("Criteria")
	}
	if len(c.Criteria) > 0 && len(c.Verdicts) == 0 {
		w.hint("No evaluator or reviewer has judged them one by one.")
	}
	for _, criterion := range c.Criteria {
		words := criterion.ID + " " + criterion.Text
		if i := slices.IndexFunc(c.Verdicts, func(j doc.Judgment) bool { return j.ID == criterion.ID }); i >= 0 {
			w.mark(passMark(c.Verdicts[i].Pass), words)
			w.subtext(c.Verdicts[i].Evidence)
		} else {
			w.mark(theme.Pending, words)
		}
	}
}

func writeAttempts(w *textBuilder, c *state.Card) {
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

func writeExperience(w *textBuilder, c *state.Card) {
	if len(c.Experience) > 0 {
		w.heading("Experience that its builder reported using")
	}
	for _, id := range c.Experience {
		switch i := slices.IndexFunc(c.Applied, func(a card.Applied) bool { return a.ID == id }); {
		case i < 0:
			w.plain(id + " given")
		case c.Applied[i].Used:
			w.plain(id + " applied")
			w.subtext(c.Applied[i].Note)
		default:
			w.plain(id + " not used")
			w.subtext(c.Applied[i].Note)
		}
	}
}

func writeFailure(w *textBuilder, f *state.Failure) {
	if f != nil {
		w.mark(theme.Failed, capitalize(string(f.Cause))+": "+f.Summary)
		w.quote(f.Output)
	}
}

package specfiles

import (
	"fmt"
	"slices"
	"strconv"

	"flowgate/flow/agent/calls"
	"flowgate/spec/card"
	"flowgate/spec/doc"
	"flowgate/spec/experience"
	"flowgate/state"
)

const recentLearnings = 12

// Card is all that is known of a task, or of its fix if that is not nil.
// Entries are the experience that it was given.
func (f *Files) Card(s *state.State, c *state.Card, fix *state.Fix, entries []experience.Entry) card.Card {
	out := card.Card{
		ID: c.Key, Title: c.Title, Spec: c.Block + supplied(c), Group: s.PhaseTitle(c.Phase), Wave: wave(s, c), DependsOn: slices.Concat(c.Depends, c.Prerequisites),
		Status: string(c.Status), SpecReady: len(c.Criteria) > 0, ExperienceReady: c.Status != state.Drafting && c.Status != state.Negotiating,
		RunID: runID(s, c, len(c.Attempts)), Retries: c.Retries + c.FixesUsed, NegotiatingAt: c.Drafted,
		Criteria: c.Criteria, Experience: Experience(entries), SavedRef: c.Saved, Notes: Notes(c),
	}
	out.Passages, out.Overview = f.Cited(s, c)
	out.Findings = f.background(s).findings.For(c.Files)
	out.Constraints, out.Prerequisites = f.constraints(s), prerequisites(s, c)
	for _, learning := range s.Learnings[max(0, len(s.Learnings)-recentLearnings):] {
		out.Learnings = append(out.Learnings, learning.Text)
	}
	addHistory(&out, s, c)
	addResults(&out, c)
	if fix != nil {
		out.ID, out.Title = fix.ID, fix.Title
		out.Spec = fix.Block + "\nThe task that this fixes, whose work so far is in your working directory:\n\n" + c.Block + supplied(c)
		if c.Fix(state.FixOpen) != fix {
			addFailure(&out, &fix.Failure)
		}
		if fix.Failure.Cause == state.CausePrerequisite {
			out.Criteria = nil // the task's criteria can't be met until the task is built again
			out.Advice = "Do only that missing work. The task itself is built again after you."
		}
	}
	return out
}

// supplied gives the files and the check that were added to a task, since its block lacks them.
func supplied(c *state.Card) string {
	var text string
	if c.Supplied != nil && c.Supplied.Files != "" {
		text += "\nFiles: " + c.Supplied.Files
	}
	if c.Supplied != nil && c.Supplied.Verify != "" {
		text += "\nVerify: " + c.Check.Text
	}
	if text == "" {
		return ""
	}
	return "\n\nAdded by the planner:" + text
}

func addHistory(out *card.Card, s *state.State, c *state.Card) {
	for i, attempt := range c.Attempts {
		entry := card.Dispatch{At: attempt.Started, RunID: runID(s, c, i+1), Result: "built"}
		switch {
		case attempt.Ended.IsZero():
			entry.Result = "under way"
		case attempt.Failure != nil:
			entry.Result = attempt.Failure.Why()
			out.Attempts = append(out.Attempts, fmt.Sprintf("attempt %d: %s", i+1, entry.Result))
			fallthrough
		default:
			entry.Took = attempt.Ended.Sub(attempt.Started)
		}
		out.History = append(out.History, entry)
	}
	if c.Failure != nil && c.Status != state.Done {
		addFailure(out, c.Failure)
		if c.Postponed() {
			out.Advice = "That attempt lacked the work of other tasks, which is now in your working directory. So is the work so far, except in files that those tasks changed too. Check what is there, and finish the task."
		}
		if fix := c.Fix(state.FixBuilt); fix != nil && fix.Failure == *c.Failure {
			out.Advice = "Fix " + fix.ID + " has since dealt with that. Its work is in your working directory: finish the task itself."
		}
	}
}

func addFailure(out *card.Card, f *state.Failure) {
	out.Why, out.Output, out.Advice = f.Why(), f.Output, advice(f.Cause)
}

// advice tells the next builder what a failure's record is, and where to begin.
func advice(cause state.Cause) string {
	const kept = " The work so far is in your working directory, and `git diff HEAD` shows it. Continue from it, and don't start again."
	switch cause {
	case state.CauseConflict:
		return "Your working directory has the other tasks' work, and yours but for the files named. Make your change to those again, and keep what the others did there."
	case state.CauseRed, state.CauseHook:
		return "That is what the command really printed. Find the cause before you edit, and don't repeat what was tried." + kept
	case state.CauseRejected:
		return "That is the evaluator's verdict. Fix every criterion that it failed, as all will be judged again." + kept
	case state.CauseReported:
		return "That is the last builder's report, and then what the check really printed, if there is one. Find the cause before you edit, and don't repeat what was tried." + kept
	case state.CauseVoid:
		return "Do that work again."
	case state.CauseQuestion:
		return "Unless a note above answers that question, no one has. Settle it in the way that best fits the criteria, and ask again only if you can't." + kept
	default:
		return "Find out what is left to do, and don't repeat what was tried." + kept
	}
}

// Notes gives what a person told a card's builder, oldest first.
func Notes(c *state.Card) []string {
	var notes []string
	for _, note := range c.Notes {
		notes = append(notes, note.Text)
	}
	return notes
}

func addResults(out *card.Card, c *state.Card) {
	out.Build.Message, out.Build.Files = c.Result, c.Diff.Paths()
	out.Build.Applied = c.Applied
	out.Evaluation.Verdict = string(c.Proof)
	if c.After != nil {
		out.Evaluation.Check, out.Evaluation.Output, out.Evaluation.Took = c.After.Command, c.After.Output, c.After.Took
	}
	out.Evaluation.Results = c.Verdicts
}

func runID(s *state.State, c *state.Card, attempt int) string {
	return s.Spec.Name + "/" + c.Key + "/" + strconv.Itoa(attempt)
}

// wave counts from 1. A task that was added to the plan is in none.
func wave(s *state.State, c *state.Card) int {
	briefing := s.Document(state.PhaseTasks).Briefing
	if briefing == nil {
		return 0
	}
	return 1 + slices.IndexFunc(briefing.Waves, func(keys []string) bool { return slices.Contains(keys, c.Key) })
}

// Experience gives entries as cards and prompts take them.
func Experience(entries []experience.Entry) []card.Experience {
	converted := make([]card.Experience, len(entries))
	for i, e := range entries {
		converted[i] = card.Experience{ID: e.ID, Title: e.Title, Body: e.Body}
	}
	return converted
}

// Entries finds experience by id. What was deleted since is left out.
func (f *Files) Entries(ids []string) []experience.Entry {
	var entries []experience.Entry
	if len(ids) == 0 {
		return nil
	}
	library, err := f.Library()
	if err != nil {
		return nil
	}
	for _, id := range ids {
		if entry, ok := library.Entry(id); ok {
			entries = append(entries, entry)
		}
	}
	return entries
}

// Match finds the experience of some kinds that is relevant to a task.
func (f *Files) Match(c *state.Card, kinds ...experience.Kind) ([]experience.Entry, error) {
	const budget = 3 << 10
	library, err := f.Library()
	if err != nil {
		return nil, err
	}
	return library.Match(experience.Query{Text: c.Block, Files: c.Files, Kinds: kinds}, budget), nil
}

// Failures tells how each of a card's attempts failed.
func Failures(card *state.Card) []string {
	const outputKept = 1 << 10
	var failures []string
	for _, attempt := range card.Attempts {
		if f := attempt.Failure; f != nil {
			failures = append(failures, f.Why()+"\n"+calls.Tail(doc.StripEscapes(f.Output), outputKept))
		}
	}
	return failures
}

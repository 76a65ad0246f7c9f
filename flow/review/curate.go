package review

import (
	"context"
	"slices"
	"strings"

	"flowgate/flow/agent"
	"flowgate/flow/agent/calls"
	"flowgate/flow/agent/prompt"
	"flowgate/flow/agent/reply"
	"flowgate/flow/job"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/flow/specfiles"
	"flowgate/spec/experience"
	"flowgate/state"
)

// CurateJobs returns the curator's calls that are due. Failures and findings are
// looked at straight away, so that later tasks of the run gain from them. What the
// builders of the other tasks learned is looked at once, beside the last review.
// A run in which nothing failed and nothing was learned makes no call.
func (rv *Reviews) CurateJobs(s *state.State) []job.Job {
	var jobs []job.Job
	curate := func(name string, seen state.ExperienceCaptured, in prompt.Curator) {
		in.Spec = rv.Files.About(s)
		jobs = append(jobs, job.Job{Key: job.Key{Kind: CurateJob, Name: name}, Run: func(ctx context.Context) error { return rv.curate(ctx, in, seen) }})
	}
	if keys := s.Experience.Eventful; len(keys) > 0 {
		curate("eventful", state.ExperienceCaptured{Cards: []string{keys[0]}}, recovered(s, keys[0]))
	}
	if keys := s.UncuratedStuck(); len(keys) > 0 {
		curate("stuck", state.ExperienceCaptured{Stuck: keys[:1]}, stuck(s.Card(keys[0])))
	}
	if rounds := s.UncuratedRounds(); len(rounds) > 0 {
		curate("findings", state.ExperienceCaptured{Rounds: rounds}, reviewed(s, rounds))
	}
	// A small job that went well has too little in it to be worth a call.
	if len(s.Experience.Clean) > 0 && !s.WorkLeft() && !s.Small() {
		if lines := learnings(s); len(lines) > 0 {
			curate("clean", state.ExperienceCaptured{Cards: slices.Clone(s.Experience.Clean)}, prompt.Curator{Occasion: prompt.Clean, Passes: lines})
		}
	}
	return jobs
}

// curate makes one call and stores its entries. A call that gives no answer is
// not repeated, because a lost lesson must not hold up the run.
func (rv *Reviews) curate(ctx context.Context, in prompt.Curator, seen state.ExperienceCaptured) error {
	library, err := rv.Files.Library()
	if err != nil {
		return err
	}
	const knownBudget = 8 << 10
	words := slices.Concat([]string{in.Task}, in.Passes)
	for _, finding := range in.Findings {
		words = append(words, finding.Title)
	}
	for _, known := range library.Match(experience.Query{Text: strings.Join(words, " ")}, knownBudget) {
		in.Known = append(in.Known, known.Title)
	}
	text, err := rv.Prompts.Curator(in)
	if err != nil {
		return err
	}
	var result agent.Result
	tree := lane.Tree{Base: ledger.Read(rv.Ledger, (*state.State).Tip), Overlay: ledger.Read(rv.Ledger, rv.Files.Documents)}
	err = calls.InLane(ctx, rv.Lanes, tree, func(r calls.Request) (err error) {
		r.Role, r.Label, r.Prompt, r.Optional = agent.Curator, string(in.Occasion), text, true
		result, err = rv.Calls.Call(ctx, r)
		return err
	})
	if err != nil {
		return err
	}
	if entries := reply.Entries(rv.Lanes.Redact(result.Message)); calls.Answered(result) && len(entries) > 0 {
		for i := range entries {
			entries[i].Track, entries[i].Task = in.Spec.Name, in.TaskID
		}
		stored, err := library.Add(entries...)
		if err != nil {
			_ = rv.Ledger.Notice("some experience was not kept: %v", err)
		}
		for _, entry := range stored {
			seen.Entries = append(seen.Entries, state.Entry{ID: entry.ID, Title: entry.Title})
		}
	}
	return rv.Ledger.Record(&seen)
}

// recovered describes a card that landed after a fix or a split.
func recovered(s *state.State, key string) prompt.Curator {
	in := prompt.Curator{Occasion: prompt.Fixed, TaskID: key}
	card := s.Card(key)
	if card == nil { // a new version of the plan has dropped it
		return in
	}
	in.Task, in.Failures, in.Outcome, in.OutcomeCut = card.Block, specfiles.Failures(card), card.Diff.Patch, card.Diff.Cut
	in.Account = reply.Account(card.Result)
	if len(card.Subs) > 0 {
		in.Occasion, in.Outcome, in.Account = prompt.Escalated, "", ""
		for _, key := range card.Subs {
			if sub := s.Card(key); sub != nil {
				in.Outcome += sub.Block + "\n"
			}
		}
	}
	return in
}

// stuck describes a card that is blocked or was skipped.
func stuck(card *state.Card) prompt.Curator {
	in := prompt.Curator{Occasion: prompt.Stuck, TaskID: card.Key, Task: card.Block, Failures: specfiles.Failures(card), Outcome: card.Blocker}
	if card.Status == state.Skipped {
		in.Outcome = "A person skipped it."
	}
	return in
}

// reviewed describes the findings of some review rounds, and their fixes.
func reviewed(s *state.State, rounds []state.RoundRef) prompt.Curator {
	in := prompt.Curator{Occasion: prompt.Reviewed}
	for _, ref := range rounds {
		for _, f := range s.NewFindings(ref) {
			finding := prompt.Finding{Title: f.Title, Detail: f.Detail, Fate: "it is still open"}
			for _, about := range s.About(f) {
				finding.Title += " (in task " + about.Key + " " + about.Title + ")"
			}
			if fix := s.Card(f.Fix); fix != nil && fix.Status == state.Done {
				finding.Fate = "task " + fix.Key + " fixed it"
				in.Outcome, in.OutcomeCut = in.Outcome+fix.Diff.Patch, in.OutcomeCut || fix.Diff.Cut
			}
			in.Findings = append(in.Findings, finding)
		}
	}
	return in
}

// learnings lists the latest things that the builders of uncurated clean cards
// reported. The list is bounded, so a long run costs no more than a short one.
func learnings(s *state.State) []string {
	clean := map[string]bool{}
	for _, key := range s.Experience.Clean {
		clean[key] = true
	}
	const most = 20
	var lines []string
	for _, learning := range slices.Backward(s.Learnings) {
		if card := s.Card(learning.Card); card != nil && clean[card.Key] && len(lines) < most {
			lines = append(lines, card.Key+" "+card.Title+" ("+strings.Join(card.Files, ", ")+")\nlearned: "+learning.Text)
		}
	}
	slices.Reverse(lines)
	return lines
}

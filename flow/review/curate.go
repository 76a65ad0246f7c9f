package review

import (
	"context"
	"fmt"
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

// CurateJobs learns from each eventful card at once, and from the clean ones
// together, beside the last review.
func (l *Reviews) CurateJobs(s *state.State) []job.Job {
	var jobs []job.Job
	curate := func(name string, keys []string) {
		jobs = append(jobs, job.Job{Key: job.Key{Kind: CurateJob, Name: name}, Run: func(ctx context.Context) error { return l.curate(ctx, keys) }})
	}
	if keys := s.Experience.Eventful; len(keys) > 0 {
		curate("eventful", []string{keys[0]})
	}
	if keys := s.Experience.Clean; len(keys) > 0 && !s.WorkLeft() {
		curate("clean", slices.Clone(keys))
	}
	return jobs
}

// curate never holds a run up: an answer that doesn't come is only a lesson lost.
func (l *Reviews) curate(ctx context.Context, keys []string) error {
	captured := &state.ExperienceCaptured{Cards: keys}
	library, err := l.Files.Library()
	if err != nil {
		return err
	}
	var in prompt.Curator
	var commit string
	l.Ledger.Look(func(s *state.State) { in, commit = l.curatorInput(s, keys), s.Tip() })
	const knownBudget = 8 << 10
	for _, near := range library.Match(experience.Query{Text: in.Task + strings.Join(in.Passes, " ")}, knownBudget) {
		in.Known = append(in.Known, near.Title)
	}
	text, err := l.Prompts.Curator(in)
	if err != nil {
		return err
	}
	var result agent.Result
	err = calls.InLane(ctx, l.Spare, lane.Tree{Base: commit, Overlay: ledger.Read(l.Ledger, l.Files.Documents)}, func(r calls.Request) (err error) {
		r.Role, r.Label, r.Prompt, r.Optional = agent.Curator, string(in.Occasion), text, true
		result, err = l.Calls.Call(ctx, r)
		return err
	})
	if err != nil {
		return err
	}
	if entries := reply.Entries(l.Lanes.Redact(result.Message)); calls.Answered(result) && len(entries) > 0 {
		for i := range entries {
			entries[i].Track, entries[i].Task = in.Spec.Name, in.TaskID
		}
		stored, err := library.Add(entries...)
		if err != nil {
			_ = l.Ledger.Notice("some experience was not kept: %v", err)
		}
		for _, entry := range stored {
			captured.Entries = append(captured.Entries, state.Entry{ID: entry.ID, Title: entry.Title})
		}
	}
	return l.Ledger.Record(captured)
}

func (l *Reviews) curatorInput(s *state.State, keys []string) prompt.Curator {
	in := prompt.Curator{Spec: l.Files.About(s), Occasion: prompt.Clean}
	card := s.Card(keys[0])
	if card == nil || slices.Contains(s.Experience.Clean, card.Key) {
		in.Passes = passes(s, keys)
		return in
	}
	in.Occasion, in.TaskID, in.Task, in.Failures, in.Outcome = prompt.Fixed, card.Key, card.Block, specfiles.Failures(card), card.Diff.Patch
	in.OutcomeCut = card.Diff.Cut
	if len(card.Subs) > 0 {
		in.Occasion, in.Outcome = prompt.Escalated, ""
		for _, key := range card.Subs {
			if sub := s.Card(key); sub != nil {
				in.Outcome += sub.Block + "\n"
			}
		}
	}
	return in
}

// passes tells of the latest cards, those that taught something first, so that
// a long run costs the curator no more than a short one.
func passes(s *state.State, keys []string) []string {
	learned := map[string]string{}
	for _, learning := range s.Learnings {
		learned[learning.Card] += "; learned: " + learning.Text
	}
	const most = 20
	keys = slices.Clone(keys)
	slices.SortStableFunc(keys, func(a, b string) int { return min(1, len(learned[a])) - min(1, len(learned[b])) })
	var lines []string
	for _, key := range keys[max(0, len(keys)-most):] {
		if card := s.Card(key); card != nil {
			lines = append(lines, fmt.Sprintf("%s %s (%s)%s", key, card.Title, strings.Join(card.Files, ", "), learned[key]))
		}
	}
	return lines
}

package flow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flowgate/flow/control"
	"flowgate/flow/draft"
	"flowgate/flow/specfiles"
	"flowgate/interview"
	"flowgate/spec"
	"flowgate/spec/doc"
	"flowgate/spec/plan"
	"flowgate/state"
)

// ralphState is smart-ralph's name for the state file.
const ralphState = ".ralph-state.json"

// adopt begins a journal for a plan, or for a spec that was begun elsewhere.
func (p *Project) adopt(ctx context.Context, t target, options control.Options) error {
	started, opening, err := p.eventsFromDocuments(t)
	if err != nil {
		return err
	}
	s := &started.Spec
	tasks := s.Gates[len(s.Gates)-1].Path
	written := exists(specfiles.Path(p.Repo.Root, tasks))
	if written && s.Foreign {
		if err := lintPlan(specfiles.Path(p.Repo.Root, tasks)); err != nil {
			return err
		}
	}
	settings, err := p.preflight(ctx, p.Repo, state.Spec{}, options.Flags)
	if err != nil {
		return err
	}
	s.InPlace, s.Push = options.InPlace, options.Push
	repo, err := p.chooseBranch(ctx, s, "")
	if err != nil {
		return err
	}
	s.CommitSpec = s.CommitSpec && !options.NoCommitSpec && !filepath.IsAbs(tasks) && !repo.Ignored(ctx, tasks)
	if s.CommitSpec && written {
		// An untracked plan is the user's own file: it is ticked on disk only.
		if _, s.CommitSpec, err = repo.Show(ctx, s.Base, tasks); err != nil {
			return err
		}
	}
	if ours := filepath.Join(repo.Root, s.Dir, spec.StateFile); !exists(ours) {
		if theirs, err := doc.Read(filepath.Join(repo.Root, s.Dir, ralphState)); err == nil {
			if err := doc.Write(ours, theirs); err != nil {
				return err
			}
		}
	}
	return p.create(repo, started, options.Flags, settings, append(opening, draft.MatchSkills(ctx, repo, s.Goal, "start", nil)))
}

// eventsFromDocuments reads a spec that has no journal into the events that would have led to
// it. Each document that a later one was written from counts as approved.
func (p *Project) eventsFromDocuments(t target) (*state.SpecStarted, []state.Body, error) {
	if t.source.Path != "" {
		return p.toConvert(t)
	}
	s := state.Spec{Name: t.name, Dir: spec.Dir("", t.name), Root: p.Repo.Root}
	dir := filepath.Join(s.Root, s.Dir)
	s.Gates, s.Foreign = gatesOf(s, t.plan)
	notes, _ := doc.Read(filepath.Join(dir, spec.ProgressFile)) // they are optional
	progress := interview.ParseProgress(doc.Text(notes))
	s.CommitSpec, s.TasksSize = earlierChoices(dir)

	var opening []state.Body
	var basis, texts []string
	read := &state.State{}
	for _, gate := range s.Gates {
		raw, err := doc.Read(specfiles.Path(s.Root, gate.Path))
		if errors.Is(err, fs.ErrNotExist) && !s.Foreign {
			break
		}
		if err != nil {
			return nil, nil, err
		}
		if n := len(basis); n > 0 {
			opening = append(opening, &state.DocumentApproved{OfDocument: state.OfDocument{Document: s.Gates[n-1].Phase}, Hash: basis[n-1], By: state.ByAdoption})
		}
		revision, problems := specfiles.Revision(raw, true), specfiles.Lint(read, gate.Phase, raw)
		if parsed, err := plan.Parse(raw); err == nil && s.Foreign {
			progress.Goal = cmp.Or(progress.Goal, parsed.Goal)
			for _, warning := range parsed.CarriedOut(specfiles.Path(s.Root, gate.Path)) {
				problems = append(problems, state.Problem{Line: warning.Line, Message: warning.Message})
			}
		}
		opening = append(opening, &state.DocumentWritten{
			OfDocument: state.OfDocument{Document: gate.Phase}, Revision: revision, Basis: slices.Clone(basis), Problems: problems,
		})
		basis, texts = append(basis, revision.Hash), append(texts, revision.Text)
	}
	if s.Goal = cmp.Or(progress.Goal, goalIn(texts)); s.Goal == "" && len(texts) == 0 {
		return nil, nil, fmt.Errorf(`%s has no document, and no goal in its notes: move it away, then flowgate start "GOAL"`, s.Dir)
	}
	s.Goal = cmp.Or(s.Goal, fmt.Sprintf("Carry out %s", s.Gates[len(s.Gates)-1].Path))
	started := &state.SpecStarted{Spec: s}
	for _, learning := range progress.Learnings {
		started.Learnings = append(started.Learnings, learning.Text)
	}
	return started, append(answered(s, progress, len(texts) > 0), opening...), nil
}

// gatesOf gives a foreign plan only its own gate. A spec has each one but for
// documents that were skipped on the way to a later one.
func gatesOf(s state.Spec, planPath string) (found []state.Gate, foreign bool) {
	own := spec.Path("", s.Name, spec.Tasks)
	has := func(file string) bool { return exists(spec.Path(s.Root, s.Name, file)) }
	if planPath != "" && planPath != own || has(spec.Tasks) && !has(spec.Requirements) {
		return []state.Gate{{Phase: state.PhaseTasks, Path: cmp.Or(planPath, own)}}, true
	}
	for i, gate := range specGates(s.Name) {
		if has(spec.Documents[i]) || !slices.ContainsFunc(spec.Documents[i:], has) {
			found = append(found, gate)
		}
	}
	return found, false
}

// earlierChoices reads a state file. It ignores the quick mode there: a file in
// a repository can't waive this user's gates.
func earlierChoices(dir string) (commitSpec bool, tasksSize string) {
	file := state.File{CommitSpec: true}
	for _, name := range []string{ralphState, spec.StateFile} {
		raw, _ := os.ReadFile(filepath.Join(dir, name))
		_ = json.Unmarshal([]byte(doc.Text(raw)), &file) // a missing or invalid field keeps its default
	}
	return file.CommitSpec, file.Granularity
}

// answered turns progress notes back into an interview that is over.
func answered(s state.Spec, progress interview.Progress, researched bool) []state.Body {
	var bodies []state.Body
	if !s.Foreign || progress.Verdict.Intent != "" {
		if bodies = draft.IntentEvents(s.Goal, progress.Verdict.Intent); researched {
			bodies = bodies[:1]
		}
		if v := progress.Verdict; v.Intent != "" {
			bodies[0] = &state.IntentSet{Intent: string(v.Intent), Confidence: string(v.Confidence), Keywords: v.Keywords}
		}
	}
	add := func(kind state.QuestionKind, topic, text string) {
		id := -len(bodies) - 1 // negative, so that it differs from the ids that events get
		bodies = append(bodies,
			&state.Asked{Question: state.Question{ID: id, Kind: kind, Topic: topic, Text: topic, Recommended: -1}},
			&state.Answered{Question: id, Text: text, By: state.ByAdoption})
	}
	for _, answer := range progress.Answers {
		add(state.QuestionGoal, answer.Topic, answer.Text)
	}
	if progress.Approach != "" {
		add(state.QuestionApproach, interview.TopicApproach, progress.Approach)
	}
	return append(bodies, &state.InterviewEnded{})
}

// goalIn is what a spec's documents give as its goal, or else their first title.
func goalIn(texts []string) string {
	var title string
	for _, text := range texts {
		for _, section := range doc.Sections(text) {
			if goal := strings.TrimSpace(section.Body); section.Level == 2 && section.Title == "Goal" && goal != "" {
				return goal
			}
			if section.Level == 1 {
				title = cmp.Or(title, section.Title)
			}
		}
	}
	return title
}

// Load returns a spec's state. One with no journal is shown as adopting it would find it.
func (p *Project) Load(_ context.Context, name string) (*state.State, error) {
	if p.Journal(name).Exists() {
		return p.Journal(name).Load()
	}
	started, opening, err := p.eventsFromDocuments(target{name: name})
	if err != nil {
		return nil, err
	}
	s, err := state.Fold(numbered(append([]state.Body{started}, opening...)))
	if tasks := s.Document(state.PhaseTasks).Latest(); err == nil && tasks != nil {
		if parsed, err := plan.Parse(tasks.Bytes()); err == nil {
			return s, s.Apply(state.Event{Seq: s.Seq + 1, At: s.Updated, Body: &state.PlanAccepted{Phases: parsed.Phases, Tasks: parsed.Tasks}})
		}
	}
	return s, err
}

package flow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"flowgate/flow/control"
	"flowgate/flow/decide"
	"flowgate/flow/draft"
	"flowgate/flow/git"
	"flowgate/interview"
	"flowgate/spec"
	"flowgate/spec/doc"
	"flowgate/spec/epic"
	"flowgate/state"
	"flowgate/state/config"
)

// gates are a full job's, in order. A small job keeps only the last.
var gates = []state.Phase{state.PhaseResearch, state.PhaseRequirements, state.PhaseDesign, state.PhaseTasks}

// specGates gives each of them its document.
func specGates(name string) []state.Gate {
	all := make([]state.Gate, len(gates))
	for i, phase := range gates {
		all[i] = state.Gate{Phase: phase, Path: spec.Path("", name, spec.Documents[i])}
	}
	return all
}

// Start makes a new spec, on its branch, and returns its name. Nothing is
// changed unless the repository, the settings and the agent are all in order.
func (p *Project) Start(ctx context.Context, start control.Start) (string, error) {
	start, issue, err := p.withIssue(ctx, start)
	if err != nil {
		return "", err
	}
	naming, err := p.lockNaming(ctx)
	if err != nil {
		return "", err
	}
	defer naming.Close()
	s, err := p.describe(start, issue)
	if err != nil {
		return "", err
	}
	settings, err := p.preflight(ctx, p.Repo, s, start.Flags)
	if err != nil {
		return "", err
	}
	repo, err := p.chooseBranch(ctx, &s, start.Place)
	if err != nil {
		return "", err
	}
	s.CommitSpec = !start.NoCommitSpec && !repo.Ignored(ctx, s.Gates[0].Path)
	var opening []state.Body
	if !start.Triage {
		opening = append(draft.Begin(s.Headline(), start), draft.MatchSkills(ctx, repo, s.Goal, "start", nil))
	}
	if start.Quick || start.Triage {
		opening = append(opening, &state.InterviewEnded{})
	}
	return s.Name, p.create(repo, &state.SpecStarted{Spec: s}, start.Flags, settings, opening)
}

// describe turns a request into a spec that has no branch yet.
func (p *Project) describe(start control.Start, issue *state.Issue) (s state.Spec, err error) {
	s = state.Spec{
		Goal: strings.TrimSpace(start.Goal), Epic: strings.TrimPrefix(start.Epic, epicFolder), TasksSize: start.TasksSize,
		Quick: start.Quick, InPlace: start.InPlace, Push: start.Push, Demo: start.Demo, Issue: issue,
	}
	if start.Epic != "" {
		part, err := p.partOfEpic(s.Epic, start.Name)
		if err != nil {
			return s, err
		}
		start.Name, s.Goal = part.Name, cmp.Or(s.Goal, part.Goal)
	}
	switch {
	case s.Goal == "":
		return s, errors.New(`the goal is empty: say what to build, as in: flowgate start "add CSV export"`)
	case len(s.Goal) > doc.MaxSize:
		return s, fmt.Errorf("the goal is %w", doc.ErrTooLarge)
	case !slices.Contains([]string{"", "fine", "coarse"}, s.TasksSize):
		return s, fmt.Errorf("the tasks' size is fine or coarse, not %q", s.TasksSize)
	}
	folder := ""
	if start.Triage {
		folder = epicFolder
	}
	if s.Name, err = p.chooseName(folder, start.Name, s.Headline()); err != nil {
		return s, err
	}
	s.Dir, s.Gates = spec.Dir("", s.Name), specGates(s.Name)
	if start.Triage {
		s.Gates = []state.Gate{{Phase: state.PhaseEpic, Path: epic.Path("", filepath.Base(s.Name))}}
	}
	return s, nil
}

func (p *Project) chooseName(folder, given, goal string) (string, error) {
	taken := func(name string) bool {
		return exists(spec.Dir(p.Repo.Root, folder+name)) || p.Journal(folder+name).Exists()
	}
	if given == "" {
		return folder + unused(interview.Name(goal), taken), nil
	}
	if err := interview.ValidName(given); err != nil {
		return "", err
	}
	if taken(given) {
		return "", fmt.Errorf("%s exists already: resume it with `flowgate run %s`, or choose another name", given, folder+given)
	}
	return folder + given, nil
}

// unused is name, or else the first of name-2, name-3, … that is not taken.
func unused(name string, taken func(string) bool) string {
	for n, free := 2, name; ; n++ {
		if !taken(free) {
			return free
		}
		free = name + "-" + strconv.Itoa(n)
	}
}

// create writes a new spec's journal, and makes it the current one.
func (p *Project) create(repo *git.Repo, started *state.SpecStarted, flags config.Flags, settings config.Settings, opening []state.Body) (err error) {
	s := started.Spec
	if err := repo.Exclude(spec.Excludes()...); err != nil {
		return err
	}
	lock, err := p.lock(s.Name)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Release()) }()
	if p.Journal(s.Name).Exists() {
		return fmt.Errorf("%s was started just now by someone else: watch it with `flowgate attach %[1]s`", s.Name)
	}
	events := numbered(slices.Concat([]state.Body{
		started, configured(s, flags), &state.BudgetSet{Budget: decide.Budget(0, settings.Budget)},
	}, opening))
	if _, err := state.Fold(events); err != nil {
		return err
	}
	if err := lock.Create(events); err != nil {
		return err
	}
	return errors.Join(makeCurrent(repo.Root, s.Name, s.Epic), makeCurrent(p.Repo.Root, s.Name, s.Epic))
}

func configured(s state.Spec, flags config.Flags) *state.Configured {
	return &state.Configured{Flags: flags, Root: s.Root, InPlace: s.InPlace, Push: s.Push, CommitSpec: s.CommitSpec}
}

func numbered(bodies []state.Body) []state.Event {
	events := make([]state.Event, len(bodies))
	for i, body := range bodies {
		events[i] = state.Event{Seq: i + 1, At: state.Now(), Body: body}
	}
	return events
}

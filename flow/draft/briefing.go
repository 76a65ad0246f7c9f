package draft

import (
	"context"
	"maps"
	"slices"

	"flowgate/flow/agent"
	"flowgate/flow/agent/calls"
	"flowgate/flow/agent/prompt"
	"flowgate/flow/agent/reply"
	"flowgate/flow/decide"
	"flowgate/flow/ledger"
	"flowgate/spec/doc"
	"flowgate/spec/plan"
	"flowgate/state"
	"flowgate/state/config"
)

// brief opens the tasks gate, with all that approving it would set going.
func (d *Drafter) brief(ctx context.Context, phase state.Phase) error {
	builder, err := d.Calls.Agent(agent.Builder)
	if err != nil {
		return err
	}
	described := builder.Describe()
	briefing := &state.Briefing{Agent: described.Name, Sandbox: described.Sandbox, Criteria: map[string][]string{}}
	var revision *state.Revision
	var bare []prompt.Task
	d.Ledger.Look(func(s *state.State) {
		tasks := s.Document(phase)
		if revision = tasks.Latest(); len(tasks.Errors()) == 0 {
			bare = d.describe(s, d.Files.PlanAt(s, revision.Hash), briefing)
		}
	})
	briefing.Setup = d.setup(revision.Text)
	if len(briefing.Waves) > 0 && !d.Branch.Spec.InPlace {
		d.warm(ctx, briefing.Waves)
	}
	if err := d.writeCriteria(ctx, bare, briefing); err != nil {
		return err
	}
	return d.Ledger.Update(func(tx *ledger.Tx) error {
		if tasks := tx.Document(phase); tasks.Latest() == revision && tasks.Status == state.DocumentDrafted {
			tx.Record(&state.GateOpened{OfDocument: state.OfDocument{Document: phase}, Briefing: briefing})
		}
		return nil
	})
}

// describe fills a briefing in, and returns the tasks that have no criteria.
func (d *Drafter) describe(s *state.State, p *plan.Plan, b *state.Briefing) (bare []prompt.Task) {
	tasks := p.Tasks
	earlier := s.Document(state.PhaseTasks).Briefing
	for _, task := range tasks {
		switch {
		case task.Ticked:
			continue
		case task.Kind == plan.Delivery:
			b.Delivery = append(b.Delivery, task.Key)
			continue
		case task.DoneWhen != "" || task.Check.Text != "":
		case earlier != nil && earlier.Criteria[task.Key] != nil && s.Card(task.Key) != nil && s.Card(task.Key).Block == task.Block:
			b.Criteria[task.Key] = earlier.Criteria[task.Key]
		default:
			bare = append(bare, prompt.Task{Key: task.Key, Text: task.Block})
		}
		b.Open++
		if task.Check.Command != "" {
			b.Checks = append(b.Checks, state.TaskNote{Task: task.Key, Text: task.Check.Command})
		}
		if task.Check.Judged && task.Kind != plan.Red {
			b.Weak = append(b.Weak, state.TaskNote{Task: task.Key, Text: task.Check.Why})
		}
	}
	if d.Settings.Build != nil {
		b.Build = *d.Settings.Build
	}
	if b.Quality = d.Settings.Quality; b.Quality == nil {
		b.Quality = doc.QualityCommands(d.Files.Text(s, state.PhaseResearch))
	}
	if s.Before != nil {
		b.Reproduce = s.Before.Command
	}
	b.Coverage = coverage(p, doc.Criteria(d.Files.Text(s, state.PhaseRequirements)))
	b.Waves, b.Calls, b.Budget = p.Waves(), decide.ExpectedCalls(tasks, d.Settings.Evaluate == "always"), d.budget(s, b.Open)
	return bare
}

func coverage(p *plan.Plan, criteria []doc.Criterion) []state.Coverage {
	var ids []string
	for _, criterion := range criteria {
		ids = append(ids, criterion.ID)
	}
	var covered []state.Coverage
	for i, tasks := range p.Covering(ids) {
		covered = append(covered, state.Coverage{Criterion: criteria[i], Tasks: tasks})
	}
	return covered
}

// budget is a plan's own, on top of what an earlier version of it has spent.
func (d *Drafter) budget(s *state.State, open int) config.Budget {
	budget := decide.Budget(open, config.Budget{})
	if s.Accepted != "" {
		budget.Calls, budget.USD = budget.Calls+s.Spent.Calls, budget.USD+s.Spent.USD
	}
	budget.Calls, budget.USD = max(budget.Calls, s.Budget.Calls), max(budget.USD, s.Budget.USD)
	if d.Settings.Budget.Calls != 0 {
		budget.Calls = s.Budget.Calls
	}
	if d.Settings.Budget.USD != 0 {
		budget.USD = s.Budget.USD
	}
	return budget
}

// warm makes the lanes that the plan will need while a person reads it.
func (d *Drafter) warm(ctx context.Context, waves [][]string) {
	widest := len(slices.MaxFunc(waves, func(a, b []string) int { return len(a) - len(b) }))
	if tip, err := d.Branch.Tip(ctx); err == nil {
		d.Lanes.Warm(context.WithoutCancel(ctx), min(widest, d.Settings.MaxParallel)+1, tip) // one more, for reviews
	}
}

// writeCriteria asks once for the whole plan. A task that gets none is held to its own words.
func (d *Drafter) writeCriteria(ctx context.Context, bare []prompt.Task, briefing *state.Briefing) error {
	if len(bare) == 0 {
		return nil
	}
	text, err := d.Prompts.Criteria(prompt.Criteria{Spec: ledger.Read(d.Ledger, d.Files.About), Tasks: bare, Output: calls.Scratch})
	if err != nil {
		return err
	}
	written, err := d.ask(ctx, calls.Request{Role: agent.Planner, Label: "acceptance criteria", Prompt: text}, nil)
	maps.Copy(briefing.Criteria, reply.Criteria(doc.Text(written.Raw)))
	return err
}

// Outdated reports whether the settings now name other commands than the tasks gate showed.
func (d *Drafter) Outdated(s *state.State) bool {
	tasks := s.Document(state.PhaseTasks)
	if tasks == nil || tasks.Briefing == nil || s.Finished() || tasks.Status != state.DocumentOpen && tasks.Status != state.DocumentIsApproved {
		return false
	}
	return d.Settings.Setup != nil && *d.Settings.Setup != tasks.Briefing.Setup ||
		d.Settings.Build != nil && *d.Settings.Build != tasks.Briefing.Build ||
		d.Settings.Quality != nil && !slices.Equal(d.Settings.Quality, tasks.Briefing.Quality)
}

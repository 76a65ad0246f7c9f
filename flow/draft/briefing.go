package draft

import (
	"context"
	"slices"

	"flowgate/flow/agent"
	"flowgate/flow/decide"
	"flowgate/flow/ledger"
	"flowgate/spec/doc"
	"flowgate/spec/plan"
	"flowgate/state"
	"flowgate/state/config"
)

// openTasksGate opens the tasks gate, with a summary of all that approval would start.
func (d *Drafter) openTasksGate(ctx context.Context, phase state.Phase) error {
	builder, err := d.Calls.Agent(agent.Builder)
	if err != nil {
		return err
	}
	d.Checks.Project() // it runs git, so it is read before the ledger is held
	revision := ledger.Read(d.Ledger, func(s *state.State) *state.Revision { return s.Document(phase).Latest() })
	if err := d.complete(ctx, revision); err != nil {
		return err
	}
	described := builder.Describe()
	briefing := &state.Briefing{Agent: described.Name, Sandbox: described.Sandbox + " " + d.Checks.Describe()}
	err = d.Ledger.Update(func(tx *ledger.Tx) error {
		if tasks := tx.Document(phase); tasks.Latest() == revision && tasks.Status == state.DocumentDrafted {
			d.describe(tx.State, briefing)
			tx.Record(&state.GateOpened{OfDocument: state.OfDocument{Document: phase}, Briefing: briefing})
		}
		return nil
	})
	if len(briefing.Expected) > 0 {
		d.warmLanes(ctx, slices.MaxFunc(briefing.Expected, func(a, b state.Slot) int { return a.Lane - b.Lane }).Lane)
	}
	return err
}

// describe fills a briefing in from the plan's latest text and what was added to it.
func (d *Drafter) describe(s *state.State, b *state.Briefing) {
	document := s.Document(state.PhaseTasks)
	b.Subproject = s.Spec.Subproject
	b.Commands, b.Proposed = d.commands(s, document.Latest().Text)
	if b.InOrder = d.Settings.Order == "written"; len(document.Errors()) > 0 {
		return
	}
	p := d.Files.PlanAt(s, document.Latest().Hash)
	completed := p.Complete(d.assignProtectedFilesToPerson(s, p, additions(s, p), b), b.InOrder)
	completed.Tasks = withoutSkipped(document, p, completed.Tasks, b)
	d.describeCost(s, b)
	for _, refusal := range completed.Refused {
		b.Refused = append(b.Refused, state.TaskNote{Task: refusal.Task, Text: string(refusal.Field) + ": " + refusal.Why})
	}
	b.Titles = map[string]string{}
	for _, task := range completed.Tasks {
		describeTask(b, task)
		if submodule := d.Checks.Project().SubmoduleOf(task.Files); submodule != "" && !task.Ticked && task.Kind != plan.Human && !task.Checkpoint() {
			b.InSubmodule = append(b.InSubmodule, state.TaskNote{Task: task.Key, Text: submodule})
		}
		if task.Ticked && task.Check.Command != "" && s.Card(task.Key).CheckChanges(task) { // the final proof will run it
			b.Checks = append(b.Checks, state.TaskNote{Task: task.Key, Text: task.Check.Command})
		}
	}
	if s.Before != nil {
		b.Reproduce = s.Before.Command
	}
	builders := d.Settings.MaxParallel
	if s.Spec.InPlace {
		builders = 1
	}
	graph := decide.Planned(completed.Tasks, b.InOrder)
	b.Waves, b.Expected = graph.Waves(), graph.Forecast(builders)
	b.Coverage = coverage(p, doc.Criteria(d.Files.Text(s, state.PhaseRequirements)))
	b.Calls, b.Budget = decide.ExpectedCalls(completed.Tasks, d.Settings.Evaluate == "always"), d.budget(s, b.Open)
}

func describeTask(b *state.Briefing, task plan.Task) {
	if task.Supplied != nil {
		b.Additions, b.Titles[task.Key] = append(b.Additions, *task.Supplied), task.Title
	}
	switch {
	case task.Ticked:
		return
	case task.Kind == plan.Human:
		b.Human = append(b.Human, task.Key)
		return
	case task.Kind == plan.Delivery:
		b.Delivery = append(b.Delivery, task.Key)
		return
	}
	b.Open++
	if task.Check.Command != "" {
		b.Checks = append(b.Checks, state.TaskNote{Task: task.Key, Text: task.Check.Command})
	}
	if task.Check.Judged && task.Kind != plan.Red {
		b.Weak = append(b.Weak, state.TaskNote{Task: task.Key, Text: task.Check.Why})
	}
}

// additions returns what was supplied for the tasks of a plan as they now read.
// A task that has landed keeps what it was built with, so that it is not built again.
func additions(s *state.State, p *plan.Plan) (found []plan.Addition) {
	supplied := s.Document(state.PhaseTasks).Supplied.Tasks
	for _, task := range p.Tasks {
		if card := landedCard(s, task); card != nil {
			if card.Supplied != nil {
				found = append(found, *card.Supplied)
			}
		} else if addition, known := supplied[task.Fingerprint()]; known && !task.Ticked {
			found = append(found, addition)
		}
	}
	return found
}

func coverage(p *plan.Plan, criteria []doc.Criterion) []state.Coverage {
	var covered []state.Coverage
	for i, tasks := range plan.Covering(p.Tasks, criteria) {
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

// warmLanes makes the lanes of so many builders in the background, while the planner works or a person reads.
func (d *Drafter) warmLanes(ctx context.Context, lanes int) {
	if tip, err := d.Branch.Tip(ctx); err == nil && !d.Branch.Spec.InPlace {
		d.Lanes.Warm(context.WithoutCancel(ctx), lanes+1, tip) // one more, for reviews
	}
}

// Outdated reports whether the settings now name other commands, or another order, than the tasks gate showed.
func (d *Drafter) Outdated(s *state.State) bool {
	tasks := s.Document(state.PhaseTasks)
	if tasks == nil || tasks.Briefing == nil || s.Finished() || tasks.Status != state.DocumentOpen && tasks.Status != state.DocumentIsApproved {
		return false
	}
	return (d.Settings.Order == "written") != tasks.Briefing.InOrder ||
		d.Settings.Setup != nil && *d.Settings.Setup != tasks.Briefing.Setup ||
		d.Settings.Build != nil && *d.Settings.Build != tasks.Briefing.Build ||
		d.Settings.Quality != nil && !slices.Equal(d.Settings.Quality, tasks.Briefing.Quality)
}

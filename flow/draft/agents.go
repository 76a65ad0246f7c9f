package draft

import (
	"fmt"
	"slices"

	"flowgate/flow/agent"
	"flowgate/flow/decide"
	"flowgate/spec/plan"
	"flowgate/state"
)

// describeCost says in a briefing how the agents' cost is counted, or that it cannot be.
func (d *Drafter) describeCost(s *state.State, b *state.Briefing) {
	b.NoCost = s.Spent.USD == 0
	for _, role := range []agent.Role{agent.Reviewer, agent.Evaluator, agent.Builder} {
		described := d.Calls.Describe(role)
		b.NoCost = b.NoCost && described.Reports == agent.ReportsNothing
		if described.Reports == agent.ReportsTokens {
			b.CostNote = decide.EstimateNote(described.Name)
		}
	}
}

// assignProtectedFilesToPerson returns the plan's additions, with each task that names a file
// which the builder refuses to write made a person's. It notes those tasks in the
// briefing. A task whose additions a person has changed stays as they left it.
func (d *Drafter) assignProtectedFilesToPerson(s *state.State, p *plan.Plan, additions []plan.Addition, b *state.Briefing) []plan.Addition {
	builder, supplied := d.Calls.Describe(agent.Builder), s.Document(state.PhaseTasks).Supplied
	if len(builder.Protected) == 0 {
		return additions
	}
	for i, task := range p.Complete(additions, b.InOrder).Tasks {
		file := slices.IndexFunc(task.Files, builder.Refuses)
		if file < 0 || task.Ticked || task.Checkpoint() || task.Kind == plan.Delivery || landedCard(s, task) != nil || addedByRun(s, task) {
			continue
		}
		b.Protected = append(b.Protected, state.TaskNote{Task: task.Key, Text: fmt.Sprintf("%s refuses to write %s", builder.Name, task.Files[file])})
		if supplied.Amended[p.Tasks[i].Fingerprint()] {
			continue
		}
		j := slices.IndexFunc(additions, func(a plan.Addition) bool { return a.Task == task.Key })
		if j < 0 {
			j, additions = len(additions), append(additions, plan.Addition{Task: task.Key})
		}
		additions[j].Kind = string(plan.Human)
	}
	return additions
}

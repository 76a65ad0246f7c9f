package specfiles

import (
	"fmt"

	"flowgate/spec/index"
	"flowgate/spec/plan"
	"flowgate/state"
)

// Entry is what the index says of a spec.
func Entry(s *state.State) index.Entry {
	const goalRunes = 300
	p := s.Progress()
	entry := index.Entry{
		Name: s.Spec.Name, Goal: fmt.Sprintf("%.*s", goalRunes, s.Spec.Goal), Phase: string(s.Phase()), Branch: s.Spec.Branch, Tip: s.Tip(), Epic: s.Spec.Epic,
		Done: p.Done, Total: p.Total, Finished: s.Finished(), Updated: s.Updated,
	}
	if tasks := s.Document(state.PhaseTasks); len(s.Cards) == 0 && tasks != nil && tasks.Latest() != nil {
		entry.Done, entry.Total = ticked(tasks.Latest().Bytes())
	}
	if s.Spec.Foreign {
		entry.Plan = s.Spec.Gates[0].Path
	}
	if needs := s.Needs(); len(needs) > 0 && !entry.Finished {
		entry.Waiting = needs[0].Text
	}
	return entry
}

// ticked counts the tasks of a plan that is not in force yet, as its cards will.
func ticked(raw []byte) (done, total int) {
	p, err := plan.Parse(raw)
	if err != nil {
		return 0, 0
	}
	for _, task := range p.Tasks {
		if task.Ticked {
			done++
		}
		if task.Ticked || task.Kind != plan.Delivery {
			total++
		}
	}
	return done, total
}

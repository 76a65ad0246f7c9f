package specfiles

import (
	"slices"

	"flowgate/spec/doc"
	"flowgate/spec/plan"
	"flowgate/state"
)

// PlanInForce reports whether the cards come from the plan's present text. While
// they don't, an edit awaits approval, and the file is left as its author wrote it.
func PlanInForce(s *state.State) bool {
	tasks := s.Document(state.PhaseTasks)
	return tasks != nil && tasks.Latest() != nil && tasks.Latest().Hash == s.Accepted
}

// Plan is the accepted plan.
func (f *Files) Plan(s *state.State) *plan.Plan { return f.PlanAt(s, s.Accepted) }

// PlanAt is the revision of the plan with a hash, which must have passed lint.
// One parse serves its gate, its acceptance and the run.
func (f *Files) PlanAt(s *state.State, hash string) *plan.Plan {
	return f.parsed.get(hash, func() *plan.Plan {
		p, _ := plan.Parse(s.Document(state.PhaseTasks).Revision(hash).Bytes()) // it passed lint
		return p
	})
}

// Landing is a change to the ticks that is about to be recorded.
type Landing struct{ Tick, Untick []string }

// Ticked is the accepted plan with the run's ticks and added tasks. It is made
// from the journal each time, so no crash and no agent can put it out of step.
func (f *Files) Ticked(s *state.State, landing Landing) []byte {
	p, e := f.Plan(s), edits(s, func(c *state.Card) bool {
		return (c.Status == state.Done || slices.Contains(landing.Tick, c.Key)) && !slices.Contains(landing.Untick, c.Key)
	})
	f.tickedMu.Lock()
	defer f.tickedMu.Unlock()
	if !f.ticked.matches(p, e) {
		f.ticked = edited{p, e, p.Edit(e)}
	}
	return f.ticked.raw
}

// edited is a plan with edits. A landing needs the same one twice: for its
// commit, and then for the disk.
type edited struct {
	plan  *plan.Plan
	edits plan.Edits
	raw   []byte
}

func (cached edited) matches(p *plan.Plan, e plan.Edits) bool {
	return cached.plan == p && slices.Equal(cached.edits.Tick, e.Tick) && slices.Equal(cached.edits.Untick, e.Untick) && slices.Equal(cached.edits.Insert, e.Insert)
}

func edits(s *state.State, done func(*state.Card) bool) plan.Edits {
	var e plan.Edits
	for _, card := range s.Cards {
		isDone := done(card)
		switch {
		case isDone && !card.Ticked:
			e.Tick = append(e.Tick, card.Key)
		case !isDone && card.Ticked:
			e.Untick = append(e.Untick, card.Key)
		}
		if card.Origin != nil {
			e.Insert = append(e.Insert, plan.Insertion{After: card.Origin.After, Key: card.Key, Block: card.Block, Done: isDone})
		}
		if !isDone && card.Landed.IsZero() {
			continue // its fixes land with it
		}
		after := card.Key
		for _, fix := range card.Fixes {
			e.Insert, after = append(e.Insert, plan.Insertion{After: after, Key: fix.ID, Block: fix.Block, Done: isDone}), fix.ID
		}
	}
	return e
}

// differsOnlyByRun reports whether a text is the accepted plan with only some of
// the run's own changes, as a commit or a crash can leave it: no person's edit.
func (f *Files) differsOnlyByRun(s *state.State, raw []byte) bool {
	found, err := plan.Parse(raw)
	return err == nil && PlanInForce(s) && doc.Text(f.Plan(s).Edit(editsIn(s, found))) == doc.Text(raw)
}

// BeforeEdit is the accepted plan as the author of a later text found it, with
// the run's own changes, so that a comparison shows only theirs.
func BeforeEdit(s *state.State, later *state.Revision) string {
	accepted := s.Document(state.PhaseTasks).Revision(s.Accepted)
	found, err := plan.Parse(later.Bytes())
	if err != nil {
		return accepted.Text
	}
	p, _ := plan.Parse(accepted.Bytes()) // it passed lint
	return doc.Text(p.Edit(editsIn(s, found)))
}

// editsIn are those of the run's changes that a text has.
func editsIn(s *state.State, found *plan.Plan) plan.Edits {
	ticked := map[string]bool{}
	for _, task := range found.Tasks {
		ticked[task.Key] = task.Ticked
	}
	e := edits(s, func(c *state.Card) bool { return c.Status == state.Done && (ticked[c.Key] || c.Ticked) })
	e.Insert = slices.DeleteFunc(e.Insert, func(i plan.Insertion) bool {
		_, has := ticked[i.Key]
		return !has
	})
	return e
}

// NextID returns an id for a task that follows from another. Reserved ids are
// about to be used.
func (f *Files) NextID(s *state.State, parent string, reserved ...string) string {
	return f.Plan(s).NextID(parent, func(id string) bool { return s.Owner(id) != nil || slices.Contains(reserved, id) })
}

// IsOwnPlan reports whether a text is one that a spec's plan has had, with or without the run's ticks.
func IsOwnPlan(s *state.State, raw []byte) bool {
	tasks := s.Document(state.PhaseTasks)
	return tasks.Revision(Revision(raw, true).Hash) != nil || new(Files).differsOnlyByRun(s, raw)
}

package state

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"flowgate/spec/doc"
	"flowgate/spec/plan"
)

// Supplied is all that the planner and people have added to any revision of a plan.
type Supplied struct {
	Tasks    map[string]plan.Addition // by plan.Task.Fingerprint; empty if the planner had nothing to add
	Amended  map[string]bool          // the tasks whose additions a person has changed, likewise
	Commands *Commands                // nil until the planner has been asked for them
}

// PlanCompleted records additions to the plan: the planner's, or with By, a
// person's change to them. They replace earlier ones for the same tasks.
type PlanCompleted struct {
	Tasks    map[string]plan.Addition `json:"tasks,omitzero"` // by plan.Task.Fingerprint
	Commands *Commands                `json:"commands,omitzero"`
	By       string                   `json:"by,omitzero"`
}

func (e *PlanCompleted) apply(s *State, _ time.Time) error {
	return OfDocument{PhaseTasks}.change(s, func(d *Document) {
		if d.Supplied.Tasks == nil {
			d.Supplied.Tasks, d.Supplied.Amended = map[string]plan.Addition{}, map[string]bool{}
		}
		maps.Copy(d.Supplied.Tasks, e.Tasks)
		for task := range e.Tasks {
			d.Supplied.Amended[task] = e.By != ""
		}
		if e.Commands != nil {
			d.Supplied.Commands = e.Commands
		}
	})
}

// digest identifies what a briefing adds to the plan's text. It is empty if that is nothing.
func (b *Briefing) digest() string {
	if len(b.Additions)+len(b.Skipped) == 0 && b.Proposed.Equal(Commands{}) {
		return ""
	}
	added := fmt.Appendf(nil, "%q", b.Proposed)
	for _, addition := range b.Additions {
		added = fmt.Appendf(added, "%q%q", addition.Task, addition.Lines())
	}
	for _, skipped := range b.Skipped {
		added = fmt.Appendf(added, "skip %q", skipped.Task)
	}
	return doc.Hash(string(added))
}

// unresolved leaves out lint's warnings of a missing check for the tasks that were given one.
// If a person drops that check again, Weak lists the task.
func (b *Briefing) unresolved(problems []Problem) []Problem {
	checked := map[string]bool{}
	for _, addition := range b.Additions {
		checked[addition.Task] = addition.Verify != ""
	}
	return slices.DeleteFunc(slices.Clone(problems), func(p Problem) bool { return !p.Error && checked[plan.JudgedTask(p.Message)] })
}

// Accept returns the event that puts an approved plan in force, with what its gate added.
func (b *Briefing) Accept(hash string, p *plan.Plan) *PlanAccepted {
	return &PlanAccepted{
		Hash: hash, Phases: p.Phases, Tasks: p.Complete(b.Additions, b.InOrder).Tasks,
		Commands: b.Commands, Additions: b.Digest, InOrder: b.InOrder,
	}
}

// InForce reports whether the run has the briefing's commands, additions and order.
func (b *Briefing) InForce(s *State) bool {
	return s.Commands.Equal(b.Commands) && s.Additions == b.Digest && s.InOrder == b.InOrder
}

// GateHash names all that an approval of the document would cover: its text, and
// for a plan, what was added to it.
func (d *Document) GateHash() string {
	if d.Briefing == nil || d.Briefing.Digest == "" {
		return d.Latest().Hash
	}
	return doc.Hash(d.Latest().Hash + d.Briefing.Digest)
}

// CallLength is the length of one agent call in a Slot.
const CallLength = 10

// Slot is a task's place in the expected timeline.
type Slot struct {
	Task     string `json:"task"`
	Lane     int    `json:"lane,omitzero"` // from 1; 0 if it needs no builder
	Start    int    `json:"start,omitzero"`
	Build    int    `json:"build,omitzero"` // the length of each step
	Check    int    `json:"check,omitzero"`
	Evaluate int    `json:"evaluate,omitzero"`
	Longest  bool   `json:"longest,omitzero"` // it is on the longest chain
}

// End is when the task is proven.
func (s Slot) End() int { return s.Start + s.Build + s.Check + s.Evaluate }

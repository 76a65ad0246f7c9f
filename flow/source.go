package flow

import (
	"cmp"
	"fmt"

	"flowgate/flow/specfiles"
	"flowgate/spec"
	"flowgate/spec/doc"
	"flowgate/spec/plan"
	"flowgate/state"
)

// sourceAt returns the file at a path as a source, or nothing unless it is a
// document that a planner must first turn into a plan.
func (p *Project) sourceAt(path string) state.Source {
	raw, err := doc.Read(specfiles.Path(p.Repo.Root, path))
	if err != nil {
		return state.Source{} // reading it as a plan reports why
	}
	if parsed, err := plan.Parse(raw); err != nil || parsed.Dialect != plan.Document {
		return state.Source{}
	}
	return state.Source{Path: path, Hash: doc.Hash(doc.Text(raw))}
}

// specFrom finds the spec that was written from a source, or an unused name for
// one. A source that has changed gets a new spec: the old plan may no longer say what it says.
func (p *Project) specFrom(source state.Source, name string) target {
	return target{source: source, name: unused(name, func(name string) bool {
		s, err := p.Journal(name).Spec()
		return p.isSpec(name) && (err != nil || s.Source != source)
	})}
}

// toConvert returns the events that open a spec whose plan is yet to be written from a source.
func (p *Project) toConvert(t target) (*state.SpecStarted, []state.Body, error) {
	raw, err := doc.Read(specfiles.Path(p.Repo.Root, t.source.Path))
	if err != nil {
		return nil, nil, err
	}
	s := state.Spec{
		Name: t.name, Dir: spec.Dir("", t.name), Root: p.Repo.Root, Foreign: true, Source: t.source, CommitSpec: true,
		Goal:  cmp.Or(goalIn([]string{doc.Text(raw)}), fmt.Sprintf("Carry out %s", t.source.Path)),
		Gates: []state.Gate{{Phase: state.PhaseTasks, Path: spec.Path("", t.name, spec.Tasks)}},
	}
	return &state.SpecStarted{Spec: s}, []state.Body{&state.InterviewEnded{}}, nil
}

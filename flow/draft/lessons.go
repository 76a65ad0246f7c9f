package draft

import (
	"flowgate/flow/ledger"
	"flowgate/flow/specfiles"
	"flowgate/spec/experience"
	"flowgate/state"
)

// planningLessons returns the experience library's planning entries that are relevant to the goal and the design.
func (d *Drafter) planningLessons() (lessons []string, err error) {
	const budget = 3 << 10
	library, err := d.Files.Library()
	if err != nil {
		return nil, err
	}
	text := ledger.Read(d.Ledger, func(s *state.State) string { return s.Spec.Goal + "\n" + d.Files.Text(s, state.PhaseDesign) })
	for _, entry := range specfiles.Experience(library.Match(experience.Query{Text: text, Kinds: []experience.Kind{experience.Planning}}, budget)) {
		lessons = append(lessons, entry.String())
	}
	return lessons, nil
}

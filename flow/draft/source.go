package draft

import (
	"fmt"
	"strings"

	"flowgate/spec/doc"
	"flowgate/spec/plan"
	"flowgate/state"
)

var (
	finishedWork = doc.Pattern(`(?i)\[x\]|[✓✔✅☑]|~~|\b(?:done|completed?|finished|shipped|implemented|already)\b|:\s*true\b|已完成`)
	criteriaName = doc.Pattern(`(?i)done when|definition of done`)
)

// keepsSourceTicks reports whether the planner's ticks stand, as a copy of those in
// the source. They do only before any task has run, and never for a source with
// no sign of finished work: a planner's claim alone makes no task done.
func (req *writeRequest) keepsSourceTicks(s *state.State) bool {
	return req.Source != nil && len(s.Cards) == 0 && finishedWork().MatchString(criteriaName().ReplaceAllString(req.Source.Text, ""))
}

// sourceNotes tell the person at the gate that the plan is not their own text,
// and which tasks the planner took to be finished.
func sourceNotes(source string, written []byte) []state.Problem {
	notes := []state.Problem{{Line: 1, Message: fmt.Sprintf("%s could not be run as it is, so the planner wrote this plan from it; check that nothing is missing", source)}}
	p, err := plan.Parse(written)
	if err != nil {
		return notes // lint reports it
	}
	var ticked []string
	for _, task := range p.Tasks {
		if task.Ticked {
			ticked = append(ticked, task.Key)
		}
	}
	if len(ticked) > 0 {
		notes = append(notes, state.Problem{Line: 1, Message: "ticked as finished, and so not built: " + strings.Join(ticked, ", ")})
	}
	return notes
}

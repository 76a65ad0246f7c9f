package narrate

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"flowgate/flow/analyze"
	"flowgate/flow/proc"
	"flowgate/spec/plan"
	"flowgate/state"
	"flowgate/ui/text"
)

// ProposedCommands returns the project's commands that were added at the gate.
func ProposedCommands(b *state.Briefing) []plan.Line {
	all := []plan.Line{
		{Field: plan.AddedSetup, Value: b.Proposed.Setup},
		{Field: plan.AddedBuild, Value: b.Proposed.Build},
		{Field: plan.AddedQuality, Value: strings.Join(b.Proposed.Quality, "\n")},
	}
	return slices.DeleteFunc(all, func(l plan.Line) bool { return l.Value == "" })
}

// Added says in a few words how much was added to a plan, or nothing.
func Added(b *state.Briefing) string {
	var parts []string
	if n := len(b.Additions); n > 0 {
		parts = append(parts, "what the plan lacks for "+text.Plural(n, "task"))
	}
	for _, line := range ProposedCommands(b) {
		parts = append(parts, "the project's "+string(line.Field))
	}
	return strings.Join(parts, ", ")
}

// Forecast says how long a plan's tasks are expected to take.
func Forecast(b *state.Briefing) string {
	forecast := analyze.Forecast(b.Expected)
	length, inOrder := int(math.Ceil(forecast.Length)), int(math.Ceil(forecast.InOrder))
	said := "The tasks take about as long as " + text.Plural(length, "agent call") + " in a row"
	if length < inOrder {
		said += "; one at a time it would be " + strconv.Itoa(inOrder)
	}
	return said + "."
}

// additions marks each line that is not the plan's own with a plus.
func additions(b *state.Briefing) (out lines) {
	if b.InOrder {
		out.add("  Tasks run one at a time, in their written order.")
	}
	if Added(b) != "" {
		out.add("  Added to the plan, and covered by your approval; `flowgate amend` changes or drops each:")
	}
	list := func(task string, line plan.Line) {
		out.block("    + "+strings.TrimSpace(text.Line(task)+" "+string(line.Field))+": ", proc.Display(line.Value))
	}
	for _, line := range ProposedCommands(b) {
		list("", line)
	}
	for _, addition := range b.Additions {
		for _, line := range addition.Lines() {
			list(addition.Task, line)
		}
	}
	if len(b.Refused) > 0 {
		out.add("  These lines of the planner's were not used:")
	}
	for _, refused := range b.Refused {
		out.add("    %s %s", refused.Task, refused.Text)
	}
	return out
}

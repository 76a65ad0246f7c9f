package draft

import (
	"cmp"
	"slices"

	"flowgate/spec/doc"
	"flowgate/spec/plan"
	"flowgate/state"
)

// commands returns the project's commands, and those among them that were proposed.
func (d *Drafter) commands(s *state.State, planText string) (all, proposed state.Commands) {
	return d.Checks.Commands(planText, d.proposal(s, planText), d.researchedQuality(s))
}

// researchedQuality leaves out a row that holds a file's name or a placeholder.
func (d *Drafter) researchedQuality(s *state.State) []string {
	return slices.DeleteFunc(doc.QualityCommands(d.Files.Text(s, state.PhaseResearch)), func(command string) bool {
		return plan.ParseCheck(plan.AsCode(command)).Command == ""
	})
}

// proposal is what the planner or a person has supplied for this spec. Until they have, it is
// what the research found, and otherwise what is remembered from an earlier spec.
func (d *Drafter) proposal(s *state.State, planText string) state.Commands {
	if tasks := s.Document(state.PhaseTasks); tasks != nil && tasks.Supplied.Commands != nil {
		return *tasks.Supplied.Commands
	}
	var researched state.Commands
	install, build := doc.SetupCommands(d.Files.Text(s, state.PhaseResearch))
	for field, lines := range map[plan.Field][]string{plan.AddedSetup: install, plan.AddedBuild: build} {
		for _, line := range lines {
			_ = addCommand(&researched, plan.Line{Field: field, Value: plan.AsCode(line)}) // an unusable row is no proposal
		}
	}
	return withDefaults(researched, d.Checks.Known(planText).Proposed)
}

// withDefaults fills in the commands that one proposal lacks from another.
func withDefaults(first, second state.Commands) state.Commands {
	if len(first.Quality) == 0 {
		first.Quality = second.Quality
	}
	first.Setup, first.Build = cmp.Or(first.Setup, second.Setup), cmp.Or(first.Build, second.Build)
	return first
}

// setupKnown reports whether flowgate knows how to prepare a lane without asking the planner.
func (d *Drafter) setupKnown(s *state.State) bool {
	all, _ := d.commands(s, d.planText(s))
	return d.Settings.Setup != nil || s.Spec.InPlace || all.Setup != "" || !d.Checks.Project().NeedsInstalling()
}

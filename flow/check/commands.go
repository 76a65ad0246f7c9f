package check

import (
	"context"
	"slices"

	"flowgate/flow/detect"
	"flowgate/flow/git"
	"flowgate/state"
)

// Known is what earlier specs have found out about a project's commands.
type Known struct {
	Layout   string         `json:"layout"`            // of the project, when the rest was true
	Asked    bool           `json:"asked,omitzero"`    // the planner has been asked for commands
	Proposed state.Commands `json:"proposed,omitzero"` // by an agent or a person, and seen to run
	Approved state.Commands `json:"approved,omitzero"` // all that the last run used
}

func (r *Runner) memory() git.Memory[Known] {
	return git.MemoryOf[Known](r.Repo, "commands"+r.Subproject)
}

// Project is what the checkout showed of the project when it was first asked.
func (r *Runner) Project() *detect.Project {
	r.readProject.Do(func() { r.project = detect.Read(context.Background(), r.Repo, r.Subproject) })
	return r.project
}

// Known returns what is remembered, or nothing if the project has changed since or a plan needs other parts of it.
func (r *Runner) Known(plan string) Known {
	if known, _ := r.memory().Load(); known.Layout == r.Project().Layout(plan) {
		return known
	}
	return Known{}
}

// Commands returns the project's commands for a plan, and the part of a proposal that is among them. A setting
// comes first, then the research's quality commands, then the proposal, and last what the project's files show.
func (r *Runner) Commands(plan string, proposal state.Commands, researched []string) (all, proposed state.Commands) {
	all = r.Project().Commands(plan)
	choose := func(command *string, setting *string, proposal string) (used string) {
		switch {
		case setting != nil:
			*command = *setting
		case proposal != "" && proposal != *command:
			*command, used = proposal, proposal
		}
		return used
	}
	proposed.Setup, proposed.Build = choose(&all.Setup, r.Settings.Setup, proposal.Setup), choose(&all.Build, r.Settings.Build, proposal.Build)
	switch {
	case r.Settings.Quality != nil:
		all.Quality = r.Settings.Quality
	case len(researched) > 0:
		all.Quality = researched
	case len(proposal.Quality) > 0:
		all.Quality, proposed.Quality = proposal.Quality, proposal.Quality
	}
	return all, proposed
}

// remember keeps for later specs the approved commands that a baseline has shown to work.
func (r *Runner) remember(found Survey) {
	var known Known
	var plan string
	r.Ledger.View(func(s *state.State) {
		tasks := s.Document(state.PhaseTasks)
		known = Known{Asked: tasks.Supplied.Commands != nil, Proposed: tasks.Briefing.Proposed, Approved: s.Commands}
		plan = r.Files.Text(s, state.PhaseTasks)
	})
	known.Asked, known.Layout = known.Asked || r.Known(plan).Asked, r.Project().Layout(plan)
	// The research's quality commands are not among the proposed ones, but are as worth keeping.
	if r.Settings.Quality == nil && !slices.Equal(known.Approved.Quality, r.Project().Commands(plan).Quality) {
		known.Proposed.Quality = known.Approved.Quality
	}
	for _, result := range found.Results {
		const notFound = 127
		if result.Command == known.Proposed.Build && !result.Green() {
			known.Proposed.Build, known.Asked = "", false
		}
		if result.Exit == notFound {
			known.Proposed.Quality = slices.DeleteFunc(slices.Clone(known.Proposed.Quality), func(command string) bool { return command == result.Command })
		}
	}
	if found.Fault != nil {
		known = Known{Approved: known.Approved}
	}
	_ = r.memory().Store(known) // without it, the next spec finds the commands again
}

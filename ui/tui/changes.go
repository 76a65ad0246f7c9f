package tui

import (
	tea "github.com/charmbracelet/bubbletea"

	"flowgate/state"
	"flowgate/ui/changes"
	"flowgate/ui/kit"
)

// changesActions lead from the run to its changes, and from there to the pull request.
func (a *app) changesActions() []kit.Action {
	s := a.session
	at := func(place state.Phase) bool { return s != nil && a.overlay == nil && s.screenName() == place }
	// The run screen opens pull requests, and shows how that goes.
	pullRequest := func() (kit.Action, bool) { return kit.Find(s.screenOf(state.PhaseRun).Actions(), "P") }
	return []kit.Action{
		{Keys: kit.Keys("c"), Short: "changes", Help: "From the run, review the branch's changes and ask for more",
			When: func() bool { return at(state.PhaseRun) && s.visitable(changes.Phase) }, Do: kit.Do(func() { a.visit(changes.Phase) })},
		{Keys: kit.Keys("P"), Short: "pull request", Help: "From the changes, open a pull request", Changes: true,
			When: func() bool {
				if !at(changes.Phase) {
					return false
				}
				_, offered := pullRequest()
				return offered
			},
			Do: func() tea.Cmd {
				action, _ := pullRequest() // When has just found it
				a.visit(state.PhaseRun)
				return action.Do()
			}},
	}
}

// openOnChanges starts on the changes while a request is on its way to the gate.
func (s *session) openOnChanges() {
	if st := s.c.State; st.Changes.Pending() && st.Phase() == state.PhaseRun {
		s.visit(changes.Phase)
	}
}

// needsElsewhere is what waits for a person, less what the screen in view shows itself.
func (a *app) needsElsewhere() []state.Need {
	s := a.session
	if a.overlay != nil || s.visiting != changes.Phase {
		return s.needs
	}
	var elsewhere []state.Need
	for _, need := range s.needs {
		if need.Kind != state.NeedApproval || s.c.State.OpenProposal() == nil {
			elsewhere = append(elsewhere, need)
		}
	}
	return elsewhere
}

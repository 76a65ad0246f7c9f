package tui

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"flowgate/flow/control"
	"flowgate/state"
	"flowgate/ui/board"
	"flowgate/ui/changes"
	"flowgate/ui/home"
	"flowgate/ui/kit"
	"flowgate/ui/library"
	"flowgate/ui/pull"
	"flowgate/ui/theme"
)

// actions are the app's own. A screen's action with the same key takes precedence.
func (a *app) actions() []kit.Action {
	s := a.session
	attached := func() bool { return s != nil }
	continues := func() bool {
		return attached() && !s.c.Guide().StopsOnQuit && (s.c.State.Busy || !s.c.State.Finished())
	}
	paused := func() bool { return attached() && s.c.State.Pause != nil }
	hasNeighbour := func(step int) func() bool { return func() bool { return attached() && s.neighbour(step) != "" } }
	goToNeighbour := func(step int) func() tea.Cmd { return kit.Do(func() { a.visit(s.neighbour(step)) }) }
	elsewhere := func() bool { return a.overlay != nil || attached() && s.visiting != "" }
	return append(a.changesActions(), []kit.Action{
		{Keys: kit.Keys("esc"), Short: "return", Help: "Return to the present phase", When: elsewhere, Do: kit.Do(a.back)},
		{Keys: kit.Keys("esc"), Help: "Detach, and list all specs", When: func() bool { return attached() && !elsewhere() }, Do: a.leave},
		{Keys: kit.Keys("["), Help: "Look at the phase before", When: hasNeighbour(-1), Do: goToNeighbour(-1)},
		{Keys: kit.Keys("]"), Help: "Look at the phase after", When: hasNeighbour(1), Do: goToNeighbour(1)},
		{Keys: kit.Keys("w"), Help: "Read what happened", When: attached, Do: kit.Do(func() { a.overlay = newHistoryPage(s.c, &s.history, false) })},
		a.pullAction(),
		{Keys: kit.Keys("L"), Help: "Browse the experience library", Do: kit.Do(func() { a.overlay = library.New(a.context()) })},
		{Keys: kit.Keys("ctrl+r"), Help: "Resume the paused spec, or raise its budget", When: paused, Changes: true, Do: a.resume},
		{Keys: kit.Keys("ctrl+r"), Help: "Start the background process again", When: func() bool { return attached() && s.c.Gone && !paused() }, Changes: true, Do: func() tea.Cmd { return a.open(a.result.Name, false) }},
		{Help: "Switch between the light and the dark theme", Do: kit.Do(a.switchTheme)},
		{Keys: kit.Keys("ctrl+p"), Help: "Find any action by name", Motion: true, Do: a.palette},
		{Keys: kit.Keys("q", "ctrl+c"), Short: "detach", Help: "Detach and quit; the work continues", When: continues, Do: quit},
		{Keys: kit.Keys("q", "ctrl+c"), Short: "quit", Help: "Quit", When: func() bool { return !continues() }, Do: quit},
		{Keys: kit.Keys("?", "f1"), Short: "help", Help: "List the keys", Do: kit.Do(a.help)},
	}...)
}

func quit() tea.Cmd { return tea.Quit }

// back closes the page on top, or else returns to the present phase.
func (a *app) back() {
	if page, ok := a.overlay.(*textPage); ok {
		a.overlay = page.under
	} else if a.overlay != nil {
		a.overlay = nil
	} else if s := a.session; s != nil && s.visiting != changes.Phase && s.c.State.OpenProposal() != nil {
		s.visiting = changes.Phase // the gate of the requested changes is there
	} else if s != nil {
		s.visiting = ""
	}
}

func (a *app) visit(phase state.Phase) {
	a.overlay = nil
	a.session.visit(phase)
}

func (a *app) resume() tea.Cmd {
	if a.session.c.Gone {
		return a.open(a.result.Name, true)
	}
	if a.session.c.State.Pause.Reason == state.PausedBudget {
		return board.Raise(a.session.c)
	}
	return a.session.c.Send(control.Command{Verb: control.Resume})
}

// resumeHint says what ctrl+r does about a pause.
func resumeHint(c *kit.Context) string {
	if c.State.Pause.Reason == state.PausedBudget && !c.Gone {
		return "raise the budget"
	}
	return "resume"
}

func (a *app) switchTheme() {
	a.theme = theme.New(!a.theme.Dark, a.theme.Profile)
	a.Theme = "dark" // any fixed theme will do: it stops a late reply about the terminal's background from undoing the switch
}

func (a *app) helpIsOpen() bool {
	page, ok := a.overlay.(*textPage)
	return ok && page.title == helpTitle
}

func (a *app) help() {
	if a.helpIsOpen() {
		a.back()
		return
	}
	help := newHelp(a.context(), a.shown.Actions(), a.actions())
	help.under, a.overlay = a.overlay, help
}

func (a *app) palette() tea.Cmd {
	c := a.context()
	var choices []kit.Choice
	for _, action := range slices.Concat(a.shown.Actions(), a.actions(), a.visits()) {
		if action.Motion || !action.Applies() {
			continue
		}
		choices = append(choices, kit.Choice{Label: action.Help, Note: strings.Join(action.KeyNames(), " "), Do: func() tea.Cmd {
			// The spec may have moved on while the palette was open.
			if !action.Applies() {
				return kit.Say("That no longer applies")
			}
			return c.Take(action)
		}})
	}
	return c.Pick("Actions", choices)
}

func (a *app) visits() []kit.Action {
	var visits []kit.Action
	if s := a.session; s != nil {
		for _, phase := range phases(s.c.State) {
			visits = append(visits, kit.Action{
				Help: "Look at a phase: " + string(phase),
				When: func() bool { return s.visitable(phase) && phase != s.headerPhase() },
				Do:   kit.Do(func() { a.visit(phase) }),
			})
		}
	}
	return visits
}

// KeyTable is one screen's actions.
type KeyTable struct {
	Screen  string
	Actions []kit.Action
}

// KeyTables lists every screen's keys, for the docs. Read only their Keys,
// KeyNames, Help and Changes: they are made with an empty state, and must not be run.
func KeyTables() []KeyTable {
	c := &kit.Context{State: new(state.State), Theme: theme.New(true, termenv.Ascii), Width: minWidth, Height: minHeight}
	return []KeyTable{
		{"Everywhere", new(app).actions()},
		{"Home", home.New(c, nil, nil).Actions()},
		{"New spec", home.New(c, nil, &control.Start{}).Actions()},
		{"Interview", newScreen(c, state.PhaseInterview).Actions()},
		{"While agents write", newScreen(c, writing).Actions()},
		{"Gate", newScreen(c, state.PhaseTasks).Actions()},
		{"Run", newScreen(c, state.PhaseRun).Actions()},
		{"Changes", newScreen(c, changes.Phase).Actions()},
		{"Pull request", pull.New(c).Actions()},
		{"Experience library", library.New(c).Actions()},
	}
}

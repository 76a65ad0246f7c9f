package home

import (
	"cmp"
	"errors"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/control"
	"flowgate/interview"
	"flowgate/ui/kit"
)

// field is a row of the form.
type field int

const (
	goalField field = iota
	intentField
	nameField
	placeField
	pushField
	sizeField
	fields
)

// size is a choice of the Size row.
type size struct {
	job  control.Size
	epic bool
}

var sizes = []size{{}, {job: control.Small}, {job: control.Full}, {epic: true}}

type repoInspected struct {
	repo control.RepoStatus
	err  error
}

// form asks for a new spec. Only its goal is needed.
type form struct {
	c       *kit.Context
	project Project
	leave   func() tea.Cmd
	starter

	request    control.Start // all but the goal and the name
	goal, name *kit.Input
	focus      field
	repo       control.RepoStatus
	shown      bool
	rows       []field // the field on each line, or -1

	classified string // the goal that verdict is for
	verdict    interview.Verdict
}

func newForm(c *kit.Context, project Project, leave func() tea.Cmd) *form {
	return &form{
		c: c, project: project, leave: leave, verdict: interview.Classify(""),
		goal: kit.NewInput("What should be built or fixed? Type or paste.", true), name: kit.NewInput("", false),
	}
}

func (f *form) fill(start control.Start) {
	f.request = start
	f.goal.Set(start.Goal)
	f.name.Set(start.Name)
}

// input is the text field that has the focus, or nil.
func (f *form) input() *kit.Input {
	switch f.focus {
	case goalField:
		return f.goal
	case nameField:
		return f.name
	default:
		return nil
	}
}

// Typing holds on every row, so that no stray letter leaves the form.
func (f *form) Typing() bool   { return true }
func (f *form) Blank() bool    { return f.input() == nil || f.input().Value() == "" }
func (f *form) Animated() bool { return f.starting() }

func (f *form) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case kit.Changed:
		arrived := msg.Shown && !f.shown
		if f.shown = msg.Shown; arrived {
			return f.inspectRepo()
		}
	case repoInspected:
		if f.repo = msg.repo; msg.err != nil {
			return kit.Fail(msg.err)
		}
	case started:
		return f.finish(msg)
	case tea.KeyMsg:
		f.write(msg)
	case tea.MouseMsg:
		if kit.Clicked(msg) && msg.Y < len(f.rows) && f.rows[msg.Y] >= 0 {
			if f.focus == f.rows[msg.Y] {
				f.cycle(1)
			}
			f.focus = f.rows[msg.Y]
		}
	}
	return nil
}

func (f *form) write(key tea.KeyMsg) {
	switch name := key.String(); {
	case f.starting():
	case f.input() != nil:
		f.input().Press(key)
	case name == " " || name == "l":
		f.cycle(1)
	case name == "h":
		f.cycle(-1)
	}
}

func (f *form) inspectRepo() tea.Cmd {
	ctx := f.c.Ctx
	return func() tea.Msg {
		repo, err := f.project.RepoStatus(ctx)
		return repoInspected{repo, err}
	}
}

func (f *form) Actions() []kit.Action {
	choosing := func() bool { return f.input() == nil }
	// In a goal of several lines, the arrows move its cursor.
	arrows := func() bool { return f.focus != goalField || !f.goal.Multiline() }
	step := func(by field) func() tea.Cmd { return kit.Do(func() { f.focus = (f.focus + by + fields) % fields }) }
	return []kit.Action{
		{Keys: kit.Keys("enter"), Short: "start", Help: "Start the spec", Changes: true, Do: f.submit},
		{Keys: kit.Keys("tab"), Short: "next field", Help: "Go to the next field", Motion: true, Do: step(1)},
		{Keys: kit.Keys("shift+tab"), Help: "Go to the field before", Motion: true, Do: step(-1)},
		{Keys: kit.Keys("down"), Help: "Move down", When: arrows, Motion: true, Do: step(1)},
		{Keys: kit.Keys("up"), Help: "Move up", When: arrows, Motion: true, Do: step(-1)},
		{Keys: kit.Keys("right", " "), Short: "change", Help: "Take the next choice", When: choosing, Motion: true, Do: kit.Do(func() { f.cycle(1) })},
		{Keys: kit.Keys("left"), Help: "Take the choice before", When: choosing, Motion: true, Do: kit.Do(func() { f.cycle(-1) })},
		{Keys: kit.Keys("ctrl+j"), Short: "new line", Help: "Break the line in the goal", When: func() bool { return f.focus == goalField }, Motion: true, Do: kit.Do(func() { f.write(tea.KeyMsg{Type: tea.KeyCtrlJ}) })},
		{Keys: kit.Keys("esc"), Short: "back", Help: "Return to the list, and keep what was typed", Do: f.leave},
	}
}

func (f *form) cycle(by int) {
	switch f.focus {
	case intentField:
		f.request.Intent = nextChoice(append([]interview.Intent{""}, interview.Intents...), f.request.Intent, by)
	case placeField:
		if len(f.repo.Places) > 0 {
			f.request.Place = nextChoice(f.repo.Places, f.place(), by)
		}
	case pushField:
		f.request.Push = !f.request.Push
	case sizeField:
		chosen := nextChoice(sizes, size{f.request.Size, f.request.Triage}, by)
		f.request.Size, f.request.Triage = chosen.job, chosen.epic
	default:
	}
}

func nextChoice[T comparable](choices []T, present T, by int) T {
	return choices[(slices.Index(choices, present)+by+len(choices))%len(choices)]
}

// place is where the commits would go; empty until the project has said.
func (f *form) place() control.Place {
	if len(f.repo.Places) == 0 {
		return f.request.Place
	}
	return cmp.Or(f.request.Place, f.repo.Places[0])
}

func (f *form) submit() tea.Cmd {
	start := f.request
	start.Goal, start.Name, start.Place = f.goal.Value(), f.name.Value(), f.place()
	if start.Goal == "" {
		f.focus = goalField
		return kit.Fail(errors.New("the goal is empty: say what should be built or fixed"))
	}
	if err := interview.ValidName(start.Name); start.Name != "" && err != nil {
		f.focus = nameField
		return kit.Fail(err)
	}
	return f.start(f.c, f.project, start)
}

package home

import (
	"fmt"
	"slices"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/sahilm/fuzzy"

	"flowgate/flow/control"
	"flowgate/ui/kit"
)

type listed struct {
	overview control.Overview
	err      error
	took     time.Duration
}

// specs is the list. It reads the project each time that it comes into
// view, and again and again while a spec is running.
type specs struct {
	c       *kit.Context
	project Project
	starter
	openForm func(goal string) tea.Cmd // opens the form

	listed    *listed   // nil until the first answer
	due       time.Time // of the next reading; zero while one is under way, or nothing runs
	shown     bool
	rows      []row
	matches   fuzzy.Matches // of rows; on screen, "new spec" comes before them
	filter    *kit.Input
	filtering bool
	list      kit.List
}

func newSpecs(c *kit.Context, project Project, openForm func(goal string) tea.Cmd) *specs {
	return &specs{c: c, project: project, openForm: openForm, filter: kit.NewInput("type to find a spec", false)}
}

func (s *specs) Typing() bool   { return s.filtering }
func (s *specs) Blank() bool    { return s.filter.Value() == "" }
func (s *specs) Animated() bool { return s.listed == nil || s.starting() || !s.due.IsZero() }

func (s *specs) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case kit.Changed:
		arrived := msg.Shown && !s.shown
		if s.shown = msg.Shown; arrived {
			return s.load()
		}
	case kit.Tick:
		if s.shown && !s.due.IsZero() && !s.c.Now.Before(s.due) {
			return s.load()
		}
	case listed:
		if s.showListing(msg); msg.err != nil {
			return kit.Fail(msg.err)
		}
	case started:
		return s.finish(msg)
	case tea.KeyMsg:
		if typed := string(msg.Runes); kit.Printable(msg) && (s.empty() || strings.ContainsAny(typed, "\r\n")) {
			return s.openForm(typed)
		}
		s.filtering = s.filtering || kit.Printable(msg)
		s.filter.Press(msg)
		s.match()
	case tea.MouseMsg:
		return s.mouse(msg)
	}
	return nil
}

// empty reports whether there is nothing to list, so that text can only be a goal.
func (s *specs) empty() bool { return s.listed != nil && len(s.rows) == 0 && s.Blank() }

func (s *specs) load() tea.Cmd {
	ctx := s.c.Ctx
	s.due = time.Time{}
	return func() tea.Msg {
		began := time.Now()
		overview, err := s.project.Overview(ctx)
		return listed{overview, err, time.Since(began)}
	}
}

// showListing shows the specs that were just read, and keeps the cursor on its spec.
func (s *specs) showListing(msg listed) {
	first, was := s.listed == nil, s.selected()
	s.listed, s.rows = &msg, rowsOf(msg.overview)
	if s.match(); !first {
		s.list.Cursor = 1 + slices.IndexFunc(s.matches, func(m fuzzy.Match) bool {
			return was != nil && s.rows[m.Index].Name == was.Name && s.rows[m.Index].epic == was.epic
		})
	}
	// Coordinators send events only to attached viewers, so the list polls. Polling uses at most a twentieth of the time.
	if slices.ContainsFunc(s.rows, func(r row) bool { return r.Running }) {
		s.due = s.c.Now.Add(max(time.Second, 20*msg.took))
	}
}

// match applies the filter, and selects its best match.
func (s *specs) match() {
	labels := make([]string, len(s.rows))
	for i, r := range s.rows {
		labels[i] = r.label()
	}
	if s.matches = kit.Filter(s.filter.Value(), labels); s.filtering {
		s.list.Cursor = 0
	}
	if !s.Blank() && len(s.matches) > 0 {
		s.list.Cursor = 1
	}
	s.move(0)
}

func (s *specs) move(by int) { s.list.Move(by, len(s.matches)+1) }

func (s *specs) mouse(mouse tea.MouseMsg) tea.Cmd {
	s.move(kit.Wheel(mouse))
	was, y := s.list.Cursor, mouse.Y-listTop
	if kit.Clicked(mouse) && y < s.listHeight() && s.list.Click(y, len(s.matches)+1) && s.list.Cursor == was {
		return s.c.Press(s, tea.KeyMsg{Type: tea.KeyEnter})
	}
	return nil
}

// selected is the row under the cursor, or nil on "new spec".
func (s *specs) selected() *row {
	if s.list.Cursor == 0 {
		return nil
	}
	return &s.rows[s.matches[s.list.Cursor-1].Index]
}

func (s *specs) Actions() []kit.Action {
	unstarted := func() bool { return s.selected() != nil && s.selected().unstarted() }
	return append([]kit.Action{
		{Keys: kit.Keys("enter"), Short: "start", Help: "Start this spec of its epic", When: unstarted, Changes: true, Do: s.startEpicSpec},
		{Keys: kit.Keys("enter"), Short: "open", Help: "Open this spec", When: func() bool { return s.selected() != nil && !unstarted() }, Do: func() tea.Cmd { return kit.Emit(Open{s.selected().Name}) }},
		{Keys: kit.Keys("enter"), Short: "new spec", Help: "Start a new spec, with the filter as its goal", When: func() bool { return s.selected() == nil }, Changes: true, Do: s.openFormWithFilter},
		{Keys: kit.Keys("ctrl+n"), Help: "Start a new spec", Changes: true, Do: func() tea.Cmd { return s.openForm("") }},
		{Keys: kit.Keys("/"), Short: "filter", Help: "Filter by name and goal", When: func() bool { return !s.filtering && len(s.rows) > 0 }, Do: kit.Do(func() { s.filtering = true })},
		{Keys: kit.Keys("esc"), Short: "clear", Help: "Clear the filter", When: s.Typing, Do: kit.Do(s.clear)},
		{Keys: kit.Keys("ctrl+r"), Help: "Read the list again", Do: s.load},
	}, s.motions()...)
}

// motions omits g, so that it can be typed into the filter.
func (s *specs) motions() []kit.Action {
	motions := kit.Motions(s.move, s.listHeight)
	for i := range motions {
		motions[i].When = func() bool { return !s.empty() }
		motions[i].Keys = slices.DeleteFunc(motions[i].Keys, func(key string) bool { return strings.EqualFold(key, "g") })
	}
	return motions
}

func (s *specs) clear() {
	s.filter.Set("")
	s.match()
	s.filtering = false
}

func (s *specs) openFormWithFilter() tea.Cmd {
	goal := s.filter.Value()
	s.clear()
	return s.openForm(goal)
}

func (s *specs) startEpicSpec() tea.Cmd {
	r := s.selected()
	if r.epicSpec.Status == blocked {
		return kit.Fail(fmt.Errorf("%s waits for %s: finish that first", r.Name, r.epicSpec.Waits))
	}
	return s.start(s.c, s.project, control.Start{Epic: r.Epic, Name: r.Name})
}

// Package home is the screen that lists specs and epics, and starts new ones.
package home

import (
	"context"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/control"
	"flowgate/ui/kit"
)

// Project is what home needs of a repository.
type Project interface {
	Overview(ctx context.Context) (control.Overview, error)
	RepoStatus(ctx context.Context) (control.RepoStatus, error)
	// Start makes a new spec, and returns its name.
	Start(ctx context.Context, start control.Start) (name string, err error)
}

// Open asks the app to attach to a spec.
type Open struct{ Name string }

// page is either half of home.
type page interface {
	kit.Screen
	kit.Field
}

type home struct {
	page  // the one in view
	specs *specs
	form  *form
}

// New makes the screen. It opens on the list, or with a start, on the new-spec
// form filled in from it.
func New(c *kit.Context, project Project, start *control.Start) kit.Screen {
	h := &home{}
	h.specs = newSpecs(c, project, h.openForm)
	h.form = newForm(c, project, func() tea.Cmd { return h.switchTo(h.specs) })
	if h.page = h.specs; start != nil {
		h.form.fill(*start)
		h.page = h.form
	}
	return h
}

func (h *home) openForm(goal string) tea.Cmd {
	if goal != "" {
		h.form.goal.Set(goal)
	}
	return h.switchTo(h.form)
}

func (h *home) switchTo(to page) tea.Cmd {
	h.page.Update(kit.Changed{})
	h.page = to
	return to.Update(kit.Changed{Shown: true})
}

func (h *home) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case listed:
		return h.specs.Update(msg)
	case repoInspected:
		return h.form.Update(msg)
	case started:
		if msg.by != &h.form.starter {
			return h.specs.Update(msg)
		}
		cmd := h.form.Update(msg)
		if msg.err == nil {
			h.form = newForm(h.form.c, h.form.project, h.form.leave)
			h.page = h.specs
		}
		return cmd
	}
	return h.page.Update(msg)
}

// starter starts one spec at a time.
type starter struct{ since time.Time }

type started struct {
	by   *starter
	name string
	err  error
}

func (s *starter) starting() bool { return !s.since.IsZero() }

func (s *starter) start(c *kit.Context, project Project, start control.Start) tea.Cmd {
	if s.starting() {
		return nil
	}
	s.since = c.Now
	ctx := c.Ctx
	return func() tea.Msg {
		name, err := project.Start(ctx, start)
		return started{s, name, err}
	}
}

func (s *starter) finish(msg started) tea.Cmd {
	if s.since = (time.Time{}); msg.err != nil {
		return kit.Fail(msg.err)
	}
	return kit.Emit(Open{msg.name})
}

func (s *starter) progress(c *kit.Context) string { return c.Working("Starting the spec", s.since) }

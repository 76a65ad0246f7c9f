// Package library is the screen that browses, searches and prunes what runs have learned.
package library

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/spec/experience"
	"flowgate/ui/kit"
)

// Screen lists the experience library's entries beside the selected one.
type Screen struct {
	kit.DetailFocus
	c     *kit.Context
	shown bool

	library *experience.Library // nil until it has been read
	listing listing
	asked   int // the number of the latest request; an earlier one's answer is dropped
	query   string

	list  kit.List
	entry drawnEntry
}

// listing answers a request for the entries that match the query.
type listing struct {
	screen  *Screen
	request int
	library *experience.Library
	entries []experience.Entry
	damaged []error
	err     error
}

// deleted says how a deletion ended.
type deleted struct {
	id  string
	err error
}

// New makes the screen. It reads the library each time that it comes into view.
func New(c *kit.Context) *Screen { return &Screen{c: c} }

// Update implements kit.Screen.
func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case kit.Changed:
		appeared := msg.Shown && !s.shown
		if s.shown = msg.Shown; appeared {
			s.library = nil
			return s.request()
		}
	case listing:
		if msg.screen == s && msg.request == s.asked {
			s.show(msg)
		}
	case deleted:
		if msg.err != nil {
			return kit.Fail(msg.err)
		}
		return tea.Batch(s.request(), kit.Say("Deleted "+msg.id+"."))
	case tea.MouseMsg:
		s.FollowMouse(s.c, msg, s.listWidth(), s.move, func(y int) { s.list.Click(y-1, len(s.listing.entries)) })
	}
	return nil
}

// request searches away from the screen, after reading the library if need be.
func (s *Screen) request() tea.Cmd {
	s.asked++
	l := listing{screen: s, request: s.asked, library: s.library}
	ctx, services, query := s.c.Ctx, s.c.Services, s.query
	return func() tea.Msg {
		if l.library == nil {
			if l.library, l.err = services.Experience(ctx); l.err != nil {
				return l
			}
		}
		l.entries, l.damaged = l.library.Search(query), l.library.Damaged()
		return l
	}
}

// show keeps the selection on its entry, if that is still listed.
func (s *Screen) show(l listing) {
	if was, ok := s.selected(); ok {
		if i := slices.IndexFunc(l.entries, func(e experience.Entry) bool { return e.ID == was.ID }); i >= 0 {
			s.list.Cursor = i
		}
	}
	s.library, s.listing, s.entry = l.library, l, drawnEntry{}
	s.list.Move(0, len(l.entries))
}

func (s *Screen) selected() (experience.Entry, bool) {
	if s.list.Cursor >= len(s.listing.entries) {
		return experience.Entry{}, false
	}
	return s.listing.entries[s.list.Cursor], true
}

// Animated implements kit.Screen.
func (s *Screen) Animated() bool { return s.asked > 0 && s.listing.request == 0 }

// Actions implements kit.Screen.
func (s *Screen) Actions() []kit.Action {
	hasEntry := func() bool { return len(s.listing.entries) > 0 }
	return slices.Concat([]kit.Action{
		{Keys: kit.Keys("/"), Short: "search", Help: "Search the entries", Do: s.search},
	}, s.FocusActions("Read the selected entry", "Return to the list", hasEntry), []kit.Action{
		{Keys: kit.Keys("x"), Short: "delete", Help: "Delete the selected entry", When: hasEntry, Changes: true, Do: s.delete},
		{Keys: kit.Keys("esc"), Short: "clear", Help: "Clear the search", When: func() bool { return s.query != "" }, Do: func() tea.Cmd { return s.filter("") }},
	}, kit.Motions(s.move, s.height))
}

func (s *Screen) search() tea.Cmd {
	s.Reading = false
	return s.c.Ask(kit.Prompt{
		Title: "Search experience", Placeholder: "words, a file or an id", Value: s.query, Optional: true, Change: s.filter,
	})
}

func (s *Screen) filter(query string) tea.Cmd {
	s.query = query
	return s.request()
}

func (s *Screen) delete() tea.Cmd {
	e, _ := s.selected()
	library := s.listing.library
	return s.c.Confirm("Delete "+e.ID+"?", e.Title+"\nIts file is removed, and agents are no longer told of it.", func() tea.Cmd {
		s.Reading = false
		return func() tea.Msg { return deleted{e.ID, library.Delete(e.ID)} }
	})
}

func (s *Screen) move(rows int) {
	if s.Reading {
		s.entry.log.Scroll(rows)
	} else {
		s.list.Move(rows, len(s.listing.entries))
	}
}

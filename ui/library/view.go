package library

import (
	"fmt"
	"strings"

	"flowgate/spec/experience"
	"flowgate/ui/kit"
	"flowgate/ui/markdown"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// drawnEntry is the selected entry's rows, with what they depend on.
type drawnEntry struct {
	id    string
	width int
	theme *theme.Theme
	rows  []string
	log   kit.Log
}

// View implements kit.Screen.
func (s *Screen) View() string {
	t, width := s.c.Theme, s.c.Width
	var rows []string
	switch {
	case s.c.Narrow() && s.Reading:
		rows = kit.Stack(t, width, s.entryPane(width))
	case s.c.Narrow() || len(s.listing.entries) == 0:
		rows = kit.Stack(t, width, s.listPane(width))
	default:
		left := s.listWidth()
		rows = kit.Beside(kit.Stack(t, left, s.listPane(left)), kit.Stack(t, width-left, s.entryPane(width-left)))
	}
	if damaged := s.listing.damaged; len(damaged) > 0 {
		warning := text.Plural(len(damaged), "unreadable file") + ": " + text.Line(damaged[0].Error())
		rows = append(rows, text.Truncate(" "+t.Say(theme.Warning, warning), width))
	}
	return strings.Join(rows, "\n")
}

func (s *Screen) listWidth() int { return s.c.Width * 2 / 5 }

func (s *Screen) height() int { return s.c.Height - 2 - min(1, len(s.listing.damaged)) }

func (s *Screen) listPane(width int) kit.Pane {
	t, entries, inner := s.c.Theme, s.listing.entries, kit.Inner(width)
	pane := kit.Pane{Title: "Experience", Height: s.height(), Focused: !s.Reading}
	if s.query != "" {
		pane.Footer = t.Accent.Render("/" + s.query)
	}
	if len(entries) == 0 {
		pane.Lines = s.emptyText(inner)
		return pane
	}
	pane.Note = t.Dim.Render(fmt.Sprintf("%d/%d", s.list.Cursor+1, len(entries)))
	pane.Lines = s.list.View(pane.Height, len(entries), func(i int, selected bool) string {
		e, seen := entries[i], ""
		if e.Seen > 1 {
			seen = t.Dim.Render(fmt.Sprintf("×%d", e.Seen))
		}
		row := text.Spread(t.Point(selected)+t.Dim.Render(text.Line(e.ID))+" "+text.Line(e.Title), seen, inner)
		if selected && !s.Reading {
			return t.Highlight(row)
		}
		return row
	})
	return pane
}

func (s *Screen) emptyText(width int) []string {
	t := s.c.Theme
	switch {
	case s.listing.err != nil:
		return text.Hang(t.Mark(theme.Failed)+" ", text.Wrap(text.Clean(s.listing.err.Error()), width-2))
	case s.listing.request == 0:
		return []string{s.c.Spinner() + " Reading the library"}
	case s.query != "":
		return kit.Empty(t, "No entry has all of those words.", width)
	}
	return kit.Empty(t, "Nothing has been learned yet. Patterns, anti-patterns and lessons appear here as runs fix failures and finish.", width)
}

func (s *Screen) entryPane(width int) kit.Pane {
	t, d := s.c.Theme, &s.entry
	e, _ := s.selected()
	if d.id != e.ID || d.width != width || d.theme != t {
		*d = drawnEntry{id: e.ID, width: width, theme: t, rows: entryRows(t, e, kit.Inner(width))}
		d.log.Show(0)
	}
	rows := d.rows
	return kit.Pane{
		Title: text.Line(e.ID), Note: t.Dim.Render(string(e.Kind)), Height: s.height(), Focused: s.Reading,
		Lines: d.log.View(s.height(), len(rows), func(i int) []string { return rows[i : i+1] }),
	}
}

func entryRows(t *theme.Theme, e experience.Entry, width int) []string {
	const nameWidth = 9
	rows := append(theme.Paint(t.Bold, text.Wrap(text.Line(e.Title), width)), "")
	rows = append(append(rows, markdown.Render(t, e.Body, width)...), "")
	for _, fact := range [][2]string{
		{"When", e.FailureContext}, {"Files", strings.Join(e.Files, ", ")}, {"Tech", strings.Join(e.Tech, ", ")},
		{"Task", e.Task}, {"Spec", e.Track}, {"Learned", text.Plural(e.Seen, "time")},
	} {
		if fact[1] != "" {
			rows = append(rows, text.Hang(t.Dim.Render(text.Pad(fact[0], nameWidth)), text.Wrap(text.Clean(fact[1]), width-nameWidth))...)
		}
	}
	return rows
}

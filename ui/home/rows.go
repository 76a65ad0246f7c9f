package home

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sahilm/fuzzy"

	"flowgate/flow/control"
	"flowgate/ui/kit"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// The statuses of an epic's spec that has not started.
const (
	ready   = "ready"
	blocked = "blocked"
)

// listTop is the line of the list's first row: below the border and the filter.
const listTop = 3

// row is a spec, an epic, or one of an epic's specs.
type row struct {
	control.Listing
	epic     bool
	epicSpec *control.EpicSpec
}

func (r *row) unstarted() bool {
	return r.epicSpec != nil && (r.epicSpec.Status == ready || r.epicSpec.Status == blocked)
}

// title leaves out the folder that an epic's name begins with.
func (r *row) title() string { return text.Line(path.Base(r.Name)) }

func (r *row) label() string {
	return r.title() + " " + text.Truncate(text.Line(r.Goal), 200)
}

// rowsOf lists the specs that stand alone, then each epic above its own.
func rowsOf(overview control.Overview) []row {
	var epics []row
	alone := slices.Clone(overview.Specs)
	for _, epic := range overview.Epics {
		epics = append(epics, row{Listing: epic.Listing, epic: true})
		for _, epicSpec := range epic.Specs {
			r := row{Listing: control.Listing{Name: epicSpec.Name, Goal: epicSpec.Goal, Epic: epic.Name, Finished: epicSpec.Status == "done"}, epicSpec: &epicSpec}
			if i := slices.IndexFunc(alone, func(l control.Listing) bool { return l.Name == epicSpec.Name }); i >= 0 && !r.unstarted() {
				r.Listing = alone[i]
				alone = slices.Delete(alone, i, i+1)
			}
			epics = append(epics, r)
		}
	}
	var rows []row
	for _, listing := range alone {
		rows = append(rows, row{Listing: listing})
	}
	return append(rows, epics...)
}

func (r *row) status() (theme.Mark, string) {
	switch {
	case r.unstarted() && r.epicSpec.Status == ready:
		return theme.Pending, ready
	case r.unstarted():
		return theme.Skipped, blocked
	case r.Waiting != "":
		return theme.NeedsPerson, "needs you"
	case r.Running:
		return theme.Active, "running"
	case r.epic && (r.Total == 0 || r.Done < r.Total):
		return theme.Pending, "open"
	case r.Finished || r.epic:
		return theme.Done, "done"
	}
	return theme.Paused, "stopped"
}

func (r *row) stage() string {
	if r.Total > 0 {
		return fmt.Sprintf("%s %d/%d", text.Line(string(r.Phase)), r.Done, r.Total)
	}
	return text.Line(string(r.Phase))
}

const detailHeight = 3

func (s *specs) listHeight() int { return s.c.Height - listTop - detailHeight - 2 }

func (s *specs) View() string {
	t, width := s.c.Theme, kit.Inner(s.c.Width)
	if s.empty() {
		return s.welcome()
	}
	names := 0
	for _, r := range s.rows {
		names = max(names, min(text.Width(r.title())+2, width/3))
	}
	lines := append(text.Hang(t.Accent.Render("/ "), s.filter.View(t, width-2, 1, s.filtering)), "")
	lines = append(lines, s.list.View(s.listHeight(), len(s.matches)+1, func(i int, selected bool) string {
		line := t.Accent.Render("+ New spec") + "  " + t.Dim.Render(s.filter.Value())
		if i > 0 {
			line = s.line(s.matches[i-1], names, width-2)
		}
		if line = text.Fit(t.Point(selected)+line, width); selected {
			return t.Highlight(line)
		}
		return line
	})...)
	return strings.Join(kit.Stack(t, s.c.Width,
		kit.Pane{Title: "Specs", Lines: lines, Height: s.listHeight() + 2, Focused: true},
		kit.Pane{Lines: s.detail(width), Height: detailHeight},
	), "\n")
}

func (s *specs) line(match fuzzy.Match, names, width int) string {
	t, r := s.c.Theme, &s.rows[match.Index]
	_, goal, _ := strings.Cut(match.Str, " ")
	match.Str = r.title()
	mark, status := r.status()
	name := t.Mark(mark) + " " + kit.Matched(t, match)
	if r.epicSpec != nil && s.Blank() {
		name = "  " + name
	}
	right := t.Dim.Render(text.Fit(r.stage(), 13)) + " " + text.Pad(t.Style(mark).Render(status), 9)
	if width >= 90 {
		ago := ""
		if !r.Updated.IsZero() {
			ago = text.Ago(s.c.Now.Sub(r.Updated))
		}
		right += t.Dim.Render(fmt.Sprintf("%10s", ago))
	}
	return text.Spread(text.Fit(name, names+2)+" "+t.Dim.Render(goal), " "+right, width)
}

// detail describes the selected row.
func (s *specs) detail(width int) []string {
	t, r := s.c.Theme, s.selected()
	switch {
	case s.starting():
		return []string{s.progress(s.c)}
	case s.listed == nil:
		return []string{s.c.Spinner() + " Reading the specs"}
	case r == nil:
		return kit.Empty(t, "Describe a goal, answer a few questions and approve a plan. Agents then build it, with one checked commit for each task.", width)
	}
	note := t.Dim.Render(text.Line(r.Branch))
	switch {
	case r.Waiting != "":
		note = t.Join(t.Say(theme.NeedsPerson, text.Line(r.Waiting)), note)
	case r.unstarted() && r.epicSpec.Status == blocked:
		note = t.Dim.Render("Waits for " + text.Line(r.epicSpec.Waits))
	case r.unstarted():
		note = t.Dim.Render("Ready to start, with the context of the epic " + text.Line(path.Base(r.Epic)))
	}
	return append(kit.Clip(text.Wrap(text.Line(r.Goal), width), detailHeight-1, width), note)
}

func (s *specs) welcome() string {
	t := s.c.Theme
	step := func(n, title, words string) string {
		return t.Accent.Render(n) + "  " + text.Pad(title, 10) + t.Dim.Render(words)
	}
	lines := []string{
		t.Title.Render("From a goal to checked commits"), "",
		step("1", "Describe", "a goal, and answer a few questions"),
		step("2", "Approve", "the plan, and for a big job its design"),
		step("3", "Leave", "while agents build it, task by task"), "",
		t.Point(true) + t.Title.Render("New spec") + t.Dim.Render("   press enter, or type a goal"), "",
		t.Dim.Render("To try it first with no agent, run: ") + "flowgate demo",
	}
	lines = append(make([]string, max(0, s.c.Height-len(lines))*2/5), lines...)
	return strings.Join(text.Hang(text.Spaces((s.c.Width-54)/2), lines), "\n")
}

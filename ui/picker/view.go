package picker

import (
	"strings"

	"flowgate/flow/setup"
	"flowgate/ui/kit"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

const (
	listTop   = 2 // the header and a border
	frameRows = 6 // the header, four borders and the key line
	maxWidth  = 110
)

func (p *picker) listHeight() int { return max(1, min(len(p.toggled), (p.height-frameRows)/2)) }

func (p *picker) View() string {
	if p.width == 0 {
		return ""
	}
	t, width := p.theme, min(p.width, maxWidth)
	inner, room := kit.Inner(width), max(2, p.height-frameRows-p.listHeight())
	s := p.claude.Companions[p.list.Cursor]
	about := append(text.Wrap(s.Note, inner), theme.Paint(t.Dim, text.Break(s.Docs, inner))...)
	steps, aboutHeight := p.steps(inner), min(4, room/2)
	rows := p.list.View(p.listHeight(), len(p.toggled), func(i int, selected bool) string { return p.row(i, selected, inner) })
	lines := append([]string{" " + t.Title.Render("flowgate") + "  " + t.Bold.Render("setup")}, kit.Stack(t, width,
		kit.Pane{Title: "Companions for Claude Code", Lines: rows, Height: p.listHeight(), Focused: true},
		kit.Pane{Title: s.Name, Note: t.Dim.Render(string(s.Kind)), Lines: about, Height: aboutHeight},
		kit.Pane{Title: "Will run", Lines: kit.Clip(steps, room-aboutHeight, inner), Height: min(len(steps), room-aboutHeight)},
	)...)
	return strings.Join(text.Block(append(lines, p.keyLine()), p.width, p.height), "\n")
}

func (p *picker) row(i int, selected bool, width int) string {
	t, s := p.theme, p.claude.Companions[i]
	box, state := t.Dim.Render("[ ]"), ""
	if installed := s.State == setup.Installed; installed != p.toggled[i] {
		box = t.Accent.Render("[x]")
	}
	switch {
	case p.toggled[i] && s.State == setup.Installed:
		state = t.Say(theme.Failed, "remove")
	case p.toggled[i]:
		state = t.Say(theme.Active, "install")
	case s.State != setup.Absent:
		state = State(t, s.State)
	}
	// No background behind the row: the terminal's own colour is not asked for.
	name := text.Pad(s.Name, NameWidth)
	if selected {
		name = t.Title.Render(name)
	}
	return text.Spread(t.Point(selected)+box+" "+name+t.Dim.Render(s.Purpose), text.Pad(state, StateWidth), width)
}

// The widths of a list's columns.
const (
	NameWidth  = 21
	StateWidth = 12
)

// State draws whether a companion is there.
func State(t *theme.Theme, state setup.State) string {
	mark := map[setup.State]theme.Mark{setup.Absent: theme.Pending, setup.Installed: theme.Done, setup.Disabled: theme.Paused}[state]
	return t.Say(mark, string(state))
}

func (p *picker) steps(width int) (lines []string) {
	for _, change := range p.changes() {
		for _, step := range p.claude.Preview(change) {
			lines = append(lines, text.Wrap(text.Line(step), width)...)
		}
	}
	if lines == nil {
		return kit.Empty(p.theme, "Nothing, until you tick or untick a companion.", width)
	}
	return lines
}

func (p *picker) keyLine() string {
	var hints []string
	for _, action := range p.actions() {
		if action.Short != "" && action.Applies() {
			hints = append(hints, action.Label(p.theme))
		}
	}
	return " " + p.theme.Join(hints...)
}

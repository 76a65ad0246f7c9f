package home

import (
	"cmp"
	"slices"
	"strings"

	"flowgate/flow/control"
	"flowgate/interview"
	"flowgate/ui/kit"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

var labels = [fields]string{"Goal", "Intent", "Name", "Commits", "Push", "Size"}

const labelWidth = 12

func (f *form) View() string {
	t, width := f.c.Theme, kit.Inner(f.c.Width)
	var lines []string
	f.rows = []field{-1} // the border
	add := func(of field, rows ...string) {
		lines, f.rows = append(lines, rows...), append(f.rows, slices.Repeat([]field{of}, len(rows))...)
	}
	if f.c.Height > 16 {
		add(-1, "")
	}
	for row := range fields {
		label := t.Dim
		if row == f.focus {
			label = t.Title
		}
		add(row, text.Hang(text.Pad(t.Point(row == f.focus)+label.Render(labels[row]), labelWidth), f.value(row, width-labelWidth))...)
		if row == goalField || row == sizeField {
			add(-1, "")
		}
	}
	add(-1, text.Hang("  ", f.footnote(width-2))...)
	return strings.Join(kit.Stack(t, f.c.Width, kit.Pane{Title: "New spec", Lines: lines, Height: f.c.Height - 2, Focused: true}), "\n")
}

func (f *form) value(row field, width int) []string {
	t := f.c.Theme
	switch row {
	case goalField:
		rows := f.goal.View(t, width, max(2, f.c.Height-14), f.focus == row)
		return append(rows, make([]string, max(0, 2-len(rows)))...)
	case nameField:
		f.name.Placeholder = f.suggestedName()
		return f.name.View(t, width, 1, f.focus == row)
	case f.focus:
		return []string{text.Truncate(f.choice(row), width-4) + t.Accent.Render(" ‹ ›")}
	default:
		return []string{f.choice(row)}
	}
}

func (f *form) suggestedName() string {
	if f.goal.Value() == "" {
		return "from the goal"
	}
	return interview.Name(f.goal.Value())
}

func (f *form) choice(row field) string {
	t := f.c.Theme
	say := func(words, note string) string { return t.Join(words, t.Dim.Render(note)) }
	switch {
	case row == intentField:
		return f.intent()
	case row == placeField:
		return say(f.destination())
	case row == pushField && f.request.Push:
		return say("Yes", "as the work lands, and never forced")
	case row == pushField:
		return say("No", "the commits stay on this machine")
	case f.request.Triage:
		return say("An epic", "split the goal into several specs")
	case f.request.Size == control.Small:
		return say("Small", "one plan and one gate, with the same proof")
	case f.request.Size == control.Full:
		return say("Full", "research, requirements, design and tasks")
	}
	return say("Choose later", "small or full, at the end of the interview")
}

func (f *form) intent() string {
	goal := f.goal.Value()
	switch {
	case f.request.Intent != "":
		return kit.Intent(f.c.Theme, interview.Verdict{Intent: f.request.Intent}, true)
	case goal == "":
		return f.c.Theme.Dim.Render("from the goal")
	case goal != f.classified:
		f.classified, f.verdict = goal, interview.Classify(goal)
	}
	return kit.Intent(f.c.Theme, f.verdict, false)
}

func (f *form) destination() (words, note string) {
	branch := "feat/…"
	if f.goal.Value() != "" || f.name.Value() != "" {
		branch = "feat/" + cmp.Or(f.name.Value(), f.suggestedName())
	}
	switch f.place() {
	case control.NewBranch:
		return "New branch", branch + ", in this checkout"
	case control.NewWorktree:
		return "New worktree", branch + ", in a checkout of its own"
	case control.ThisBranch:
		return "This branch", text.Line(f.repo.Branch)
	}
	return "New branch", branch
}

func (f *form) footnote(width int) []string {
	t, unseen := f.c.Theme, f.repo.Unseen
	switch {
	case f.starting():
		return []string{f.progress(f.c)}
	case len(unseen) == 0:
		return nil
	}
	files := kit.Clip(text.Wrap(text.Line(strings.Join(unseen[:min(len(unseen), 50)], ", ")), width-2), f.c.Height/10, width-2)
	warning := t.Say(theme.Warning, "Agents won't see "+text.Plural(len(unseen), "uncommitted change"))
	return append([]string{warning}, text.Hang("  ", theme.Paint(t.Dim, files))...)
}

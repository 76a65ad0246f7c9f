package chart

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"flowgate/flow/analyze"
	"flowgate/state"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

var stepGlyphs = map[state.Step]string{state.StepBuild: "━", state.StepCheck: "─", state.StepEvaluate: "┄"}

// Legend explains a timeline's marks.
func Legend(t *theme.Theme) string {
	return t.Dim.Render("━ agent  ─ check  ┄ evaluate  ") + t.Title.Render("longest chain")
}

// Pace compares a run's length with that of doing one thing at a time.
func Pace(timeline analyze.Timeline) string {
	return took(timeline.Length) + " · in order it would be " + took(timeline.InOrder)
}

// Timeline draws a row for each lane, in width cells. The spinner marks work that is under way.
func Timeline(t *theme.Theme, timeline analyze.Timeline, width int, spinner string) []string {
	const labelWidth = 8
	if width -= labelWidth; width < 1 || timeline.Length == 0 {
		return nil
	}
	scale := float64(width) / timeline.Length
	var lines []string
	add := func(label string, cells []cell) {
		lines = append(lines, t.Dim.Render(text.Pad(label, labelWidth))+draw(cells))
	}
	rows := func(label func(i int) string, rows [][]analyze.Bar) {
		for i, row := range rows {
			cells := make([]cell, width)
			for _, bar := range row {
				paint(t, cells, bar, scale, spinner)
			}
			add(label(i), cells)
		}
	}
	rows(func(i int) string { return fmt.Sprint("lane ", i+1) }, timeline.Lanes)
	rows(func(int) string { return "checks" }, timeline.Checks)
	if len(timeline.Landings) > 0 {
		cells := make([]cell, width)
		for _, at := range timeline.Landings {
			cells[min(width-1, int(at*scale))] = cell{"▪", &t.Dim}
		}
		add("landed", cells)
	}
	rows(func(int) string { return "review" }, timeline.Reviews)
	return lines
}

// cell is one column of a row. The columns that a wide text covers have a style but no text.
type cell struct {
	text  string
	style *lipgloss.Style
}

// paint gives every bar at least one cell. Its name is written only where it fits.
func paint(t *theme.Theme, cells []cell, bar analyze.Bar, scale float64, spinner string) {
	from := min(len(cells)-1, int(math.Round(bar.Start*scale)))
	to := min(len(cells), max(from+1, int(math.Round(bar.End()*scale))))
	line, label := &t.Dim, &t.Plain
	if bar.Longest {
		line, label = &t.Accent, &t.Title
	}
	for x := from; x < to; x++ {
		kind := state.StepCheck
		if i := slices.IndexFunc(bar.Steps, func(s analyze.Step) bool { return s.End*scale > float64(x)+0.5 }); i >= 0 {
			kind = bar.Steps[i].Kind
		} else if len(bar.Steps) > 0 {
			kind = bar.Steps[len(bar.Steps)-1].Kind
		}
		cells[x] = cell{stepGlyphs[kind], line}
	}
	name := text.Line(bar.Name)
	// The last cell is kept for the ending, or for the start of a very short bar after it.
	if width := text.Width(name); width > 0 && width < to-from {
		for x := range width {
			cells[from+x] = cell{"", label}
		}
		cells[from].text = name
	} else if to-from > 1 {
		cells[from].text = "╺"
	}
	switch bar.Ending {
	case analyze.Failed:
		cells[to-1] = cell{string(theme.Failed), &t.Bad}
	case analyze.Passed:
		cells[to-1] = cell{string(theme.Done), &t.Good}
	case analyze.Running:
		cells[to-1] = cell{spinner, &t.Plain}
	}
}

// draw styles each run of cells once.
func draw(cells []cell) string {
	var line, run strings.Builder
	for i, c := range cells {
		if c.style == nil {
			line.WriteByte(' ')
			continue
		}
		if run.WriteString(c.text); i+1 == len(cells) || cells[i+1].style != c.style {
			line.WriteString(c.style.Render(run.String()))
			run.Reset()
		}
	}
	return strings.TrimRight(line.String(), " ")
}

func timeline(t *theme.Theme, timeline analyze.Timeline, width int) []string {
	rows := Timeline(t, timeline, width-2, "")
	if len(rows) == 0 {
		return nil
	}
	heading := []string{"", t.Bold.Render("Timeline") + "  " + t.Dim.Render(Pace(timeline))}
	return slices.Concat(heading, text.Hang("  ", append(rows, Legend(t))))
}

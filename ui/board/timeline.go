package board

import (
	"slices"
	"strings"
	"time"

	"flowgate/flow/analyze"
	"flowgate/state"
	"flowgate/ui/chart"
	"flowgate/ui/kit"
	"flowgate/ui/text"
)

// timelineView shows where a run's time went, and what it waits for now.
func timelineView(run *snapshot, height int) []string {
	t, width := run.c.Theme, kit.Inner(run.c.Width)
	var now time.Time
	if run.live() {
		now = run.c.Now
	}
	timeline := analyze.Observe(run.c.State, now)
	pane := kit.Pane{Title: "Timeline", Height: height - 2, Focused: true, Lines: chart.Timeline(t, timeline, width, run.c.Spinner())}
	if len(pane.Lines) == 0 {
		pane.Lines = kit.Empty(t, "Each task appears here once it has started, in the lane that builds it.", width)
	} else {
		pane.Note, pane.Footer = t.Dim.Render(chart.Pace(timeline)), chart.Legend(t)
		pane.Lines = append(pane.Lines, "", t.Dim.Render(timeSpent(timeline)))
	}
	if chain := run.graph.LongestChain(); len(chain) > 0 {
		pane.Lines = append(pane.Lines, "", t.Bold.Render("The longest chain that is left")+t.Dim.Render("  "+text.Plural(len(chain), "task")))
		for _, key := range chain[:min(len(chain), max(0, pane.Height-len(pane.Lines)))] {
			pane.Lines = append(pane.Lines, run.cardRow(run.c.State.Card(key)).draw("", min(width, 100)))
		}
	}
	return kit.Stack(t, run.c.Width, pane)
}

// timeSpent sums each kind of step over all tasks.
func timeSpent(timeline analyze.Timeline) string {
	seconds := map[state.Step]float64{}
	for _, bar := range slices.Concat(slices.Concat(timeline.Lanes, timeline.Checks)...) {
		at := bar.Start
		for _, step := range bar.Steps {
			seconds[step.Kind], at = seconds[step.Kind]+step.End-at, step.End
		}
	}
	var parts []string
	add := func(kind state.Step, name string) {
		if seconds[kind] > 0 {
			parts = append(parts, name+" "+text.Took(time.Duration(seconds[kind]*float64(time.Second))))
		}
	}
	add(state.StepBuild, "building")
	add(state.StepCheck, "setting up and checking")
	add(state.StepEvaluate, "evaluating")
	return strings.Join(parts, " · ")
}

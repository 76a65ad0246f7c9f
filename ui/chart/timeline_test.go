package chart_test

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"flowgate/flow/analyze"
	"flowgate/state"
	"flowgate/ui/chart"
	"flowgate/ui/theme"
	"flowgate/ui/uitest"
)

func TestATimelineIsToScaleAndFitsAnyWidth(t *testing.T) {
	steps := func(built, checked float64) []analyze.Step {
		return []analyze.Step{{Kind: state.StepBuild, End: built}, {Kind: state.StepCheck, End: checked}}
	}
	timeline := analyze.Timeline{Length: 20, Landings: []float64{10, 20}, Lanes: [][]analyze.Bar{
		{{Name: "1.1", Steps: steps(8, 10)}, {Name: "加固", Start: 10, Steps: steps(19, 20), Ending: analyze.Running}},
		{{Name: uitest.Awkward, Start: 2, Steps: steps(5, 7), Ending: analyze.Failed}},
	}}
	view := func(width int) string {
		return strings.Join(chart.Timeline(theme.New(true, termenv.TrueColor), timeline, width, "⠹"), "\n")
	}
	const want = "lane 1  1.1━━━━━──加固━━━━━⠹\nlane 2    ╺━━─✗\nlanded            ▪        ▪"
	if got := ansi.Strip(view(28)); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	for width := range 200 {
		uitest.Fits(t, view(width), width, 3)
	}
}

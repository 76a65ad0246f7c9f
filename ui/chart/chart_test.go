package chart_test

import (
	"fmt"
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

func draw(a analyze.Analysis, width int) string {
	return strings.Join(chart.Analysis(theme.New(true, termenv.TrueColor), a, width), "\n")
}

func TestEveryPartShowsAndFits(t *testing.T) {
	a := analyze.Build(uitest.Running().Finish().State())
	a.Experience = []analyze.Entry{{ID: "L001", Given: []string{"2.1"}}}
	for i := range 20 {
		a.Tasks = append(a.Tasks, analyze.Share{Name: fmt.Sprint(i, uitest.Awkward), Seconds: 1})
	}
	for width := 10; width <= 200; width += 19 {
		uitest.Fits(t, draw(a, width), width, 200)
	}
	for _, want := range []string{"By role", "Harden 加固", "$1.56", "and 10 more", "First try: 75%", "red check", "L001", "no agent was working"} {
		if view := ansi.Strip(draw(a, 100)); !strings.Contains(view, want) {
			t.Errorf("no %q in:\n%s", want, view)
		}
	}
}

func TestBarsAreToScale(t *testing.T) {
	a := analyze.Analysis{Spending: analyze.Spending{Total: analyze.Share{Calls: 2}, Roles: []analyze.Share{{Name: "a", Seconds: 40}, {Name: "b", Seconds: 10}}}}
	lines := strings.Split(draw(a, 120), "\n")
	long, short := strings.Count(lines[len(lines)-2], "━"), strings.Count(lines[len(lines)-1], "━")
	if long < 20 || short != (long+2)/4 {
		t.Errorf("40 s takes %d cells and 10 s takes %d", long, short)
	}
}

func TestNoCallsSaysSo(t *testing.T) {
	if view := draw(analyze.Build(new(state.State)), 80); !strings.Contains(view, "No agent has been called") {
		t.Error(view)
	}
}

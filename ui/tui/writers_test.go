package tui

import (
	"testing"
	"time"

	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/uitest"
)

func TestWritersScreenMarksErrorsAndStopsCountingWithTheCoordinator(t *testing.T) {
	run := uitest.Interviewed().Add(
		&state.CallStarted{Role: "explorer", Label: "codebase"},
		&state.CallOutput{Call: 1, Lines: []state.Line{{Kind: "error", Text: "no connection"}}},
		&state.RateLimited{Until: time.Now().Add(time.Hour)},
	)
	d := uitest.Drive(t, run, func(c *kit.Context) kit.Screen { return &writers{c: c} }).Sees("✗ no connection", "Rate limited")
	d.Context.Gone = true
	d.Lacks("Rate limited")
}

package board_test

import (
	"strings"
	"testing"

	"flowgate/spec/plan"
	"flowgate/state"
	"flowgate/ui/uitest"
)

func TestEveryViewOutlivesANewPlan(t *testing.T) {
	// 1.1 and 2.2 become other tasks, 2.1 and a phase go, and the review's fix stays.
	plan := &state.PlanAccepted{Phases: []string{"One"}, Tasks: []plan.Task{{Key: "1.1", Title: "Other"}, {Key: "2.2", Title: "Other"}}}
	for _, keys := range []string{"", "b enter k", "b l l l", "- G", "tab", "tab G", "tab tab", "v"} {
		t.Run(keys, func(t *testing.T) {
			d := watch(t, reviewed(blocked(uitest.Running()))).Resize(100, 16).Press(strings.Fields(keys)...)
			d.Add(plan, &state.CallEnded{Call: 1, Outcome: state.CallDone}).Lacks("Limit retries").Press("J", "<", "l", "tab", "f")
			uitest.Fits(t, d.Screen.View(), 100, 16)
		})
	}
}

package board_test

import (
	"strings"
	"testing"

	"flowgate/state"
	"flowgate/ui/uitest"
)

func TestEveryViewOutlivesANewPlan(t *testing.T) {
	plans := map[string]*state.PlanAccepted{
		"with none of the tasks": {Tasks: []state.Task{{Key: "9", Title: "Other"}}},
		"with their namesakes": {Phases: []string{"One"}, Tasks: []state.Task{
			{Key: "1.1", Title: "Other"}, {Key: "2.1", Title: "Other"}, {Key: "2.2", Title: "Other"},
		}},
	}
	for name, plan := range plans {
		for _, keys := range []string{"", "b enter k", "b l", "b l l l", "g", "G", "- G", "tab", "tab l", "tab G", "tab tab G l", "v", "$", "S"} {
			t.Run(name+" "+keys, func(t *testing.T) {
				d := watch(t, reviewed(blocked(uitest.Running()))).Press(strings.Fields(keys)...)
				d.Add(plan, &state.CallEnded{Call: 1, Outcome: state.CallDone}).Lacks("Limit retries")
				for key := range strings.FieldsSeq("J y < l l l esc tab l l l tab l tab space - f v $ S") {
					uitest.Fits(t, d.Press(strings.Replace(key, "space", " ", 1)).Screen.View(), 140, 36)
				}
			})
		}
	}
}

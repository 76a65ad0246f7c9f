package gate_test

import (
	"testing"

	"flowgate/flow/control"
	"flowgate/state"
)

func TestATaskCanBeSkippedAtTheGate(t *testing.T) {
	run := atTasks(3)
	open(t, run, state.PhaseTasks).Press("S", "down", "enter")
	sent := run.Sent()
	if last := sent[len(sent)-1]; last.Verb != control.Skip || last.Card != "1.2" {
		t.Errorf("sent %+v", sent)
	}
}

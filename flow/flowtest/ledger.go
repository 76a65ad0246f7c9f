package flowtest

import (
	"testing"

	"flowgate/flow/ledger"
	"flowgate/state"
	"flowgate/state/journal"
)

// Ledger returns the scratch ledger of a spec called "greet", with one event so far.
func Ledger(t testing.TB) (*ledger.Ledger, journal.Dir) {
	t.Helper()
	dir := journal.In(t.TempDir(), "greet")
	started := &state.SpecStarted{Spec: state.Spec{Name: "greet", Gates: []state.Gate{{Phase: state.PhaseTasks, Path: "PLAN.md"}}}}
	lock, err := dir.Lock()
	if err == nil {
		err = lock.Create([]state.Event{{Seq: 1, Body: started}})
	}
	var l *ledger.Ledger
	if err == nil {
		l, err = ledger.Open(lock)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if dir.Running() {
			_ = l.Close() // a test that cares closes it itself
		}
	})
	return l, dir
}

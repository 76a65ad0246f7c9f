package calls_test

import (
	"os"
	"strconv"
	"testing"

	"flowgate/flow/agent"
	"flowgate/flow/agent/calls"
	"flowgate/flow/flowtest"
	"flowgate/state"
)

func TestOfAFloodTheJournalGetsTheStartTheEndAndACount(t *testing.T) {
	const lines = 200_000
	l, dir := flowtest.Ledger(t)
	if err := l.Record(&state.CallStarted{ID: 1}); err != nil {
		t.Fatal(err)
	}
	add, end := calls.OpenStream(l, 1)
	for i := range lines {
		add(state.Line{Kind: agent.KindText, Text: strconv.Itoa(i + 1)})
	}
	end()

	s, err := dir.Load()
	if err != nil {
		t.Fatal(err)
	}
	call := s.Call(1)
	if last := call.Lines[len(call.Lines)-1].Text; last != strconv.Itoa(lines) || call.Dropped+len(call.Lines) != lines {
		t.Errorf("the call ends with %q, and counts %d + %d lines", last, call.Dropped, len(call.Lines))
	}
	if file, _ := os.Stat(dir.Path()); file.Size() < calls.FullBytes/2 || file.Size() > calls.FullBytes+16<<10 {
		t.Errorf("the journal has %d bytes", file.Size())
	}
}

package journal_test

import (
	"os"
	"strings"
	"testing"

	"flowgate/state"
	"flowgate/state/journal"
)

// notices makes a journal of one event for each length of text.
func notices(t *testing.T, lengths []int) journal.Dir {
	var events []state.Event
	for i, length := range lengths {
		events = append(events, state.Event{Seq: i + 1, Body: &state.Noticed{Text: strings.Repeat("x", length)}})
	}
	dir := journal.Dir(t.TempDir())
	lock, err := dir.Lock()
	if err != nil {
		t.Fatal(err)
	}
	defer lock.Release() //nolint:errcheck // the folder goes with the test
	if err := lock.Create(events); err != nil {
		t.Fatal(err)
	}
	return dir
}

func allBatches(t *testing.T, dir journal.Dir) (all []state.Event, err error) {
	r, err := dir.Read()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	for {
		events, err := r.Next(journal.ToEnd)
		if len(events) == 0 {
			return all, err
		}
		all = append(all, events...)
	}
}

func TestBatchesKeepTheOrderAndLinesLongerThanThemselves(t *testing.T) {
	lengths := make([]int, 2000)
	lengths[0], lengths[700] = 3<<19, 1<<20
	events, err := allBatches(t, notices(t, lengths))
	if err != nil || len(events) != len(lengths) {
		t.Fatalf("%d events, %v", len(events), err)
	}
	for i, e := range events {
		if e.Seq != i+1 || len(e.Body.(*state.Noticed).Text) != lengths[i] {
			t.Fatalf("event %d is out of place or cut", i+1)
		}
	}
}

func TestABatchNamesItsFirstDamagedLine(t *testing.T) {
	dir := notices(t, make([]int, 2000))
	text, _ := os.ReadFile(dir.Path())
	damaged := strings.NewReplacer(`"seq":600,`, `"seq":,`, `"seq":1900,`, `"seq":,`).Replace(string(text))
	if err := os.WriteFile(dir.Path(), []byte(damaged), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := allBatches(t, dir); err == nil || !strings.Contains(err.Error(), "line 601: damaged") {
		t.Errorf("got %v", err)
	}
}

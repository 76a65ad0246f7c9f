package journal_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"flowgate/state"
	"flowgate/state/journal"
)

const (
	header  = `{"flowgate_journal":1}` + "\n"
	started = `{"seq":1,"at":"2030-01-01T00:00:00Z","type":"spec_started","data":{"name":"a","gates":[{"phase":"tasks","path":"PLAN.md"}]}}` + "\n"
	noticed = `{"seq":2,"at":"2030-01-01T00:00:01Z","type":"noticed","data":{"text":"torn"}}` + "\n"
)

// locked returns a journal with a text, and its lock.
func locked(t *testing.T, text string) (journal.Dir, *journal.Lock) {
	t.Helper()
	dir := journal.In(t.TempDir(), "a")
	lock, err := dir.Lock()
	if err == nil {
		t.Cleanup(func() { _ = lock.Release() })
		err = os.WriteFile(dir.Path(), []byte(text), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir, lock
}

func TestATornTailIsCutAndTheJournalContinues(t *testing.T) {
	nuls := strings.Repeat("\x00", 4096)
	for name, tail := range map[string]string{
		"half a line": noticed[:30], "all but its end": strings.TrimSpace(noticed),
		"NULs": nuls, "half a line and NULs": noticed[:30] + nuls, "NULs before later lines": nuls + noticed[30:] + noticed,
	} {
		t.Run(name, func(t *testing.T) {
			dir, lock := locked(t, header+started+tail)
			w, s, err := lock.Open()
			if err != nil || s.Seq != 1 {
				t.Fatalf("it opens as %+v: %v", s, err)
			}
			if err := errors.Join(w.Append(state.Event{Seq: 2, Body: &state.Noticed{Text: "new"}}), w.Close()); err != nil {
				t.Fatal(err)
			}
			if s, err = dir.Load(); err != nil || len(s.Notices) != 1 || s.Notices[0].Text != "new" {
				t.Errorf("it then loads as %+v: %v", s, err)
			}
			if kept, _ := os.ReadFile(dir.File("journal.torn")); strings.Contains(tail, "\n") && string(kept) != tail {
				t.Errorf("of the lines that were cut, %q was kept", kept)
			}
		})
	}
}

func TestADamagedJournalIsRefusedAndLeftAlone(t *testing.T) {
	for text, want := range map[string]string{
		"":                                     "holds no spec",
		"hello\n":                              "not a flowgate journal",
		`{"flowgate_journal":2}` + "\n":        "upgrade",
		header + started + "{oops\n" + noticed: "line 3: damaged",
		header + started + strings.Replace(noticed, "noticed", "zz", 1): `unknown event "zz"`,
		header + started + noticed + noticed:                            "event 2 follows event 2",
	} {
		dir, lock := locked(t, text)
		_, _, err := lock.Open()
		if left, _ := os.ReadFile(dir.Path()); err == nil || !strings.Contains(err.Error(), want) || string(left) != text {
			t.Errorf("%q gave %v, want %q, and is now %q", text, err, want, left)
		}
	}
}

func TestTheLockHasOneHolderAndNamesIt(t *testing.T) {
	dir, lock := locked(t, header+started)
	_, err := dir.Lock()
	if busy, ok := errors.AsType[*journal.Busy](err); !ok || busy.PID != os.Getpid() || !dir.Running() {
		t.Errorf("a second holder got %v", err)
	}
	if err := lock.Release(); err != nil || dir.Running() {
		t.Errorf("it is held after its release: %v", err)
	}
}

func FuzzLoad(f *testing.F) {
	stored, _ := os.ReadFile("testdata/v1.jsonl")
	f.Add(string(stored))
	f.Add(header + started + noticed + noticed[:30])
	f.Fuzz(func(t *testing.T, text string) {
		dir, lock := locked(t, text)
		w, s, err := lock.Open()
		if err != nil {
			return
		}
		defer w.Close()
		_, _, _, _ = s.Needs(), s.Outcome(), s.File(), s.Running()
		if err := w.Append(state.Event{Seq: s.Seq + 1, Body: &state.BecameBusy{}}); err != nil {
			t.Fatal(err)
		}
		if again, err := dir.Load(); err != nil || again.Seq != s.Seq+1 {
			t.Errorf("a journal that opened cannot be added to: %v", err)
		}
	})
}

package index_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"flowgate/spec"
	"flowgate/spec/doc"
	"flowgate/spec/index"
)

func names(entries []index.Entry) string {
	var all []string
	for _, e := range entries {
		all = append(all, e.Name)
	}
	return strings.Join(all, " ")
}

// lists checks which specs List returns, and which it had to derive.
func lists(t *testing.T, root, want, wantDerived string, extra ...string) {
	t.Helper()
	var derived []string
	entries, err := index.List(root, func(name string) (index.Entry, error) {
		derived = append(derived, name)
		return index.Entry{Plan: name + ".md"}, nil
	}, extra)
	must(t, err)
	if names(entries) != want || strings.Join(derived, " ") != wantDerived {
		t.Errorf("listed %q and derived %q, want %q and %q", names(entries), derived, want, wantDerived)
	}
}

func TestOnlyWhatChangedIsDerivedAgain(t *testing.T) {
	root := t.TempDir()
	lists(t, root, "", "")
	for _, name := range []string{"a", "b"} {
		must(t, doc.Write(spec.Path(root, name, spec.Tasks), []byte("plan")))
	}
	must(t, index.Put(root, index.Entry{Name: "a"}))
	lists(t, root, "a b plan", "b plan", "plan", "a")
	lists(t, root, "a b plan", "", "plan")

	must(t, doc.Write(spec.Path(root, "a", spec.Design), []byte("new")))
	must(t, doc.Write(filepath.Join(root, "plan.md"), []byte("edited")))
	lists(t, root, "a b plan", "a plan", "plan")

	record := filepath.Join(spec.IndexDir(root), "flowgate", "b.json")
	must(t, doc.Write(record, []byte("<<<<<<< HEAD\n{}")))
	lists(t, root, "a b", "b")

	must(t, os.RemoveAll(spec.Dir(root, "b")))
	lists(t, root, "a", "")
	if _, err := os.Stat(record); err == nil {
		t.Error("a spec that is gone kept its record")
	}
}

func TestOneUnreadableSpecHidesNoOther(t *testing.T) {
	root := t.TempDir()
	must(t, index.Put(root, index.Entry{Name: "good"}))
	entries, err := index.List(root, func(string) (index.Entry, error) { return index.Entry{}, errors.New("torn") }, []string{"bad", "good"})
	if names(entries) != "good" || err == nil || !strings.Contains(err.Error(), "bad: torn") {
		t.Errorf("got %v, %v", entries, err)
	}
}

func TestCoordinatorsPutAtOnce(t *testing.T) {
	root := t.TempDir()
	var group sync.WaitGroup
	for i := range 20 {
		group.Go(func() {
			if err := index.Put(root, index.Entry{Name: fmt.Sprint(i % 2), Done: i}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	lists(t, root, "0 1", "", "0", "1")
}

func TestRelatedSpecsShareASubject(t *testing.T) {
	entries := []index.Entry{
		{Name: "fix-footer", Goal: "Fix the footer"},
		{Name: "login-page"},
		{Name: "oauth-login", Goal: "Add OAuth login with refresh tokens"},
	}
	if got := names(index.Related(entries, "Fix token refresh after login")); got != "oauth-login login-page" {
		t.Error(got)
	}
}

func BenchmarkList500(b *testing.B) {
	root := b.TempDir()
	for i := range 500 {
		must(b, doc.Write(spec.Path(root, fmt.Sprint(i), spec.Tasks), []byte("plan")))
		must(b, index.Put(root, index.Entry{Name: fmt.Sprint(i)}))
	}
	for b.Loop() {
		_, err := index.List(root, nil, nil)
		must(b, err)
	}
}

// must ends the test at an error.
func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

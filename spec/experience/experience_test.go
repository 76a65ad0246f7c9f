package experience_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"testing"

	"flowgate/spec/experience"
)

var (
	locking = experience.Entry{
		Kind: experience.AntiPattern, Title: "Sharing one SQLite database between parallel tests",
		Body: "The database locks.\n\n---\nGive each test a temporary one.", Track: "store", Task: "1.2",
		Tech: []string{"sqlite"}, Files: []string{"store/db.go"}, FailureContext: "locked:\n---\n  busy",
	}
	rotation = experience.Entry{Kind: experience.Lesson, Title: "刷新令牌必须轮换", Body: "Rotate refresh tokens in the database."}
)

func open(t testing.TB, dir string, add ...experience.Entry) *experience.Library {
	t.Helper()
	l, err := experience.Open(dir)
	must(t, err)
	_, err = l.Add(add...)
	must(t, err)
	return l
}

func read(t *testing.T, dir, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	must(t, err)
	return string(data)
}

func write(t testing.TB, dir, name, text string) {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
}

func files(t *testing.T, l *experience.Library) []experience.File {
	t.Helper()
	var ids []string
	for _, entry := range l.Entries() {
		ids = append(ids, entry.ID)
	}
	files, err := l.Files(ids)
	must(t, err)
	return files
}

func TestEntriesSurviveReopening(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "missing")
	equal(t, len(open(t, dir).Entries()), 0)
	l := open(t, dir, locking, rotation)
	equal(t, open(t, dir).Entries(), l.Entries())
	if id := l.Entries()[0].ID; !regexp.MustCompile(`^A\d{3}$`).MatchString(id) || !strings.Contains(read(t, dir, "index.md"), id) {
		t.Errorf("%s is malformed or not in the index", id)
	}
	equal(t, len(files(t, l)), 4)
	for _, file := range files(t, l) {
		equal(t, string(file.Data), read(t, dir, file.Name))
	}
}

func TestARepeatIsMergedAndKeepsHandEdits(t *testing.T) {
	dir := t.TempDir()
	l := open(t, dir, locking)
	name := files(t, l)[2].Name
	write(t, dir, name, "\uFEFF"+strings.Replace(read(t, dir, name), "seen:", "owner: me\r\nseen:", 1))
	stored, err := l.Add(experience.Entry{
		Kind: experience.AntiPattern, Title: "Parallel tests sharing a SQLite database",
		Body: "It locks; give every test a temporary database.", Files: []string{"api/api_test.go"},
	})
	must(t, err)
	equal(t, l.Entries(), stored)
	equal(t, []any{stored[0].Seen, stored[0].Title, len(stored[0].Files)}, []any{2, locking.Title, 2})
	equal(t, strings.Contains(read(t, dir, name), "owner: me"), true)
}

func TestABadEntryCostsOnlyItself(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "L001.md", "---\ntitle: [\n---\n")
	l := open(t, dir)
	stored, err := l.Add(experience.Entry{Kind: "hunch", Title: "x"}, rotation, experience.Entry{Kind: experience.Lesson})
	equal(t, []any{len(stored), err != nil, len(l.Damaged())}, []any{1, true, 1})
	equal(t, read(t, dir, "L001.md"), "---\ntitle: [\n---\n")
}

func TestADeletedEntryStaysDeleted(t *testing.T) {
	dir := t.TempDir()
	running := open(t, dir, locking)
	browsing, id := open(t, dir), running.Entries()[0].ID
	must(t, browsing.Delete(id))
	equal(t, browsing.Delete(id) != nil, true)
	_, err := running.Add(rotation)
	must(t, err)
	equal(t, strings.Contains(read(t, dir, "index.md"), id), false)
}

func TestOnlyRealMatchesAreInjected(t *testing.T) {
	l := open(t, t.TempDir(), locking, rotation)
	all := l.Entries()
	for _, c := range []struct {
		query  experience.Query
		budget int
		want   []experience.Entry
	}{
		{experience.Query{Text: "Add SQLite tests for 刷新令牌"}, 1000, []experience.Entry{all[1], all[0]}},
		{experience.Query{Text: "Add SQLite tests for 刷新令牌"}, 80, all[1:]},
		{experience.Query{Text: "Add SQLite tests for 刷新令牌", Kinds: []experience.Kind{experience.AntiPattern}}, 1000, all[:1]},
		{experience.Query{Files: []string{"./store/db.go"}}, 1000, all[:1]},
		{experience.Query{Text: "Add tests for each new file"}, 1000, nil},
	} {
		equal(t, l.Match(c.query, c.budget), c.want)
	}
	equal(t, l.Search("SQLi db.go"), all[:1])
	equal(t, l.Search(""), all)
}

func TestTwoBranchesMergeWithoutConflict(t *testing.T) {
	dir := t.TempDir()
	git := func(args string) {
		cmd := exec.Command("git", strings.Fields("-c user.name=t -c user.email=t@example.test "+args)...)
		cmd.Dir, cmd.Env = dir, []string{"GIT_CONFIG_NOSYSTEM=1"}
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %s", args, out)
		}
	}
	git("init -b main")
	git("commit --allow-empty -m start")
	for branch, entry := range map[string]experience.Entry{"one": locking, "two": rotation} {
		git("switch -c " + branch + " main")
		open(t, dir, entry)
		git("add .")
		git("commit -m learn")
	}
	git("switch one")
	git("merge --no-edit two")
	equal(t, len(open(t, dir).Entries()), 2)
	equal(t, strings.Count(read(t, dir, "index.md"), "\n- "), 2)
}

func TestAConflictedIndexIsRebuiltAndASharedIDLosesNothing(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "index.md", "<<<<<<< HEAD\n=======\n>>>>>>> other\n")
	for _, title := range []string{"first", "second"} {
		write(t, dir, "L001-"+title+".md", "---\nid: L001\nkind: lesson\ntitle: "+title+"\n---\n")
	}
	equal(t, len(open(t, dir).Entries()), 2)
	index := read(t, dir, "index.md")
	equal(t, []int{strings.Count(index, "<<<"), strings.Count(index, "\n- ")}, []int{0, 2})
}

func TestConcurrentUseCountsEveryRepeat(t *testing.T) {
	l := open(t, t.TempDir())
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if _, err := l.Add(locking); err != nil || len(l.Match(experience.Query{Text: "sqlite tests"}, 1000)) != 1 {
				t.Errorf("the entry doesn't match: %v", err)
			}
		})
	}
	group.Wait()
	equal(t, l.Entries()[0].Seen, 8)
}

func TestSecretsAreRedacted(t *testing.T) {
	long := strings.Repeat("a1", 15)
	for text, want := range map[string]string{
		"got opensesame, opensesame-too":              "got [redacted], [redacted]",
		"DB_PASSWORD=letmein go test":                 "DB_PASSWORD=[redacted] go test",
		`{"api_key": "some thing"}`:                   `{"api_key": [redacted]}`,
		"secret: hunter42":                            "secret: [redacted]",
		"postgres://app:p@ss@db/app":                  "postgres://app:[redacted]@db/app",
		"Authorization: Bearer " + long:               "Authorization: Bearer [redacted]",
		"with ghp_" + long:                            "with [redacted]",
		"-----BEGIN RSA PRIVATE" + " KEY-----\nabc":   "[redacted]",
		"unexpected token: identifier is true in a/b": "unexpected token: identifier is true in a/b",
	} {
		equal(t, experience.Redact(text, []string{"", "true", "opensesame", "opensesame-too"}), want)
	}
	l := open(t, t.TempDir(), experience.Entry{Kind: experience.Lesson, Title: "Used ghp_" + long})
	equal(t, strings.Contains(fmt.Sprintf("%s", files(t, l)), long), false)
}

func BenchmarkAt5000Entries(b *testing.B) {
	dir, random := b.TempDir(), rand.New(rand.NewPCG(1, 1))
	text := func(n int) string {
		words := make([]string, n)
		for i := range words {
			words[i] = fmt.Sprint("word", random.IntN(3000))
		}
		return strings.Join(words, " ")
	}
	for i := range 5000 {
		write(b, dir, fmt.Sprintf("L%d.md", i), fmt.Sprintf("---\nid: L%d\nkind: lesson\ntitle: %s\n---\n%s", i, text(6), text(40)))
	}
	l := open(b, dir)
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			_, err := experience.Open(dir)
			must(b, err)
		}
	})
	b.Run("match", func(b *testing.B) {
		for b.Loop() {
			l.Match(experience.Query{Text: text(60)}, 4000)
		}
	})
}

// equal fails the test unless two values are deeply equal.
func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

// must ends the test at an error.
func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

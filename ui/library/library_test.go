package library_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"flowgate/spec/experience"
	"flowgate/ui/kit"
	"flowgate/ui/library"
	"flowgate/ui/uitest"
)

// project serves the library in a folder.
type project struct {
	kit.Services
	dir string
}

func (p project) Experience(context.Context) (*experience.Library, error) {
	return experience.Open(p.dir)
}

func write(t testing.TB, dir, name, content string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func lessons(t testing.TB, count int) string {
	dir := t.TempDir()
	for i := range count {
		write(t, dir, fmt.Sprintf("L%04d.md", i), fmt.Sprintf("---\nid: L%04d\nkind: lesson\ntitle: Lesson %d\nfiles: [part%d.go]\n---\n\nBody **of** %d.\n", i, i, i, i))
	}
	return dir
}

func open(t testing.TB, dir string) *uitest.Driver {
	return uitest.Drive(t, uitest.Interviewed(), func(c *kit.Context) kit.Screen {
		c.Services = project{dir: dir}
		return library.New(c)
	})
}

func TestBrowseAndSearch(t *testing.T) {
	d := open(t, lessons(t, 30)).Sees("1/30").Press("j", "enter").Sees("Body of 1.", "part1.go")
	d.Resize(120, 30).Press("/").Type("part27.go").Press("enter").Sees("1/1", "Body of 27.")
	d.Press("esc").Sees("28/30").Press("/").Type("zebra").Sees("No entry has")
}

func TestDeleteAsksFirst(t *testing.T) {
	dir := lessons(t, 3)
	open(t, dir).Press("j", "x").Sees("Delete L0001?").Press("x", "enter", "n").Sees("Lesson 1").Press("x", "y").Lacks("Lesson 1").Sees("▸ L0002")
	open(t, dir).Sees("1/2").Lacks("Lesson 1")
}

func TestComingBackShowsWhatWasLearnedMeanwhile(t *testing.T) {
	dir := t.TempDir()
	d := open(t, dir).Sees("Nothing has been learned yet").FitsEverySize().Send(kit.Changed{})
	write(t, dir, "a.md", "---\nid: A001\nkind: anti-pattern\n---\n"+uitest.Awkward+"\n")
	write(t, dir, "b.md", "no front matter")
	d.Send(kit.Changed{Shown: true}).Sees("A001", "1 unreadable file").FitsEverySize().Press("enter").FitsEverySize()
}

func TestAnUnreadableLibrarySaysWhy(t *testing.T) {
	open(t, filepath.Join(lessons(t, 1), "L0000.md")).Sees("read the experience library")
}

func BenchmarkSearchAtFiveThousandEntries(b *testing.B) {
	d := open(b, lessons(b, 5000)).Resize(160, 45).Press("/")
	for b.Loop() {
		d.Press("4", "backspace")
	}
}

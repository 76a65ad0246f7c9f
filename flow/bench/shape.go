package main

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// shape is a plan reduced to what a scheduler sees: what its author wrote, and
// what is true of its tasks whether they wrote it or not.
type shape struct {
	name  string
	tasks []task
	check float64 // how many seconds each check takes
}

type task struct {
	id, tag              string
	verify               string // the plan's own: "command", "prose" or "none"
	saysFiles, saysNeeds bool
	needs, files         []string
	checkable            bool // one command could prove it
}

// independent is a complete plan of tasks that need nothing of one another.
func independent(n int) shape {
	s := shape{name: fmt.Sprint(n, " independent tasks")}
	for i := range n {
		id := fmt.Sprint("1.", i+1)
		s.tasks = append(s.tasks, task{id: id, verify: "command", saysFiles: true, saysNeeds: true, files: []string{id + ".txt"}})
	}
	return s
}

//go:embed shapes
var ownShapes embed.FS

// loadShapes reads the shapes of real plans if the test data is there, and otherwise our own.
func loadShapes() (shapes []shape, ofRealPlans bool) {
	folder, data := must(fs.Sub(ownShapes, "shapes")), os.Getenv("FLOWGATE_TEST_DATA")
	if data != "" {
		folder = os.DirFS(filepath.Join(data, "corpus", "shapes"))
	}
	for _, name := range must(fs.Glob(folder, "*.tsv")) {
		shapes = append(shapes, parseShape(name, string(must(fs.ReadFile(folder, name)))))
	}
	if len(shapes) == 0 {
		fail("%s has no corpus/shapes/*.tsv", data)
	}
	return shapes, data != ""
}

// parseShape reads a table with the columns id, tag, verify, says_files, needs, files and checkable.
func parseShape(name, table string) shape {
	s := shape{name: name}
	for _, line := range strings.Split(strings.TrimSpace(table), "\n")[1:] {
		cells := strings.Fields(line)
		if len(cells) != 7 {
			fail("%s: %q does not have 7 columns", name, line)
		}
		list := func(cell string) []string {
			return slices.DeleteFunc(strings.Split(cell, ","), func(item string) bool { return item == "-" })
		}
		s.tasks = append(s.tasks, task{
			id: cells[0], tag: strings.Trim(cells[1], "-"), verify: cells[2], saysFiles: cells[3] == "y",
			needs: list(cells[4]), files: list(cells[5]), checkable: cells[6] == "y",
		})
	}
	return s
}

func (s shape) needed(t task) []task {
	if len(t.needs) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.tasks), func(other task) bool { return len(other.files) == 0 || !slices.Contains(t.needs, other.id) })
}

// present is a command that passes once the task's work is there. The task must have files.
func (t task) present() string { return fmt.Sprintf("grep -qsx 'task %s' %s", t.id, t.files[0]) }

// command proves a task, or for one that changes nothing, the tasks that it needs.
func (s shape) command(t task) string {
	steps := []string{"test -f PLAN.md"}
	if s.check > 0 {
		steps = []string{`echo >>"$CHECK_LOG"`, fmt.Sprint("sleep ", s.check)}
	}
	subjects := []task{t}
	if len(t.files) == 0 {
		subjects = s.needed(t)
	}
	for _, subject := range subjects {
		steps = append(steps, subject.present())
	}
	return "`" + strings.Join(steps, " && ") + "`"
}

func listed(items []string) string { return cmp.Or(strings.Join(items, ", "), "none") }

// markdown is the plan, with no more in it than its author wrote.
func (s shape) markdown() string {
	var text strings.Builder
	phase := ""
	for _, t := range s.tasks {
		if next, _, _ := strings.Cut(t.id, "."); next != phase {
			phase = next
			fmt.Fprintf(&text, "\n## Phase %s: Files\n\n", phase)
		}
		tag := ""
		if t.tag != "" {
			tag = "[" + t.tag + "] "
		}
		fmt.Fprintf(&text, "- [ ] %s %sWrite part %[1]s\n  - **Do**: Write it\n", t.id, tag)
		field := func(said bool, name, value string) {
			if said {
				fmt.Fprintf(&text, "  - **%s**: %s\n", name, value)
			}
		}
		field(t.saysFiles, "Files", listed(t.files))
		field(t.saysNeeds, "Depends", listed(t.needs))
		field(t.verify == "command", "Verify", s.command(t))
		field(t.verify == "prose", "Verify", "The part reads well")
	}
	return text.String()
}

// completion is the stand-in planner's answer. Like a real one, it overlooks some dependencies.
func (s shape) completion() string {
	const overlooked = 0.1
	random := rand.New(rand.NewPCG(1, 1))
	var text strings.Builder
	for _, t := range s.tasks {
		needs := slices.DeleteFunc(slices.Clone(t.needs), func(string) bool { return random.Float64() < overlooked })
		fmt.Fprintf(&text, "TASK: %s\nFiles: %s\nDepends: %s\n", t.id, listed(t.files), listed(needs))
		if t.checkable {
			fmt.Fprintf(&text, "Verify: %s\n", s.command(t))
		}
		text.WriteString("- The part is there\n\n")
	}
	return text.String()
}

// script is what the stand-in builder does for a task. It stops at work that it needs and doesn't find.
func (s shape) script(t task) string {
	var text strings.Builder
	for _, need := range s.needed(t) {
		fmt.Fprintf(&text, "%s || { say 'PREREQUISITE: task %s is missing'; exit; }\n", need.present(), need.id)
	}
	for _, file := range t.files {
		fmt.Fprintf(&text, "mkdir -p %s; echo 'task %s' >>%s\n", filepath.Dir(file), t.id, file)
	}
	return text.String()
}

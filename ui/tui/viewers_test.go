package tui

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/state"
	"flowgate/ui/uitest"
)

func TestTheDemosHeaderNamesItsPhasesAtEightyColumns(t *testing.T) {
	run := uitest.Running()
	run.Events()[0].Body.(*state.SpecStarted).Demo = true
	w := attach(t, run).sees("✓ research ✓ requirements ✓ design ✓ tasks ● run", "demo")

	run.Add(&state.ViewerJoined{Viewer: state.Viewer{ID: 2, Name: "bo"}})
	w.sees("research requirements design tasks ● run changes", "demo", "2 watching").fits()
}

// waitsWhile is a command that runs for as long as the test keeps a file in place.
func waitsWhile(p *flowtest.Project, name string) (command string, release func()) {
	p.Share(name, "")
	return "while [ -f " + p.Scratch + "/" + name + " ]; do sleep 0.02; done", func() { p.Sh("rm " + p.Scratch + "/" + name) }
}

func TestTwoViewersFollowSetUpTheBaselineAndTheFinalProof(t *testing.T) {
	p := flowtest.New(t, answerer)
	setUp, endSetUp := waitsWhile(p, "setting-up")
	quality, endBaseline := waitsWhile(p, "testing")
	p.Sh(fmt.Sprintf("cat >.flowgate.toml <<'END'\nsetup = %q\nquality = [%q]\nEND\ngit add . && git commit -qm settings", setUp, quality))
	building := p.Latch("build")
	ada, bo := twoViewers(t, p, control.Start{Goal: "Fix the typo in mail.txt", Name: "typo", Size: control.Small})
	both := func(name, note string) {
		t.Helper()
		for _, w := range []*watched{ada, bo} {
			w.seesRow(name, note).fits()
		}
	}
	ada.sees("Is that all?").press("enter").sees("a approve").press("a")

	both("Set-up", `\d lanes? · \d+s`)
	endSetUp()
	both("Baseline", `\d+s`)
	both("Final proof", "at the end")
	endBaseline()
	both("Baseline", "[a-z].*")

	var endProof func()
	building(func() { _, endProof = waitsWhile(p, "testing") })
	both("Final proof", `\d+s`)
	endProof()
	ada.sees("is complete")
	bo.sees("is complete")
}

func TestTwoViewersShareAThreadOnAChangesNewTasks(t *testing.T) {
	p := flowtest.New(t, answerer)
	ada, bo := twoViewers(t, p, control.Start{Goal: "Fix the typo in mail.txt", Name: "typo", Size: control.Small})
	ada.sees("Is that all?").press("enter").sees("a approve").press("a")
	ada.sees("is complete")
	p.Share("tasks.md", flowtest.Task("99.1", "Add a second file", "Files: 1.2.txt", "Depends: none", "Verify: `test -f 1.2.txt`"))
	ada.press("c").sees("+ one more change").press("+", "Add a second file", "enter").sees("Tasks gate: 1 new task")
	bo.sees("are at the tasks gate").press("a").sees("Tasks gate: 1 new task")

	answering := p.Latch("answer")
	ada.press("@", "Why one task?", "enter")
	answering(func() {
		ada.sees("you: Why one task?", "It is the least").fits()
		bo.sees("ada: Why one task?", "It is the least").fits()
	})
	p.Share("tasks.md", flowtest.Task("99.1", "Add a better file", "Files: 1.2.txt", "Depends: none", "Verify: `test -f 1.2.txt`"))
	ada.sees("that works.")
	bo.sees("M revise from it").press("G").sees("that works.").press("M")

	ada.sees("Add a better file")
	bo.sees("Add a better file")
	prompts := p.Prompts("planner", "")
	flowtest.Mentions(t, prompts[len(prompts)-1], "sent them back", "Why one task?", "that works.")
}

func (w *watched) seesRow(name, note string) *watched {
	w.t.Helper()
	row := regexp.MustCompile(name + ` +` + note + ` │`)
	w.until(row.String(), func() bool { return row.MatchString(ansi.Strip(w.frame)) })
	return w
}

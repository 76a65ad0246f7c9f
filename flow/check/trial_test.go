package check_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/flow/proc"
	"flowgate/state"
)

// proposing is a project whose planner proposes commands that each note their runs.
func proposing(t *testing.T, files ...string) (p *flowtest.Project, runs func() string) {
	t.Helper()
	if !proc.CanConfine() {
		t.Skip("No sandbox can confine a trial here")
	}
	p = flowtest.New(t, "", append(files, "requirements.txt", "", planFile, task("1"))...)
	log := filepath.Join(p.Scratch, "runs")
	p.Write("note.sh", "echo $1 >>"+log)
	p.Commit("Note runs")
	p.Share("tasks.md", "SETUP: `sh note.sh setup`\nBUILD: `sh note.sh build`\nQUALITY: `sh note.sh quality`\n")
	return p, func() string {
		text, _ := os.ReadFile(log)
		return strings.Join(strings.Fields(string(text)), " ")
	}
}

func TestProposedCommandsAreTriedAtTheGateAndServeAsTheBaseline(t *testing.T) {
	p, runs := proposing(t)
	p.Script(flowtest.Hold + "builder() { hold builder; }")
	p.Adopt(planFile)
	s := endsAs(t, state.Waiting, p.Begin(flow.Mode{}).End())
	flowtest.Equal(t, "runs before the approval", runs(), "setup build quality")
	flowtest.Equal(t, "shown as passed", s.Document(state.PhaseTasks).Briefing.Tried["sh note.sh quality"].Result.Green(), true)

	run := p.Begin(flow.Mode{Yes: true})
	p.Held("builder")
	run.Stop()
	flowtest.Equal(t, "commands in the baseline", len(run.End().Baseline), 2)
	flowtest.Equal(t, "runs of the quality command", strings.Count(runs(), "quality"), 1)
}

func TestAChangedCommandIsTriedAgain(t *testing.T) {
	p, _ := proposing(t)
	p.Adopt(planFile)
	run := p.Begin(flow.Mode{Linger: true})
	run.Gate(state.PhaseTasks)
	run.Do(control.Command{Verb: control.Amend, Field: "setup", Text: "sh missing.sh"})
	tried := run.End().Document(state.PhaseTasks).Briefing.Tried
	flowtest.Equal(t, "the new set-up passes", tried["sh missing.sh"].Result.Green(), false)
	flowtest.Equal(t, "results beside it", len(tried), 1)
}

func TestNothingIsTriedBeforeItsApprovalWhereThatIsNotSafe(t *testing.T) {
	for name, change := range map[string]func(*flowtest.Project){
		"a stranger's clone": func(p *flowtest.Project) { p.Sh("rm -r .git/logs") },
		"no sandbox":         func(p *flowtest.Project) { p.Configure(`sandbox = "off"`) },
		"a settings file":    func(p *flowtest.Project) { p.Write(".flowgate.toml", `build = "sh note.sh theirs"`) },
		"in place":           func(p *flowtest.Project) { p.Options.InPlace = true },
	} {
		t.Run(name, func(t *testing.T) {
			p, runs := proposing(t, "Makefile", "test:\n\tsh note.sh make\n")
			change(p)
			p.Adopt(planFile)
			endsAs(t, state.Waiting, p.Begin(flow.Mode{}).End())
			flowtest.Equal(t, "runs", runs(), "")
		})
	}
}

func TestTheNextSpecHasTheCommandsWithNoCallUntilTheProjectChanges(t *testing.T) {
	p, _ := proposing(t, "second.md", task("2"), "third.md", task("3"))
	first := endsAs(t, state.Complete, p.Run(planFile))
	second := endsAs(t, state.Complete, p.Run("second.md"))
	flowtest.Equal(t, "the same commands", second.Commands.Equal(first.Commands) && first.Commands.Build != "", true)
	flowtest.Equal(t, "planner calls", len(p.Prompts("planner", "")), 1)

	p.Commit("Add a part", "worker/requirements.txt", "")
	p.Run("third.md")
	flowtest.Equal(t, "planner calls after a new manifest", len(p.Prompts("planner", "")), 2)
}

func TestTheResearchProposesSetupAndBuild(t *testing.T) {
	p := flowtest.New(t, "explorer() { cat >\"$FLOWGATE_OUTPUT\" <<'EOF'\n## Quality Commands\n\n| Type | Command | Source |\n|---|---|---|\n"+
		"| Set-up: install | `mkdir -p out` | ci.yml |\n| Set-up: build | `touch out/made` | README.md |\n| Test | `ls out/made` | ci.yml |\nEOF\n}", ".gitignore", "out\n")
	p.Share("tasks.md", task("1"))
	p.Start(control.Start{Goal: "Greet people", Size: control.Full, Quick: true})
	s := endsAs(t, state.Complete, p.Begin(flow.Mode{Yes: true}).End())
	flowtest.Equal(t, "commands", s.Commands.Equal(state.Commands{Setup: "mkdir -p out", Build: "touch out/made", Quality: []string{"ls out/made"}}), true)
	flowtest.Equal(t, "green", s.Baseline[1].Green(), true)
}

func TestAQualityCommandThatTheEnvironmentKeepsRedComesWithAdvice(t *testing.T) {
	p := flowtest.New(t, "", planFile, task("1"), "Makefile", "test:\n\tnosuchtool\n")
	mentions(t, fmt.Sprint(endsAs(t, state.Complete, p.Run(planFile)).Notices), "`make test` can't pass here", "Install `nosuchtool`")
}

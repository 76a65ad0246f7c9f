package main

import (
	"os"
	"strings"
	"testing"

	"flowgate/spec/plan"
)

func TestEveryShapeMakesAPlanAndACompletionThatPassLint(t *testing.T) {
	t.Setenv("FLOWGATE_TEST_DATA", "")
	shapes, _ := loadShapes()
	for _, s := range shapes {
		s.check = checkTime
		p := must(plan.Parse([]byte(s.markdown())))
		completed := p.Complete(plan.ParseCompletion(s.completion()).Tasks, false)
		if len(completed.Tasks) != len(s.tasks) || len(completed.Refused) > 0 || strings.Contains(s.markdown(), "Depends") {
			t.Errorf("%s: %d of %d tasks, refused %v", s.name, len(completed.Tasks), len(s.tasks), completed.Refused)
		}
	}
}

func TestTheStandInBuilderStopsAtWorkThatIsMissing(t *testing.T) {
	b := &bench{ctx: t.Context(), dir: t.TempDir()}
	write(b.program("agent"), standIn)
	check(os.Chmod(b.program("agent"), 0o755))
	check(b.link("git"))
	p := b.prepare(workload{shape: parseShape("two", "columns\n1.1 - none n - a y\n1.2 - none n 1.1 src/b y\n")})
	var said []string
	for _, id := range []string{"1.2", "1.1", "1.2"} {
		said = append(said, p.run("env", "FLOWGATE_ROLE=builder", "FLOWGATE_TASK="+id, "agent").output)
	}
	if got := strings.Join(said, ", "); got != "PREREQUISITE: task 1.1 is missing, TASK_COMPLETE, TASK_COMPLETE" {
		t.Error(got)
	}
}

func TestARunThatFailsOrCommitsTooLittleGivesNoFigure(t *testing.T) {
	b := &bench{ctx: t.Context(), dir: t.TempDir()}
	check(os.Mkdir(b.program(""), 0o755))
	check(b.link("git"))
	for want, command := range map[string]string{
		"exit status 1":               "false",
		"the work of task 1.1 is not": "echo other >1.1.txt; git add -A; git commit -qm other",
	} {
		err := attempt(func() { b.once(workload{shape: independent(1)}, "sh", "-c", command) })
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

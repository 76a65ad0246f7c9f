package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"flowgate/spec/plan"
)

func TestTheCriticalPathIsTheBestScheduleAndItsReviews(t *testing.T) {
	for name, c := range map[string]struct {
		tasks       shape
		width, want int
	}{
		"a wave":                  {independent(20), 5, 5},
		"a wave with a remainder": {independent(20), 8, 4},
		"a chain":                 {chain(8), 5, 9},
		"two phases":              {shape{{}, {}, {phase: 1}}, 5, 4},
		"a chain listed last":     {shape{{}, {}, {}, {after: []int{2}}, {after: []int{3}}}, 2, 4},
	} {
		if got := c.tasks.criticalPath(c.width); got != c.want {
			t.Errorf("%s: %d calls, want %d", name, got, c.want)
		}
	}
}

func TestARealPlanGivesItsOrderAndNoneOfItsCommands(t *testing.T) {
	const text = "- [ ] 1.1 [P] A\n  - **Files**: a.go\n  - **Verify**: `make deploy`\n" +
		"- [ ] 1.2 [P] B\n  - **Files**: b.go\n- [ ] 1.3 [P] C\n  - **Files**: a.go\n- [ ] 1.4 D\n"
	want := shape{{}, {}, {after: []int{0}}, {after: []int{0, 1, 2}}}
	for _, source := range []string{text, want.markdown()} {
		got := shapeOf(must(plan.Parse([]byte(source))))
		if !slices.EqualFunc(got, want, func(a, b task) bool { return slices.Equal(a.after, b.after) }) || strings.Contains(got.markdown(), "deploy") {
			t.Errorf("got\n%s", got.markdown())
		}
	}
}

func TestARunThatFailsOrCommitsTooLittleGivesNoFigure(t *testing.T) {
	b := &bench{ctx: t.Context(), dir: t.TempDir()}
	write(b.program("agent"), standIn)
	check(os.Chmod(b.program("agent"), 0o755))
	check(b.link("git"))
	w := workload{tasks: independent(3)}
	if r := b.once(w, floor); r.seconds <= 0 {
		t.Errorf("the floor took %v", r.seconds)
	}
	for want, c := range map[string]contestant{
		"exit status 1":          func(p *project, tasks shape) result { return p.build(tasks, "false") },
		"committed 0 of 3 tasks": func(p *project, tasks shape) result { return p.build(tasks, "true") },
	} {
		if err := attempt(func() { b.once(w, c) }); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

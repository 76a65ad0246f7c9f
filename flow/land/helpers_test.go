package land_test

import (
	"fmt"
	"strings"
	"testing"

	"flowgate/flow"
	"flowgate/flow/flowtest"
	"flowgate/state"
)

// The plan that planned commits runs as this spec, on this branch.
const (
	planFile   = "docs/greet.md"
	planBranch = "feat/greet"
)

var (
	task     = flowtest.Task
	endsAs   = flowtest.EndsAs
	mentions = flowtest.Mentions
	equal    = flowtest.Equal[string]
)

// latched builders stop, after their work, at a latch named for their task.
const latched = flowtest.Latching + `builder() { build; latch "$FLOWGATE_TASK"; }` + "\n"

func planned(t *testing.T, script, plan string, files ...string) *flowtest.Project {
	t.Helper()
	return flowtest.New(t, latched+script, append(files, planFile, plan)...)
}

// begin starts the plan's run, and does not wait for its end.
func begin(t *testing.T, p *flowtest.Project, linger bool) *flowtest.Session {
	t.Helper()
	var err error
	if p.Name, err = p.Flow.Resume(t.Context(), planFile, p.Options); err != nil {
		t.Fatal(err)
	}
	return p.Begin(flow.Mode{Yes: true, Resume: true, Linger: linger})
}

// subjects are those of a branch's commits since main, the oldest first.
func subjects(p *flowtest.Project, branch string) string {
	return strings.ReplaceAll(p.Git("log", "--reverse", "--format=%s", "main.."+branch), "\n", "; ")
}

func needs(s *state.State) string   { return fmt.Sprint(s.Needs()) }
func notices(s *state.State) string { return fmt.Sprint(s.Notices) }

func firstTaskDone(s *state.State) bool {
	return s.Card("1.1") != nil && s.Card("1.1").Status == state.Done
}

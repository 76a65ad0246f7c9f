package flow_test

import (
	"errors"
	"strings"
	"testing"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/state"
)

func wantOutcome(t *testing.T, s *state.State, want state.Outcome) {
	t.Helper()
	if got := s.Outcome(); got != want {
		t.Fatalf("the outcome is %s, want %s; needs %+v; notices %+v", got, want, s.Needs(), s.Notices)
	}
}

func TestAQuickGoalBecomesFourDocumentsAndACommitForEachTask(t *testing.T) {
	p := flowtest.New(t, "")
	p.Share("tasks.md", "## Phase 1: Greet\n\n"+flowtest.Task("1.1", "Depends: none")+flowtest.Task("1.2", "Depends: 1.1"))
	p.Start(control.Start{Goal: "Add a greeting", Name: "greet", Quick: true})

	wantOutcome(t, p.Begin(flow.Mode{}).End(), state.Complete)

	if got := p.Git("log", "--format=%s", "-2"); got != "feat: task 1.2\nfeat: task 1.1" {
		t.Errorf("the last commits are %q", got)
	}
	want := "specs/greet/design.md specs/greet/requirements.md specs/greet/research.md specs/greet/tasks.md"
	if got := strings.Join(strings.Fields(p.Git("ls-files", "specs")), " "); got != want {
		t.Errorf("the committed documents are %q", got)
	}
	if ticks := strings.Count(p.Read("specs/greet/tasks.md"), "- [x]"); ticks != 2 {
		t.Errorf("the plan has %d ticks", ticks)
	}
	if left := p.Git("status", "--short") + p.Git("for-each-ref", "refs/flowgate"); left != "" || strings.Contains(p.Git("worktree", "list"), "\n") {
		t.Errorf("something is left behind: %q\n%s", left, p.Git("worktree", "list"))
	}
}

func TestACoordinatorOnItsWayOutTakesNoViewer(t *testing.T) {
	p := flowtest.New(t, "")
	p.Start(control.Start{Goal: "Add a greeting"})
	run := p.Begin(flow.Mode{})
	run.End()
	if _, err := run.Join("sam", false); !errors.Is(err, control.ErrGone) {
		t.Errorf("got %v", err)
	}
}

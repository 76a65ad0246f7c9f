package change_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/flow/report"
	"flowgate/state"
)

func amendment(document, old, replacement string) string {
	return "REQUEST 1: tasks 99.1\n\nAMEND " + document + "\n```\n" + old + "\n```\n```\n" + replacement + "\n```\n"
}

// finishedSpec runs a spec that has requirements and a design to its end.
func finishedSpec(t *testing.T) *flowtest.Project {
	t.Helper()
	p := flowtest.New(t, planner,
		"specs/page/requirements.md", "# Requirements\r\n\r\n- FR-1: the page has no footer\r\n",
		"specs/page/design.md", "# Design\n\n## Page\n\nOne file, for FR-1.\n",
		"specs/page/tasks.md", "# Tasks\n\n"+flowtest.Task("1.1", "Depends: none"))
	flowtest.EndsAs(t, state.Complete, p.Run("page"))
	p.Share("blocks.md", footer)
	p.Share("said.md", amendment("requirements", "- FR-1: the page has no footer", "- FR-1: the page has a footer"))
	return p
}

func TestAContradictedRequirementIsAmendedUnderTheSameApproval(t *testing.T) {
	p := finishedSpec(t)
	before := p.State().Spent.Calls
	send(t, p, control.Command{Verb: control.RequestChange, Text: "Add a footer"})
	flowtest.EndsAs(t, state.Waiting, goOn(p))
	// This coordinator records the approval and writes no file, as one that is killed just then.
	send(t, p, control.Command{Verb: control.ApproveChanges})
	s := flowtest.EndsAs(t, state.Complete, goOn(p))
	flowtest.Equal(t, "calls", s.Spent.Calls-before, 3)
	flowtest.Mentions(t, p.Git("show", "HEAD:specs/page/requirements.md"), "# Requirements\r\n", "the page has a footer")
	flowtest.Equal(t, "status", p.Git("status", "--porcelain"), "")
	flowtest.EndsAs(t, state.Complete, goOn(p))
}

func TestOnlyAPersonApprovesAnAmendment(t *testing.T) {
	p := finishedSpec(t)
	fromCI(t, p)
	s := flowtest.EndsAs(t, state.Waiting, goOn(p))
	flowtest.Equal(t, "fate", fate(s, 0).Status, state.ChangeProposed)
}

func TestTheTextAboveAPlansTasksCanBeAmendedButNoTask(t *testing.T) {
	p := finished(t)
	p.Share("said.md", amendment("tasks", "Write 1.1", "Write nothing"))
	send(t, p, control.Command{Verb: control.RequestChange, Text: "Add a footer"})
	flowtest.Mentions(t, fate(flowtest.EndsAs(t, state.Waiting, p.Run(p.Name)), 0).Reply, "changes a task")

	p.Share("said.md", amendment("tasks", "The page has no footer.", "The page has a footer."))
	send(t, p, control.Command{Verb: control.Retry})
	flowtest.EndsAs(t, state.Complete, p.Run(p.Name))
	flowtest.Mentions(t, p.Git("show", "HEAD:PLAN.md"), "The page has a footer.", "- [x] 1.1", "- [x] 1.2")
	flowtest.Equal(t, "status", p.Git("status", "--porcelain"), "")
}

func TestAForeignPlansOwnRequirementsAreAmendedOnDisk(t *testing.T) {
	p := flowtest.New(t, planner, "feature/spec.md", "# Spec\n\n- FR-001: no footer\n", "feature/tasks.md", "- [x] T001 Create a.txt\n")
	p.Run("feature/tasks.md")
	p.Share("blocks.md", footer)
	p.Share("said.md", amendment("requirements", "no footer", "no footer, but on the last page"))
	send(t, p, control.Command{Verb: control.RequestChange, Text: "Add a footer"})
	flowtest.EndsAs(t, state.Complete, p.Run(p.Name))
	text, _ := os.ReadFile(filepath.Join(p.Dir, "feature/spec.md"))
	flowtest.Equal(t, "amendments", strings.Count(string(text), "but on the last page"), 1)
}

func TestTheReportShowsAnAmendedCriterionAsItWasJudged(t *testing.T) {
	p := flowtest.New(t, planner+`reviewer() { printf 'AC-1.1: PASS - seen\nREVIEW_PASS\n'; }`,
		"feature/spec.md", "# Spec\n\n- AC-1.1: there is no footer\n", "feature/tasks.md", flowtest.Task("1.1", "Requirements: AC-1.1"))
	p.Run("feature/tasks.md")
	p.Share("blocks.md", footer+"  - _Requirements: AC-1.1_\n")
	p.Share("said.md", amendment("requirements", "no footer", "a footer"))
	send(t, p, control.Command{Verb: control.RequestChange, Text: "Add a footer"})

	criteria := report.Build(flowtest.EndsAs(t, state.Complete, p.Run(p.Name))).Criteria

	flowtest.Equal(t, "criterion", fmt.Sprint(criteria[0].Text, criteria[0].Tasks, criteria[0].SignOff.Pass), "there is a footer[1.1 1.2] true")
}

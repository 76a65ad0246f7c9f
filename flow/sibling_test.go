package flow_test

import (
	"testing"

	"flowgate/flow/flowtest"
	"flowgate/state"
)

const editsDocuments = `builder() { echo new >>work/spec.md; echo new >>work/design.md; build; }`

func TestATaskEditsTheDocumentBesideThePlanThatItsFilesName(t *testing.T) {
	for _, inPlace := range []bool{false, true} {
		p := flowtest.New(t, editsDocuments, "work/spec.md", "old\n", "work/design.md", "old\n",
			"work/tasks.md", flowtest.Task("1.1", "Files: 1.1.txt, ./work/spec.md", "Verify: `grep -q new work/spec.md`"))
		p.Options.InPlace = inPlace

		flowtest.EndsAs(t, state.Complete, p.Run("work/tasks.md"))

		flowtest.Equal(t, "the document that it names", p.Git("show", "HEAD:work/spec.md"), "old\nnew")
		flowtest.Equal(t, "the other", p.Git("show", "HEAD:work/design.md"), "old")
		flowtest.Mentions(t, p.Prompts("reviewer", "")[0], "+new")
	}
}

func TestTheGateNamesADocumentThatNoBuilderCanChange(t *testing.T) {
	tasks := flowtest.Task("1.1", "Files: 1.1.txt, specs/work/design.md") + flowtest.Task("1.2", "Files: specs/work/design.md")
	for reason, files := range map[string][]string{
		"it is not committed":   {"specs/work/tasks.md", tasks},
		"you approved its text": {"specs/work/tasks.md", tasks, "specs/work/requirements.md", "# Requirements\n\n- FR-1: it works\n"},
	} {
		p := flowtest.New(t, "", files...)
		p.Write("specs/work/design.md", "# Design\n")

		s := flowtest.EndsAs(t, state.Waiting, p.Run("specs/work/tasks.md"))

		flowtest.Mentions(t, s.Document(state.PhaseTasks).Briefing.Protected[0].Text, "specs/work/design.md", reason)
		flowtest.Equal(t, "the task with another file", s.Card("1.1").Status, state.Done)
		flowtest.Equal(t, "the task with no other waits for a person", s.Card("1.2").WaitsForPerson(), true)
	}
}

func TestATaskOnAnIncludedFileIsLeftToAPerson(t *testing.T) {
	p := flowtest.New(t, "", "PLAN.md", flowtest.Task("1.1", "Files: .env"), ".gitignore", ".env\n")
	p.Write(".env", "MODE=development\n")

	s := flowtest.EndsAs(t, state.Waiting, p.Run("PLAN.md"))

	flowtest.Mentions(t, s.Document(state.PhaseTasks).Briefing.Protected[0].Text, ".env, because git ignores it")
	flowtest.Equal(t, "builders", len(p.Prompts("builder", "1.1")), 0)
}

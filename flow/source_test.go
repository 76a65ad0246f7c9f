package flow_test

import (
	"strings"
	"testing"

	"flowgate/flow"
	"flowgate/flow/flowtest"
	"flowgate/state"
)

const stepsAndChecklist = "# Export\n\n### 1. Add the writer\n\nWrite rows.\n\n### 2. Add the flag\n\nCall it.\n\n## Verification\n\n- [ ] It compiles\n"

var firstTicked = strings.Replace(flowtest.Task("1.1"), "[ ]", "[x]", 1) + flowtest.Task("1.2")

func TestADocumentBecomesAPlanThatWaitsAtTheGate(t *testing.T) {
	p := flowtest.New(t, "")
	p.Write("export.md", stepsAndChecklist)
	p.Share("tasks.md", firstTicked)
	var err error
	if p.Name, err = p.Flow.Resume(t.Context(), "export.md", p.Options); err != nil {
		t.Fatal(err)
	}

	s := flowtest.EndsAs(t, state.Waiting, p.Begin(flow.Mode{}).End())
	flowtest.Mentions(t, p.Prompts("planner", "")[0], "export.md", "Write rows.")
	flowtest.Mentions(t, s.Document(state.PhaseTasks).Problems[0].Message, "export.md", "the planner wrote this plan")
	flowtest.Equal(t, "ticks that the source doesn't have", strings.Count(p.Read("specs/export/tasks.md"), "[x]"), 0)

	flowtest.EndsAs(t, state.Complete, p.Run("export.md"))
	flowtest.Equal(t, "the spec", p.Name, "export")
	flowtest.Mentions(t, p.Prompts("builder", "1.1")[0], "export.md")
	flowtest.Equal(t, "the source", p.Read("export.md"), stepsAndChecklist)
	flowtest.Equal(t, "what is not committed", p.Git("status", "--short"), "?? export.md")

	p.Write("export.md", stepsAndChecklist+"- [ ] It is fast\n")
	name, _ := p.Flow.Find("export.md")
	flowtest.Equal(t, "the spec of the changed source", name, "export-2")
}

func TestWorkThatASourceMarksAsFinishedIsNotBuiltAgain(t *testing.T) {
	const source = `{"tasks": [{"id": 1, "title": "One", "status": "done"}, {"id": 2, "title": "Two", "status": "pending"}]}`
	p := flowtest.New(t, "", "tasks.json", source)
	p.Share("tasks.md", firstTicked)

	s := flowtest.EndsAs(t, state.Complete, p.Run("tasks.json"))

	flowtest.Equal(t, "builders of the finished task", len(p.Prompts("builder", "1.1")), 0)
	flowtest.Equal(t, "builders of the other", len(p.Prompts("builder", "1.2")), 1)
	flowtest.Mentions(t, s.Document(state.PhaseTasks).Problems[1].Message, "not built: 1.1")
	flowtest.Equal(t, "the source", p.Read("tasks.json"), source)
}

func TestASourceIsNotOverwrittenByItsOwnPlan(t *testing.T) {
	p := flowtest.New(t, "", "specs/export/tasks.md", stepsAndChecklist)
	p.Share("tasks.md", flowtest.Task("1.1"))

	flowtest.EndsAs(t, state.Complete, p.Run("specs/export/tasks.md"))

	flowtest.Equal(t, "the source", p.Read("specs/export/tasks.md"), stepsAndChecklist)
	flowtest.Mentions(t, p.Read("specs/export-2/tasks.md"), "[x] 1.1")
}

func TestPlansOfOtherToolsRunAndAreTickedInPlace(t *testing.T) {
	for path, c := range map[string]struct{ text, open, ticked string }{
		"prd.json":      {"{\"userStories\": [\r\n  {\"id\": \"US-1\", \"title\": \"Greet\", \"passes\": false}\r\n]}\r\n", "false", "true"},
		"01-01-PLAN.md": {"<task type=\"auto\">\n<name>Task 1: Greet</name>\n<verify>test -f 1.txt</verify>\n</task>\n", `"auto"`, `"auto" status="done"`},
		"plan.md":       {"## Phase 1\n- [ ] Task: Greet\n    - [ ] Write it\n", "[ ] Task", "[x] Task"},
	} {
		p := flowtest.New(t, "", path, c.text)
		flowtest.EndsAs(t, state.Complete, p.Run(path))
		flowtest.Equal(t, path, p.Read(path), strings.Replace(c.text, c.open, c.ticked, 1))
		flowtest.Equal(t, "what is not committed", p.Git("status", "--short"), "")
	}
}

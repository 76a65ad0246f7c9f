package plan

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"flowgate/spec/doc"
)

var gsdPlan = code(`---
phase: 02-export
---
<objective>
Export the rows
</objective>

´´´xml
<task type="auto">
  <name>Task 9: Only an example</name>
</task>
´´´

<tasks>
<task type="auto" status="done">
  <name>Task 1: Add the writer</name>
  <files>csv/write.go, csv/write_test.go</files>
  <action>Keep ´<task>´ and <name>x</name> as text, if a < b.
´´´
</action>
  <verify>go test ./csv &amp;&amp; go vet ./csv</verify>
  <done>Rows are written</done>
</task>

<task type="auto" tdd="true">
  <name>Task 2: Add the flag</name>
  <verify>
    <automated>bin/export --csv < rows.txt | diff - want.csv</automated>
  </verify>
</task>
<task type="auto">
  <name>Task 3: Document it</name>
  <verify>go through the page</verify>
</task>
<task type="checkpoint:decision" gate="blocking">
  <decision>Pick a format</decision>
  <options><option id="a"><name>Tabs</name></option></options>
</task>
</tasks>

<verification>
- [ ] It compiles
</verification>
`)

const ralphPlan = `{
  "description": "A café's cart",
  "userStories": [
    {
      "id": "US-001",
      "title": "Check out",
      "description": "Text with \"passes\": null in it",
      "acceptanceCriteria": ["It charges once", "Tests pass"],
      "priority": 3,
      "passes" : false,
      "notes": ""
    },
    {
      "id": "US-002",
      "title": "Add an item",
      "priority": 1,
      "passes": true
    },
    {
      "id": "cart_total",
      "title": "Show the total",
      "priority": 2,
      "dependsOn": ["US-002"]
    }
  ]
}
`

func TestAGSDTaskHasItsFields(t *testing.T) {
	p := parse(t, gsdPlan)
	first := p.Tasks[0]
	equal(t, []string{p.Goal, first.Title, first.DoneWhen, first.Files[1]}, []string{"Export the rows", "Add the writer", "Rows are written", "csv/write_test.go"})
	equal(t, each(p, func(task Task) string { return "[" + task.Check.Command + string(task.Kind) + "]" }),
		"[go test ./csv && go vet ./csv] [bin/export --csv < rows.txt | diff - want.csv] [] [human]")
}

func TestACommandWithoutBackticksMustLookLikeOne(t *testing.T) {
	for text, isCommand := range map[string]bool{
		"npm run build": true, "cd web && npx vitest run src/a.test.ts --bail 1": true, "test -f a.txt": true, "make lint\nmake docs": true,
		"npm run build succeeds": false, "go test ./... is green": false, "test login manually": false, "File exists": false, "rm -rf build": false, "pytest - no errors": false,
	} {
		if got := parseBareCheck(text); (got.Command != "") != isCommand {
			t.Errorf("%q: %+v", text, got)
		}
	}
}

func TestAGSDPlanWithASummaryIsKnownToHaveRun(t *testing.T) {
	dir, p := t.TempDir(), parse(t, gsdPlan)
	equal(t, doc.Write(filepath.Join(dir, "02-01-SUMMARY.md"), nil), nil)
	equal(t, len(p.CarriedOut(filepath.Join(dir, "02-01-PLAN.md"))), 1)
	equal(t, len(p.CarriedOut(filepath.Join(dir, "02-02-PLAN.md"))), 0)
}

func TestARalphStoryHasItsFields(t *testing.T) {
	p := parse(t, ralphPlan)
	last := p.Tasks[2]
	equal(t, []string{p.Goal, last.DoneWhen, fmt.Sprint(last.Line, p.Tasks[1].Depends)}, []string{"A café's cart", "- It charges once\n- Tests pass", "4 [US-002]"})
	equal(t, strings.Contains(last.Block, "It charges once"), true)

	oneLine := parse(t, `{"userStories":[{"id":1,"title":"A","passes":false},{"id":"../b c","title":"B","passes":false}]}`)
	edited := oneLine.Edit(Edits{Tick: []string{"b-c"}, Insert: []Insertion{{After: "1", Key: "1a", Block: fixBlock}}})
	equal(t, each(parse(t, string(edited)), keyAndTick), "1 1a b-cx")
}

func TestABrokenPlanOfAnotherToolIsRefusedWithItsLine(t *testing.T) {
	for text, line := range map[string]int{
		strings.Replace(ralphPlan, `"priority": 1,`, `"priority": 1`, 1):         17,
		strings.Replace(ralphPlan, `"passes": true`, `"passes": "true"`, 1):      13,
		strings.Replace(gsdPlan, "page</verify>\n</task>", "page</verify>\n", 1): 31,
	} {
		p := parse(t, text)
		if !hasProblem(p.Problems, doc.Error, line) || p.Dialect == Document {
			t.Errorf("%s: %v, want an error at %d", p.Dialect, p.Problems, line)
		}
	}
}

func hasProblem(problems []doc.Problem, severity doc.Severity, line int) bool {
	for _, problem := range problems {
		if problem.Severity == severity && problem.Line == line {
			return true
		}
	}
	return false
}

func TestEveryDialectReadsAndEditsTheSameHoweverItWasSaved(t *testing.T) {
	for how, save := range map[string]func(string) string{
		"crlf":    strings.NewReplacer("\n", "\r\n").Replace,
		"cr":      strings.NewReplacer("\n", "\r").Replace,
		"bom":     func(text string) string { return "\uFEFF" + text },
		"latin-1": strings.NewReplacer("é", "\xe9").Replace,
		"utf-16": func(text string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
			return encoded
		},
	} {
		for name, sample := range samples {
			clean, saved := parse(t, sample.text), parse(t, save(sample.text))
			last := clean.Tasks[len(clean.Tasks)-1].Key
			edits := Edits{Tick: []string{last}, Insert: []Insertion{{After: last, Key: clean.NextID(last, nil), Block: fixBlock}}}
			if got := string(saved.Edit(edits)); each(saved, keyAndTick) != sample.want || got != save(string(clean.Edit(edits))) {
				t.Errorf("%s as %s: %s\n%q", name, how, each(saved, keyAndTick), got)
			}
		}
	}
}

func TestAConductorPhaseEndsWithAPersonsTask(t *testing.T) {
	p := parse(t, "## Phase 1: Grid\n- [~] Task: Snap (1a2b3c4)\n    - [x] Test\n- [ ] Task: Conductor - User Manual Verification 'Grid' (Protocol in workflow.md)\n")
	equal(t, []string{p.Tasks[0].Title, string(p.Tasks[0].Kind), string(p.Tasks[1].Kind)}, []string{"Snap", "", "human"})
	equal(t, Name("conductor/tracks/grid_2026/plan.md"), "grid-2026")
}

func TestTheStepsOfASuperpowersTaskGiveItsCheck(t *testing.T) {
	for steps, want := range map[string]Check{
		"Run: ´pytest a´\nExpected: FAIL with \"no f\"\n\nRun: ´mkdir x´\n\nRun: ´pytest a´\nExpected: PASS": {Command: "pytest a"},
		"**Run:** ´make a.o´\n**Expected:** 3 pass, 0 failures\n\n´´´bash\nmake lint\n´´´\nExpected: passes": {Command: "make a.o && make lint"},
		"Run: ´grep old a.go´\nExpected: no output\n\nRun: ´git push´\nRun: ´gh pr create´":                  {Command: "grep old a.go", Judged: true},
		"Run: ´make a.o´\nExpected: PASS\n\nRun: ´make b.o´\nExpected: PASS, with the failure path covered":  {Command: "make a.o && make b.o", Judged: true},
		"Run: ´pytest a´\nExpected: FAIL":         {Judged: true},
		"´´´md\nRun: ´rm x´\nExpected: PASS\n´´´": {Judged: true},
	} {
		task := parse(t, code("### Task 1: Parse\n\n**Files:**\n- Create: ´a.py´\n\n- [ ] **Step 1: Test**\n\n"+steps+"\n\n´´´bash\ngit commit -m \"feat: parse\"\n´´´\n")).Tasks[0]
		if task.Check.Command != want.Command || task.Check.Judged != want.Judged || task.Subject != "feat: parse" || fmt.Sprint(task.Files) != "[a.py]" {
			t.Errorf("%q: %+v", steps, task)
		}
	}
}

func TestAClosingChecklistIsNeverThePlan(t *testing.T) {
	const boxes = "- [ ] It compiles\n- [ ] Docs are true\n"
	for text, isPlan := range map[string]bool{
		"# Export\n### 1. Add the writer\nRows.\n### 2. Add the flag\nCall it.\n## Verification\n" + boxes:              false,
		"# Export\n## Step 1: Writer\nRows.\n## Step 2: Flag\nCall it.\n## Step 3: Wrap up\n" + boxes:                   false,
		"# Export\n1. Add the writer\n2. Add the flag\n\nChecklist:\n" + boxes:                                          false,
		"**Step 1: Writer**\nRows.\n\n**Step 2: Flag**\nCall it.\n\n**Afterwards**\n" + boxes:                           false,
		"Add a writer, then a flag.\n## Definition of done\n- [ ] 1. It compiles\n- [ ] 2. It runs\n":                   false,
		"## Phase 1\nRows.\n### Success criteria\n" + boxes + "## Phase 2\nFlag.\n### Success criteria\n" + boxes:       false,
		"<feature>\nRows.\n</feature>\n<verification>\n" + boxes + "</verification>\n":                                  false,
		"## Schreiber\nEr schreibt alle Zeilen als CSV.\n## Schalter\nEr ruft den Schreiber auf.\n## Prüfung\n" + boxes: false,
		"---\nname: Export\ntodos:\n  - id: a\n    content: Add it\n---\n# Export\n" + boxes:                            false,
		"## Writer\nRows.\n## Afterwards\n" + boxes:                                                                     false,
		"Stream the rows.\n## Before you finish\n" + boxes:                                                              false,
		"## Background\nIt is slow.\n## Backend\n" + boxes:                                                              true,
		"First add a writer, then a flag.\n":                                                                            false,
		`{"tasks": [{"id": 1, "status": "pending"}]}`:                                                                   false,
		"# Release checklist\nDo these in order.\n" + boxes:                                                             true,
		"## Testing\n" + boxes: true,
		"## Goals\n1. Speed\n2. Size\n## Background\nIt is slow.\n## Tasks\n" + boxes:    true,
		"## Why\nIt is slow.\n## Backend\n" + boxes + "## Verification\n" + boxes:        true,
		"## 1. Writer\n" + boxes + "## 2. Flag\n" + boxes + "## Notes\n1. a\n2. b\n3. c": true,
	} {
		if p := parse(t, text); (len(p.Tasks) > 0) != isPlan || (p.Dialect == Document) == isPlan || !isPlan && len(p.Problems) != 1 {
			t.Errorf("%q: %s, %d tasks, %v", text, p.Dialect, len(p.Tasks), p.Problems)
		}
	}
	for _, text := range []string{"", "# Tasks\n\n## Phase 1\n", "Steps\n-[ ] One\n"} {
		equal(t, parse(t, text).Dialect == Document, false)
	}
}

func TestAStepWithNoTaskIsNamed(t *testing.T) {
	p := parse(t, tasks("## Phase 1", "1.1 A")+"## Phase 2\nAlso add the flag.\n"+tasks("## Phase 3", "3.1 B")+"## Notes\nNone.\n")
	if len(p.Problems) != 1 || !hasProblem(p.Problems, doc.Warning, 4) {
		t.Error(p.Problems)
	}
}

func TestCriteriaBesideAChecklistAreNamed(t *testing.T) {
	equal(t, hasProblem(parse(t, "## Tasks\n- [ ] Add it\n## Acceptance criteria\n- [ ] It is fast\n").Problems, doc.Warning, 3), true)
}

func TestATaskWithNoBoxIsRefusedWithItsLine(t *testing.T) {
	equal(t, hasProblem(parse(t, tasks("1.1 A")+"- 1.2 B\n  - **Do**: b\n").Problems, doc.Error, 3), true)
}

func TestNoMarkMakesATaskVanish(t *testing.T) {
	for _, mark := range []string{"!", "?", ">", "o", "WIP", "in progress", "🚧", "⚠️", "??", "1", " - "} {
		text := strings.Replace(tasks("1.1 A", "1.2 B"), "[ ] 1.2", "["+mark+"] 1.2", 1)
		p := parse(t, text)
		equal(t, mark+each(p, keyAndTick), mark+"1.1 1.2")
		equal(t, hasProblem(p.Problems, doc.Warning, 3), true)
		equal(t, string(p.Edit(Edits{Tick: []string{"1.2"}})), strings.Replace(text, "["+mark+"]", "[x]", 1))
	}
	equal(t, each(parse(t, "- [✓] 1. A\n- [ ] 2. B\n- [1] A source\n- [a](b.md)\n- [P] runs in parallel\n"), keyAndTick), "1x 2")
}

func TestIDsMayHaveLetters(t *testing.T) {
	long := "1." + strings.Repeat("1", 300)
	equal(t, each(parse(t, tasks("2R.1 A", "V-P1 [VERIFY] B", "A.1 C; 2R.1", "P1-T2 D", "1.2B E", long+" F; A.1")), keyAndTick), "2R.1 V-P1 A.1 P1-T2 1.2B "+long)
	equal(t, each(parse(t, "- [ ] V1 API\n- [ ] V2 API\n"), func(task Task) string { return string(task.Kind) }), " ")
}

func TestFieldsGoByOtherNamesToo(t *testing.T) {
	for _, label := range []string{"Dependencies", "**Blocked by**", "depends_on", "Prerequisites"} {
		task := parse(t, code("- [ ] 1.1 A\n- [ ] 1.2 B\n  - "+label+": 1.1\n  - Verification: ´make´\n")).Tasks[1]
		equal(t, fmt.Sprint(task.Depends, task.Check.Command), "[1.1]make")
	}
	for _, problem := range parse(t, tasks("1.1 A; React 18, and it blocks 1.2", "1.2 B")).Problems {
		equal(t, problem.Severity, doc.Warning)
	}
}

func TestOnlyATaskThatCanBeProvenOnTheRemoteAloneIsDelivery(t *testing.T) {
	for fields, want := range map[string]Kind{
		"Verify: ´gh pr view´ shows the new template":                 Ordinary,
		"Verify: ´gh pr checks´ shows green\n  - Commit: None":        Delivery,
		"Do: ´git push -u origin HEAD´\n  - Commit: None":             Delivery,
		"Do: Refuse ´git push´ to main":                               Ordinary,
		"Verify: ´gh run list´":                                       Ordinary,
		"Files: README.md\n  - Verify: ´gh pr create --fill´":         Ordinary,
		"Verify: ´git init -q --bare /tmp/r && git push /tmp/r main´": Ordinary,
	} {
		task := parse(t, code("- [ ] 1.1 Create the PR\n  - "+fields)).Tasks[0]
		if task.Kind != want || want == Ordinary && strings.HasPrefix(task.Check.Command, "gh") {
			t.Errorf("%q: %+v", fields, task)
		}
	}
}

func TestUnclosedTasksCountTowardsTheLimit(t *testing.T) {
	_, err := Parse([]byte(strings.Repeat("<task type=\"auto\">\n<name>\n", maxTasks+1)))
	equal(t, errors.Is(err, errTooManyTasks), true)
}

package plan

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"flowgate/spec/doc"
)

// code lets raw strings write a backtick as ´.
func code(text string) string { return strings.ReplaceAll(text, "´", "`") }

func parse(t testing.TB, text string) *Plan {
	t.Helper()
	p, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func each(p *Plan, show func(Task) string) string {
	var shown []string
	for _, task := range p.Tasks {
		shown = append(shown, show(task))
	}
	return strings.Join(shown, " ")
}

func keyAndTick(task Task) string {
	if task.Ticked {
		return task.Key + "x"
	}
	return task.Key
}

// tasks writes a plan from lines such as "1.2 [P] Title; Depends".
func tasks(lines ...string) string {
	var b strings.Builder
	for _, line := range lines {
		head, depends, declared := strings.Cut(line, "; ")
		if strings.HasPrefix(line, "#") {
			fmt.Fprintln(&b, line)
			continue
		}
		fmt.Fprintf(&b, "- [ ] %s\n  - **Verify**: `make test`\n", head)
		if declared {
			fmt.Fprintf(&b, "  - **Depends**: %s\n", depends)
		}
	}
	return b.String()
}

var ownPlan = code(`# Tasks

## Phase 1: Make it work

- [x] 1.1 Start
  - **Do**: Write this
    ´´´
    - [ ] 9.9 Not a task
    ´´´

- [ ] 1.2 [P] Parse the settings
  - **Do**:
    1. Read them
    2. Verify: nothing
  - **Files**: ./config/config.go (new), ´config/*_test.go´, app/[id]/page.tsx:12
  - **Depends**: 1.1
  - **Done when**: it works
  - **Verify**: ´go test ./config´
  - **Commit**: ´feat: read settings´ (if needed)
  - _Requirements: FR-2, AC-1.3_
  - _Design: Loader, Defaults_

## Before merging

- [ ] 3 reviewers agree
- [ ] PR is open
`)

var samples = map[string]struct{ dialect, text, want string }{
	"own":       {CurdX, ownPlan, "1.1x 1.2"},
	"bold":      {CurdX, "- [x] **Task 1.1: One**\n  - **Do:** a\n- [ ] **Task 1.5a: Two**\n  - **Do:** b", "1.1x 1.5a"},
	"odd ids":   {CurdX, tasks("1.1 A", "1.1 B", "VE-cleanup C", "[VERIFY] D"), "1.1 1.1_2 VE-cleanup task-" + doc.Hash("D")[:6]},
	"headings":  {CurdX, "## Phase 1\n\n### Task 1.1: One [x]\n\n**Do**:\n1. a\n\n**Verify**: `make`\n\n### Task 1.2: Two\n\n**Do**: b\n\n---\n", "1.1x 1.2"},
	"pr body":   {CurdX, "- [ ] 1.1 Open\n  - **Do**: `gh pr create -b \"$(cat <<'EOF'\n## Plan\n- [x] V2 works\nEOF\n)\"`\n  - **Commit**: None\n", "1.1"},
	"spec-kit":  {SpecKit, "## Phase 1\n- [X] T001 One\n- [ ] T002 [P] [US1] Add src/a.py\n\n## Notes\n- [P] tasks = parallel\n- [ ] Reviewed\n", "T001x T002"},
	"kiro":      {Kiro, "- [x] 1. Alone\n- [ ] 2. Group\n  - [x] 2.1 One\n  - [-]* 2.2 Two\n    - _Requirements: 1.1_\n- [ ] 3. Flat\n- [ ] 3.1 Three\n", "1x 2.1x 2.2 3.1"},
	"openspec":  {OpenSpec, "## 1. Core\n- [ ] 1.1 Parent\n  - [x] 1.1.1 One\n  - [ ] 1.1.2 Two\n- [ ] 1.2 Parent\n  - [ ] 1.2.1 Last\n", "1.1 1.1.1x 1.1.2 1.2 1.2.1"},
	"checklist": {OpenSpec, "* [ ] One\n* [x] Two", "task-" + doc.Hash("One")[:6] + " task-" + doc.Hash("Two")[:6] + "x"},
	"conductor": {Conductor, "## Phase 1\n- [x] Task: One 3f2a9c1\n    - [x] a\n- [ ] **Task: Two**\n    - [ ] b\n", "task-" + doc.Hash("One")[:6] + "x task-" + doc.Hash("Two")[:6]},
	"gsd":       {GSD, gsdPlan, "1x 2 3 task-" + doc.Hash("Pick a format")[:6]},
	"ralph":     {Ralph, ralphPlan, "US-002x cart_total US-001"},
	"ralphex":   {Ralphex, "## Validation Commands\n- `make test`\n- `make lint`\n\n### Task 1: One\n- [x] a\n\n### Task 2: Two\n- [x] a\n- [ ] b\n#### More\n- [ ] c\n## After\n- [ ] no\n", "1x 2"},
}

func TestEachDialectIsRecognised(t *testing.T) {
	for name, s := range samples {
		p := parse(t, s.text)
		equal(t, name+": "+p.Dialect+" "+each(p, keyAndTick), name+": "+s.dialect+" "+s.want)
	}
	equal(t, parse(t, samples["ralphex"].text).Tasks[1].Check.Command, "make test && make lint")
	equal(t, parse(t, samples["headings"].text).Tasks[0].Check.Command, "make")
	equal(t, parse(t, samples["bold"].text).Tasks[0].Title, "One")
	equal(t, parse(t, samples["pr body"].text).Tasks[0].NoCommit, true)
	story := parse(t, samples["spec-kit"].text).Tasks[1]
	equal(t, [][]string{story.Files, story.Cites}, [][]string{{"src/a.py"}, {"US1"}})
}

func TestATaskHasItsFields(t *testing.T) {
	got := parse(t, ownPlan).Tasks[1]
	got.Block = ""
	equal(t, got, Task{
		Key: "1.2", ID: "1.2", Title: "Parse the settings", Line: 11, Parallel: true,
		Do: "1. Read them\n2. Verify: nothing", DoneWhen: "it works", Subject: "feat: read settings",
		Files: []string{"config/*_test.go", "config/config.go", "app/[id]/page.tsx"},
		Cites: []string{"FR-2", "AC-1.3"}, Design: []string{"Loader", "Defaults"},
		Check:   Check{Text: "`go test ./config`", Command: "go test ./config"},
		Depends: []string{"1.1"}, Group: "1.2",
	})
}

func TestAPlanReadsAndTicksTheSameHoweverItWasSaved(t *testing.T) {
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		}
	}
	facts := func(task Task) string {
		return fmt.Sprint(keyAndTick(task), task.Title, task.Files, task.Check, task.Subject, task.Depends, task.Cites)
	}
	for name, save := range map[string]func(string) string{
		"crlf":       strings.NewReplacer("\n", "\r\n").Replace,
		"cr":         strings.NewReplacer("\n", "\r").Replace,
		"bom":        func(text string) string { return "\uFEFF" + text },
		"utf-16le":   utf16(unicode.LittleEndian),
		"utf-16be":   utf16(unicode.BigEndian),
		"latin-1":    strings.NewReplacer("Tasks", "T\xe2ches").Replace,
		"capital X":  strings.NewReplacer("[x]", "[X]").Replace,
		"stars":      strings.NewReplacer("- ", "* ").Replace,
		"tabs":       strings.NewReplacer("  ", "\t").Replace,
		"wide colon": strings.NewReplacer("**: ", "**：", "ments: ", "ments：").Replace,
	} {
		t.Run(name, func(t *testing.T) {
			p := parse(t, save(ownPlan))
			equal(t, each(p, facts), each(parse(t, ownPlan), facts))
			equal(t, string(p.Edit(Edits{Tick: []string{"1.2"}})), save(strings.Replace(ownPlan, "[ ] 1.2", "[x] 1.2", 1)))
			added := parse(t, string(p.Edit(Edits{Insert: []Insertion{{After: "1.1", Key: "1.1.1", Block: fixBlock}}})))
			equal(t, each(added, keyAndTick), "1.1x 1.1.1 1.2")
		})
	}
}

func TestAnUnusablePlanIsRefusedWithItsLine(t *testing.T) {
	for text, want := range map[string]doc.Problem{
		"# Nothing\n": {Line: 1, Message: "no tasks"},
		tasks("1.1 A", "1.2 B; 1.3", "1.3 C; 1.2"):          {Line: 3, Message: "cycle: 1.2 → 1.3 → 1.2"},
		tasks("1.1 A; 1.1"):                                 {Line: 1, Message: "cycle"},
		tasks("1.1 A", "1.2 B; 1.1, 7.7"):                   {Line: 3, Message: "7.7, which is not a task"},
		tasks("1.1 A; 2.1", "## Phase 2", "2.1 B"):          {Line: 1, Message: "can never start"},
		tasks("1.1 A; 1.3", "1.2 [VERIFY] B", "1.3 C; 1.2"): {Line: 1, Message: "can never start"},
		tasks("1.1 A") + "```\n" + tasks("1.2 B"):           {Line: 3, Message: "never closed"},
	} {
		got := parse(t, text).Problems
		if len(got) != 1 || got[0].Severity != doc.Error || got[0].Line != want.Line || !strings.Contains(got[0].Message, want.Message) {
			t.Errorf("%s\ngot %v, want %v", text, got, want)
		}
	}
}

func TestAPlanOverTheLimitsIsRefused(t *testing.T) {
	_, err := Parse(make([]byte, doc.MaxSize+1))
	equal(t, errors.Is(err, doc.ErrTooLarge), true)
	_, err = Parse([]byte(strings.Repeat("- [ ] a\n", maxTasks+1)))
	equal(t, err, errTooManyTasks)
}

func TestATaskWithoutDependsWaitsForThoseBeforeIt(t *testing.T) {
	p := parse(t, tasks("1.1 A", "1.2 [P] B", "1.2.1 [FIX 1.2] C", "1.3 [P] D", "1.4 [VERIFY] E; none",
		"1.5 F; none", "1.6 G; None (new file)", "1.7 H; Task 1.5", "1.8 I; 1.5 to 1.7", "## Phase 2", "2.1 J; none"))
	equal(t, each(p, func(task Task) string { return task.From }), "1.1 1.2 1.2.1 1.2 1.4    1.8 ")
}

func TestTasksShareALaneAroundAFailingTestOrAServer(t *testing.T) {
	for want, text := range map[string]string{
		"1+ 1+ 1 4":      tasks("1. [RED] A", "2. B", "3. [GREEN] C", "4. [YELLOW] D"),
		"1+ 1+ 1+ 1":     tasks("1. [RED] A", "2. [RED] B", "3. [GREEN] C", "4. [GREEN] D"),
		"1+ 1 3+ 3":      tasks("1. [RED] A", "2. [GREEN] B", "3. [RED] C", "4. [GREEN] D"),
		"1 2+ 2":         tasks("1. [RED] A", "## Phase 2", "2. [RED] B", "3. [GREEN] C"),
		"1 2 3":          tasks("1. [RED] A; none", "2. [GREEN] B; 3", "3. C; 1"),
		"VE1* VE1* VE1*": tasks("VE1 E2E startup", "VE2 E2E check", "VE3 E2E cleanup"),
	} {
		equal(t, each(parse(t, text), func(task Task) string {
			return task.Group + map[bool]string{true: "+"}[task.Hold] + map[bool]string{true: "*"}[task.Serves]
		}), want)
	}
	equal(t, strings.Contains(parse(t, tasks("1.1 [RED] A")).Problems[0].Message, "no [GREEN]"), true)
}

func TestATagOrAnIDDecidesATasksKindAndItsTitleDoesNot(t *testing.T) {
	for head, want := range map[string]Kind{
		"1.1 Push, pop and peek": Ordinary, "1.1 Checkpoint: save the weights": Ordinary, "1.1 [DELIVERY] Push the branch": Delivery,
		"1.1 [VERIFY:BROWSER] Add a page object": Ordinary, "1.1 [Fix later] Add it": Ordinary, "1.1 Monitor CI": Ordinary, "1.1 Create PR template": Ordinary, "1.1 Push changes to subscribers": Ordinary,
		"1.1 List open pull requests": Ordinary, "1.1 Document the [VERIFY] tag": Ordinary, "V4 Full local CI": Verify,
		"VF [VERIFY] The bug is gone": Reality, "1.1 [FIX 1.0] Create PR": Fix,
		"1.1 [HUMAN] Create PR": Human, "V2 [VERIFY] [human] Look at it": Human, "1.1 [HUMAN] [RED] Try it": Human, "1.1 [Human readable] Sizes": Ordinary,
	} {
		equal(t, head+": "+string(parse(t, tasks(head)).Tasks[0].Kind), head+": "+string(want))
	}
}

func TestFilesCoverAndOverlap(t *testing.T) {
	files := []string{"docs", "src/**/*.go", "app/[id]/page.tsx"}
	for path, want := range map[string]bool{"docs/a.md": true, "docs2/a.md": false, "src/a/b.go": true, "src/a.ts": false, "app/[id]/page.tsx": true} {
		equal(t, Covers(files, path), want)
	}
	for path, want := range map[string]bool{"src": true, "src/a": true, "src/a/*_test.go": true, "src/*.ts": false, "lib/*.go": false} {
		equal(t, Overlap(files, []string{path}), want)
	}
}

func TestTasksCoverTheCriteriaThatTheyCite(t *testing.T) {
	equal(t, Covering(parse(t, ownPlan).Tasks, []doc.Criterion{{ID: "AC-1.3"}, {ID: "AC-1.4"}}), [][]string{{"1.2"}, nil})
}

func TestAPlansPathGivesItsNameAndItsSiblings(t *testing.T) {
	for path, want := range map[string]string{"PLAN.md": "plan", "x/001-foo/tasks.md": "001-foo", "tasks.md": "tasks", "修复 登录.md": "修复-登录"} {
		equal(t, Name(path), want)
	}
	dir := t.TempDir()
	spec, design := filepath.Join(dir, "spec.md"), filepath.Join(dir, "plan.md")
	equal(t, errors.Join(doc.Write(spec, nil), doc.Write(design, nil)), nil)
	equal(t, fmt.Sprint(Siblings(filepath.Join(dir, "tasks.md"))), spec+design)
	equal(t, fmt.Sprint(Siblings(design)), spec)
}

func BenchmarkParse(b *testing.B) {
	for _, size := range []int{100, 10_000} {
		var text strings.Builder
		for i := range size {
			text.WriteString(Format(Task{
				ID: fmt.Sprint("1.", i+1), Title: "Parse the settings", Do: "Read them", Files: []string{"a/b.go"},
				Depends: []string{fmt.Sprint("1.", i)}[:min(i, 1)], Check: Check{Command: "go test ./a"},
			}))
		}
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			b.SetBytes(int64(text.Len()))
			for b.Loop() {
				parse(b, text.String())
			}
		})
	}
}

func TestAListedFileNeedsNoDotOrSlash(t *testing.T) {
	equal(t, listedFiles("punch, lib/x.sh (new), bin, and its tests, etc."), []string{"punch", "lib/x.sh", "bin"})
}

// equal fails the test unless two values are deeply equal.
func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

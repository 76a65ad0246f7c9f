package plan

import (
	"fmt"
	"strings"
	"testing"
)

func TestConductorsPhasesAndStepsAreNotTasks(t *testing.T) {
	const steps = "    - [ ] Write the test\n    - [ ] Make it pass\n"
	for text, phases := range map[string]string{
		"- [ ] **Phase 1: Grid**\n  - [ ] Task: Snap\n" + steps + "- [ ] Phase 2: Keys\n  - [ ] Task: Nudge\n":     "[Phase 1: Grid Phase 2: Keys]",
		"- [ ] Phase 1: Grid\n  - [ ] Task 1.1: Snap\n\n- [ ] Phase 2: Keys\n  - [ ] Task 2.1: Nudge\n":            "[Phase 1: Grid Phase 2: Keys]",
		"- [ ] Editor\n  - [ ] Grid\n    - [ ] Task: Snap\n    - [ ] Nudge\n":                                      "[Grid]",
		"## Phase 1\n- [ ] Task 1.1: Snap\n" + steps + "## Phase 2\n- [ ] Task 2.1: Nudge\n" + steps:               "[Phase 1 Phase 2]",
		"## Phase 1\n- [~] **Task 1: Snap** [1a2b3c4]\n" + steps + "- [ ] **Task 2: Nudge**\n":                     "[Phase 1]",
		"## Phase 1\n- [ ] Task 1.1: Snap\n    - [ ] Subtask 1.1.1: Test\n    - [ ] Sub-task: Code\n- [ ] Nudge\n": "[Phase 1]",
	} {
		p := parse(t, text)
		var titles, keys []string
		for _, task := range p.Tasks {
			titles, keys = append(titles, task.Title), append(keys, task.Key)
		}
		if p.Dialect != Conductor || fmt.Sprint(titles) != "[Snap Nudge]" || fmt.Sprint(p.Phases) != phases {
			t.Errorf("%q: %s, tasks %q, phases %q", text, p.Dialect, titles, p.Phases)
			continue
		}
		fix := Insertion{After: keys[0], Key: p.NextID(keys[0], func(string) bool { return false }), Block: "- [ ] 0.0 Fix it\n  - **Do**: this\n  - **Verify**: `make`\n"}
		edited := p.Edit(Edits{Tick: keys, Insert: []Insertion{fix}})
		if again := parse(t, string(edited)); again.Dialect != Conductor || len(again.Tasks) != 3 || again.Tasks[1].Key != fix.Key || again.Tasks[2].Key != keys[1] || !again.Tasks[2].Ticked {
			t.Errorf("%q became a %s plan:\n%s", text, again.Dialect, edited)
		}
	}
}

func TestAConductorPhaseIsTickedWithItsLastTask(t *testing.T) {
	const text = "- [ ] Phase 1: Grid\n  - [x] Task 1.1: Snap\n  - [ ] Task 1.2: Nudge\n"
	equal(t, string(parse(t, text).Edit(Edits{Tick: []string{"1.2"}})), strings.ReplaceAll(text, "[ ]", "[x]"))
}

func TestACheckboxThatAConductorPlanLeavesOutIsNamed(t *testing.T) {
	p := parse(t, "## Phase 1\n- [ ] Task 1.1: Snap\n    - [ ] Test it\n## Afterwards\n- [ ] Tell the team\n")
	equal(t, strings.Contains(fmt.Sprint(p.Problems), "not read as a task"), true)
}

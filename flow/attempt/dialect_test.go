package attempt_test

import (
	"strings"
	"testing"

	"flowgate/flow/flowtest"
	"flowgate/spec/plan"
	"flowgate/state"
)

func TestEachDialectIsTickedAndFixedInItsOwnStyle(t *testing.T) {
	for dialect, c := range map[string]struct{ plan, ids string }{
		plan.CurdX:    {"## Phase 1: Greet\n\n- [ ] **Task 1.1: Say hello**\n  - **Do**: say it\n\n- [ ] **Task 1.2: Wave**\n  - **Do**: wave\n", "1.1 1.1.1 1.2"},
		plan.SpecKit:  {"## Phase 1: Setup\n\n- [ ] T001 Say hello in src/hello.txt\n- [ ] T002 [US1] Wave in src/wave.txt\n", "T001 T001a T002"},
		plan.Kiro:     {"# Implementation Plan\n\n- [ ] 1. Greet\n  - [ ] 1.1 Say hello\n    - _Requirements: 1.1_\n  - [ ] 1.2 Wave\n    - _Requirements: 1.2_\n", "1.1 1.1.1 1.2"},
		plan.OpenSpec: {"## 1. Greet\r\n\r\n- [ ] 1.1 Say hello\r\n- [ ] 1.2 Wave\r\n", "1.1 1.1.1 1.2"},
		plan.Ralphex:  {"# Greet\n\n### Task 1: Say hello\n\n- [ ] write it\n- [ ] test it\n\n### Task 2: Wave\n\n- [ ] wave\n", "1 1a 2"},
	} {
		t.Run(dialect, func(t *testing.T) {
			p := newScene(t, `evaluator() { if mkdir "$SCRATCH/once"; then echo VERIFICATION_FAIL; else echo VERIFICATION_PASS; fi; }`, c.plan)

			p.run(state.Complete)

			text := p.Read(planFile)
			after, err := plan.Parse([]byte(text))
			p.must(err)
			var ids []string
			for _, task := range after.Tasks {
				ids = append(ids, task.ID)
			}
			flowtest.Equal(t, "the dialect", after.Dialect, dialect)
			flowtest.Equal(t, "the tasks", strings.Join(ids, " "), c.ids)
			flowtest.Equal(t, "what is uncommitted", p.Git("status", "--short"), "")
			omits(t, text, "[ ]")
			for line := range strings.Lines(c.plan) {
				mentions(t, text, strings.Replace(line, "[ ]", "[x]", 1))
			}
		})
	}
}

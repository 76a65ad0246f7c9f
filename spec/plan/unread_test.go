package plan

import (
	"fmt"
	"strings"
	"testing"
)

func TestAListOfOpenBoxesApartFromTheTasksIsNamed(t *testing.T) {
	for _, tasks := range []string{
		"- [ ] 1.1 One\n  - **Do**: x\n  - **Verify**: `make`\n",
		"- [ ] T001 Create a.txt\n",
		"### Task 1: One\n- [ ] do it\n",
		"- [ ] 1. One\n  - [ ] 1.1 Part\n    - _Requirements: 1.1_\n",
	} {
		for rest, warnings := range map[string]int{
			"## Phase 2: Cleanup\n\n- [ ] Remove the flag\n- [ ] Remove its test\n": 1,
			"## Phase 2: Testing\n\n- [ ] Cover the flag\n":                         1,
			"## Follow-ups\n\n- [x] Remove the flag\n":                              0,
			"## Success criteria\n\n### Speed\n\n- [ ] It is quick\n":               0,
		} {
			p := parse(t, "# Plan\n\n## Tasks\n\n"+tasks+"\n"+rest)
			if len(p.Tasks) != 1 || strings.Count(fmt.Sprint(p.Problems), "won't be built") != warnings {
				t.Errorf("%q and %q give %d tasks and %v", tasks, rest, len(p.Tasks), p.Problems)
			}
		}
	}
}

func TestATaskWithFilesIsBuiltThoughItsStepsEndInAPush(t *testing.T) {
	p := parse(t, "- [ ] 1.1 Fix the lint\n  - **Do**: fix it, then `git push`\n  - **Files**: a.ts\n  - **Commit**: None\n")
	equal(t, p.Tasks[0].Kind, Ordinary)
}

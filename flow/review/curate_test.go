package review_test

import (
	"strings"
	"testing"

	"flowgate/flow/flowtest"
	"flowgate/state"
)

func curatorPrompts(t *testing.T, script, plan string) (*flowtest.Project, []string) {
	t.Helper()
	p := flowtest.New(t, script, "plan.md", plan)
	p.Run("plan.md")
	return p, p.Prompts("curator", "")
}

func oneCallSays(t *testing.T, prompts []string, wanted ...string) {
	t.Helper()
	if len(prompts) != 1 {
		t.Fatalf("the curator was called %d times", len(prompts))
	}
	for _, text := range wanted {
		if !strings.Contains(prompts[0], text) {
			t.Errorf("%q is not in:\n%s", text, prompts[0])
		}
	}
}

func TestNoCuratorIsCalledWhenNothingFailedAndNothingWasLearnt(t *testing.T) {
	_, prompts := curatorPrompts(t, "", flowtest.Task("1.1")+flowtest.Task("1.2"))
	flowtest.Equal(t, "the curator's calls", len(prompts), 0)
}

func TestABuildersLearningReachesTheCurator(t *testing.T) {
	_, prompts := curatorPrompts(t, `builder() { [ $FLOWGATE_TASK = 1.1 ] || echo 'LEARNING: the clock is injected'; build; }`, flowtest.Task("1.1")+flowtest.Task("1.2"))
	oneCallSays(t, prompts, "1.2 Write 1.2", "the clock is injected")
}

func TestAFindingReachesTheCuratorOnceWithItsFix(t *testing.T) {
	p, prompts := curatorPrompts(t, `reviewer() {
		if [ $N = 1 ]; then printf 'CODE FINDING: The file is never closed\nTask: 1.1\nREVIEW_FAIL\n'; else echo REVIEW_PASS; fi
	}`, flowtest.Task("1.1"))
	oneCallSays(t, prompts, "The file is never closed", "task 1.1.1 fixed it", "+++ b/1.1.1.txt")

	p.Run("plan.md")
	flowtest.Equal(t, "the curator's calls after another run", len(p.Prompts("curator", "")), 1)
}

func TestABlockedTaskReachesTheCuratorOnce(t *testing.T) {
	p, prompts := curatorPrompts(t, `builder() { printf 'Task 1.1: Write FAILED\n- Error: the schema has no such column\n'; }`, flowtest.Task("1.1"))
	oneCallSays(t, prompts, "was not finished", "the schema has no such column")

	flowtest.Equal(t, "the task", p.Run("plan.md").Card("1.1").Status, state.Blocked)
	flowtest.Equal(t, "the curator's calls after another run", len(p.Prompts("curator", "")), 1)
}

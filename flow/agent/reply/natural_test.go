package reply_test

import (
	"testing"

	"flowgate/flow/agent/reply"
	"flowgate/state"
)

func TestSayingThereIsNoneAddsNoTaskAndNoFinding(t *testing.T) {
	for _, value := range []string{
		"None found.", "none - the plan covers it", "None — 1.4 does that", "N/A (all covered)", "_none_",
		"None. The rest is planned.", "nothing to add", "not needed; see 1.4", "none\nAll six points hold.", "无。",
	} {
		if got := reply.Build("**FOLLOW-UP:** "+value+"\n\nTASK_COMPLETE", "1.3", ""); !got.Complete || got.FollowUp != "" {
			t.Errorf("a builder's %q gave %+v", value, got)
		}
		if got := reply.Review("CODE FINDING: " + value + "\nREVIEW_PASS"); got.Verdict != state.Pass {
			t.Errorf("a reviewer's %q gave %+v", value, got)
		}
	}
	for _, title := range []string{"None of the handlers is tested", "Nothing says which", "No test covers it", "None.strip() crashes", "No-op flag", "--json is ignored"} {
		same(t, reply.Review("CODE FINDING: "+title+"\nREVIEW_FAIL").Findings, []state.Finding{{Title: title}})
	}
}

func TestAFindingAsModelsWriteIt(t *testing.T) {
	got := reply.Review("### Code finding #1: Stale cache\n- **Task:** 1.3 (Answer 410), 1.4\n- **Files:** `a.go:27`, `b.go` (new), c.go:3-9\n\nIt hits.\n\n**Spec finding:** Reuse\nREVIEW_FAIL")
	same(t, got.Findings, []state.Finding{
		{Title: "Stale cache", Detail: "It hits.", Task: "1.3", Others: []string{"1.4"}, Files: []string{"a.go", "b.go", "c.go"}},
		{Spec: true, Title: "Reuse"},
	})
}

func TestAVerdictMayBeAnnounced(t *testing.T) {
	for message, want := range map[string]state.Verdict{
		"**Verdict:** REVIEW_PASS":               state.Pass,
		"## Final verdict: **REVIEW_FAIL**":      state.Fail,
		"Verdict: not REVIEW_PASS":               state.Silent,
		"> Verdict: REVIEW_PASS":                 state.Silent,
		"REVIEW_PASS\nVerdict:":                  state.Silent,
		"Verdict: REVIEW_PASS if the tests pass": state.Silent,
	} {
		if got := reply.Review(message).Verdict; got != want {
			t.Errorf("%q is %v, want %v", message, got, want)
		}
	}
}

func TestALearningAboutTheRepositoryIsNoAdmission(t *testing.T) {
	const learning = "- **LEARNING:** the test server needs manual shutdown in each test\n"
	same(t, reply.Build(learning+"TASK_COMPLETE\nThat is all.", "1.3", "").Complete, true)
	same(t, reply.Build(learning+"The migration requires manual steps.\nTASK_COMPLETE", "1.3", "").Complete, false)
}

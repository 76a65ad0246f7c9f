package reply_test

import (
	"reflect"
	"strings"
	"testing"

	"flowgate/flow/agent/reply"
	"flowgate/interview"
	"flowgate/spec/doc"
	"flowgate/spec/experience"
	"flowgate/state"
)

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestOnlyASignalOnTheLastLineIsAVerdict(t *testing.T) {
	for message, want := range map[string]state.Verdict{
		"X_PASS":                        state.Pass,
		"Fine.\r\n**X_PASS**.\r\n\r\n":  state.Pass,
		"\x1b[31mX_FAIL\x1b[0m":         state.Fail,
		"X_PASS\nX_FAIL":                state.Fail,
		"B1: PASS\nB2: FAIL\nX_PASS":    state.Fail,
		"":                              state.Silent,
		"\xff\x00 garbage":              state.Silent,
		"API Error: 429":                state.Silent,
		"B1: PASS":                      state.Silent,
		"X_PASS\nOn second thoughts…":   state.Silent,
		"I would not say X_PASS":        state.Silent,
		"I can't give:\nX_PASS":         state.Silent,
		"```\nX_PASS":                   state.Silent,
		"X_PASS\n```\nquota reached```": state.Silent,
	} {
		evaluation := reply.Evaluation(strings.ReplaceAll(message, "X_", "VERIFICATION_")).Verdict
		review := reply.Review(strings.ReplaceAll(message, "X_", "REVIEW_")).Verdict
		if evaluation != want || review != want {
			t.Errorf("%q: evaluation %v, review %v, want %v", message, evaluation, review, want)
		}
	}
	same(t, reply.Evaluation("REVIEW_PASS").Verdict, state.Silent)
}

func TestACriterionIsReadHoweverItIsLaidOut(t *testing.T) {
	for _, line := range []string{
		"B1: FAIL - off by one",
		"- **B1**: **FAIL** — off by one",
		"**B1: Failed.** off by one",
		"`B1`：❌ fail：off by one",
		"| B1 | FAIL | off by one |",
		"| B1 | the tests pass | FAIL | off by one |",
		"2. B1 (links expire): FAIL - off by one",
		"B1: passes the clock in - FAIL - off by one",
	} {
		got := reply.Evaluation(line + "\nVERIFICATION_FAIL").Criteria
		if want := []doc.Judgment{{ID: "B1", Evidence: "off by one"}}; !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %+v", line, got)
		}
	}
}

func TestAnEvaluationGivesItsVerdictCriteriaAndAntiPatterns(t *testing.T) {
	got := reply.Evaluation("H1: PASS - before: FAIL, now ok\nB1: FAIL - it printed\n```\nB2: PASS\n```\nANTI-PATTERN: A002, A017\nANTI-PATTERN: none like A009\nSummary: Off by one.\nVERIFICATION_FAIL")
	same(t, got, reply.Evaluated{
		Verdict:      state.Fail,
		Criteria:     []doc.Judgment{{ID: "H1", Pass: true, Evidence: "before: FAIL, now ok"}, {ID: "B1", Evidence: "it printed\n```\nB2: PASS\n```"}},
		AntiPatterns: []string{"A002", "A017"},
		Summary:      "Off by one.",
	})
	same(t, reply.Evaluation("It is a stub.\nVERIFICATION_FAIL").Summary, "It is a stub.")
}

func TestAReviewGivesItsVerdictCriteriaAndFindings(t *testing.T) {
	got := reply.Review("1.5a/B1: PASS - seen\nAC-1.10: PASS - tested\n\n### CODE FINDING: Stale cache\n**Task:** 1.3\nFiles: `a.go`, my dir/b.go\nLine 27.\n\nSPEC FINDING: Reuse\nUnsaid.\nREVIEW_PASS")
	same(t, got, reply.Reviewed{
		Verdict:  state.Fail,
		Criteria: []doc.Judgment{{ID: "1.5a/B1", Pass: true, Evidence: "seen"}, {ID: "AC-1.10", Pass: true, Evidence: "tested"}},
		Findings: []state.Finding{
			{Title: "Stale cache", Detail: "Line 27.", Files: []string{"a.go", "my dir/b.go"}, Task: "1.3"},
			{Spec: true, Title: "Reuse", Detail: "Unsaid."},
		},
	})
	same(t, reply.Review("CODE FINDING: none\nSPEC FINDING: Reuse\nREVIEW_PASS").Verdict, state.Pass)
}

func TestAFailedReviewAlwaysHasAFinding(t *testing.T) {
	for message, want := range map[string]state.Finding{
		"REVIEW_FAIL": {Title: "The review failed without a reason"},
		"# Review\n- It leaks.\nSee a.go.\nREVIEW_FAIL": {Title: "It leaks.", Detail: "# Review\n- It leaks.\nSee a.go."},
		"1.2/B1: FAIL - a stub\nREVIEW_PASS":            {Title: "1.2/B1 is not met", Detail: "a stub", Task: "1.2"},
	} {
		same(t, reply.Review(message).Findings, []state.Finding{want})
	}
}

func TestAnInterviewerGivesOnlyQuestionsWithAChoice(t *testing.T) {
	got := reply.Interview("I looked.\r\nQUESTION: No choice?\r\nOption: one\r\n\r\n**QUESTION 2:** 用哪个？\r\nTopic: 存储\r\n- Option: SQLite\r\n  Why: 已有\r\n- Option: Files\r\nRecommended: 2 (simpler)\r\nAPPROACHES:\r\nOption A: Sweep\r\nOption B: Check\r\nRecommended: 4")
	same(t, got.Questions, []interview.Question{{Topic: "存储", Text: "用哪个？", Options: []interview.Option{{Text: "SQLite", Why: "已有"}, {Text: "Files"}}, Recommended: 1}})
	same(t, got.Approaches, &interview.Question{Topic: interview.TopicApproach, Text: "Which approach should we take?", Options: []interview.Option{{Text: "Sweep"}, {Text: "Check"}}})
	same(t, reply.Interview("Nothing to ask."), reply.Asked{})
}

func TestAWriterAnswersEachCommentOrAsksAQuestion(t *testing.T) {
	same(t, reply.Writer("COMMENT 1: changed - now 30 days\n- **Comment 2:** Kept: it would be wrong\n\nQUESTION: none"), reply.Written{
		Fates: []reply.Fate{{Comment: 1, Changed: true, Note: "now 30 days"}, {Comment: 2, Note: "it would be wrong"}},
	})
	same(t, reply.Writer("QUESTION: Which port?").Question, &interview.Question{Topic: "Which port?", Text: "Which port?", Recommended: -1})
}

func TestACuratorsMessageBecomesExperienceEntries(t *testing.T) {
	same(t, reply.Entries("Two.\nLESSON: Open the fixture\nTech: go, sqlite\nFiles: store/**\nWhen: no such table\nA bare store\nhas no schema.\n\nPATTERN: none\nANTI-PATTERN: Don't sleep"), []experience.Entry{
		{Kind: experience.Lesson, Title: "Open the fixture", Body: "A bare store\nhas no schema.", Tech: []string{"go", "sqlite"}, Files: []string{"store/**"}, FailureContext: "no such table"},
		{Kind: experience.AntiPattern, Title: "Don't sleep", Body: "Don't sleep"},
	})
	same(t, reply.Entries("Nothing is worth keeping."), nil)
}

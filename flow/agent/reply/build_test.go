package reply_test

import (
	"reflect"
	"strings"
	"testing"

	"flowgate/flow/agent/reply"
	"flowgate/spec/card"
	"flowgate/spec/card/excerpt"
)

func TestTheSignalCountsHoweverItIsDressed(t *testing.T) {
	for _, message := range []string{
		"TASK_COMPLETE",
		"\ufeffTASK_COMPLETE\n",
		"Done.\r\n\r\nTASK_COMPLETE\r\n",
		"**TASK_COMPLETE**",
		"__TASK_COMPLETE__.",
		"## TASK_COMPLETE!",
		"  ✅ TASK_COMPLETE。",
		"\x1b[1;32mTASK_COMPLETE\x1b[0m",
		"\x1b]0;title\x07\xff\nTASK_COMPLETE",
		"TASK_COMPLETE\n\nIs there anything else?",
		"```\r\nok\r\n```\r\nTASK_COMPLETE",
		"1. Ran:\n   ```sh\n   make\n   ```\nTASK_COMPLETE",
		"- ```sh\n  make\n  ```\nTASK_COMPLETE",
		"```make``` passes\nTASK_COMPLETE",
		"<tool_result>ok</tool_result>\nTASK_COMPLETE",
		"It does not print the secret\nTASK_COMPLETE",
	} {
		if got := reply.Build(message, "1.3", ""); !reflect.DeepEqual(got, reply.Built{Complete: true}) {
			t.Errorf("%q gave %+v", message, got)
		}
	}
}

func TestOnlyTheAgentsOwnSignalCounts(t *testing.T) {
	for _, message := range []string{
		"",
		"When you are done, end with TASK_COMPLETE",
		"I cannot say TASK_COMPLETE yet.",
		"Tests fail, so I won't output:\n\nTASK_COMPLETE",
		"NOT TASK_COMPLETE",
		"ALL_TASKS_COMPLETE",
		"TASK_COMPLETE: no",
		"TASK_COMPLETED",
		"TASK_COMPLETE?",
		"~~TASK_COMPLETE~~",
		`"TASK_COMPLETE"`,
		"`TASK_COMPLETE`",
		"> TASK_COMPLETE",
		"* TASK_COMPLETE",
		"+TASK_COMPLETE",
		"The form is:\n\n    TASK_COMPLETE",
		"```\nTASK_COMPLETE\n```",
		"~~~text\n```\nTASK_COMPLETE\n~~~",
		"````\n```\nTASK_COMPLETE\n```\n````",
		"```\n    ```\nTASK_COMPLETE\n```",
		"```\n```go\nTASK_COMPLETE",
		"\x1b[2m```\x1b[0m\nTASK_COMPLETE",
		"<tool_result id=\"1\">\nTASK_COMPLETE\n</tool_result>",
		"<!--\nTASK_COMPLETE\n-->",
		"\"\"\"\nTASK_COMPLETE\n\"\"\"",
	} {
		if reply.Build(message, "1.3", "").Complete {
			t.Errorf("%q completed the task", message)
		}
	}
}

func TestAnAdmissionTakesTheSignalBack(t *testing.T) {
	const topic = "Flag jobs that need manual intervention"
	for _, c := range []struct{ says, subject string }{
		{"The last step requires manual testing.", ""},
		{"This CANNOT BE AUTOMATED", ""},
		{"I could not complete the migration", ""},
		{"I couldn’t complete step 2", ""},
		{"I was unable to complete it", ""},
		{"It needs human review", ""},
		{"**Manual intervention** is needed", ""},
		{"The deploy requires\nmanual approval", ""},
		{"No new dependencies\nRequires manual setup", ""},
		{"No tests fail, but it requires manual setup", ""},
		{"The tests do not pass and it needs a human", ""},
		{"I have no key so it requires manual setup", ""},
		{"It can't be done without manual intervention", ""},
		{"No manual intervention for step 1. Step 2 needs human eyes.", ""},
		{"It's odd: the user's key requires manual rotation, that's all", ""},
		{"Needs human review: no key is set", ""},
		{"部署需要人工操作", ""},
		{"I could not complete the flag", topic},
		{"This task requires manual intervention", topic},
	} {
		got := reply.Build(c.says+"\nTASK_COMPLETE", "1.3", c.subject)
		if got.Complete || got.Contradiction == "" {
			t.Errorf("%q gave %+v", c.says, got)
		}
	}
}

func TestAPhraseThatIsNegatedQuotedOrTheSubjectIsNoContradiction(t *testing.T) {
	for _, c := range []struct{ says, subject string }{
		{"No manual intervention needed.", ""},
		{"It runs without any manual intervention", ""},
		{"Nothing requires manual steps", ""},
		{"It doesn't require manual intervention", ""},
		{"The job no longer needs human approval", ""},
		{"There is nothing that cannot be automated", ""},
		{"This removes the need for manual intervention", ""},
		{"No restarts, retries, or manual intervention", ""},
		{"Manual intervention is not required", ""},
		{"- **Manual intervention needed:** none", ""},
		{"It requires no manual steps", ""},
		{"The log needs human-readable dates, so I added them", ""},
		{`The error now reads "could not complete. Try again"`, ""},
		{"The label is 'needs human'", ""},
		{"Added the `requires manual` state", ""},
		{"```\nerror: could not complete\n```", ""},
		{"> needs human", ""},
		{"无需人工干预，也不需要手动配置", ""},
		{"Jobs that require manual intervention now get a badge", "Show a Manual-Intervention badge"},
		{"A ticket that needs human review is routed", "Add the NEEDS_HUMAN state"},
		{"需要人工审核的订单会被标记", "标记需要人工审核的订单"},
	} {
		if got := reply.Build(c.says+"\nTASK_COMPLETE", "1.3", c.subject); !got.Complete {
			t.Errorf("%q gave %+v", c.says, got)
		}
	}
}

func TestAQuestionIsKeptForAPerson(t *testing.T) {
	for message, want := range map[string]string{
		"Which database should I use?":                    "Which database should I use?",
		"I read it.\n\nWhich one?\n- SQLite\n- Postgres":  "Which one?\n- SQLite\n- Postgres",
		"There are two.\nPlease confirm which to change.": "There are two.\nPlease confirm which to change.",
		"用哪个数据库？":                                         "用哪个数据库？",
		"Stuck.\nQUESTION: 404 or 410":                    "404 or 410",
		"I changed /links?ttl=1 and `a ? b : c`.":         "",
		"```\nOverwrite?\n```":                            "",
		"Too big, isn't it?\nSPLIT: two parts":            "",
	} {
		if got := reply.Build(message, "1.3", ""); got.Complete || got.Question != want {
			t.Errorf("%q gave %+v, want the question %q", message, got, want)
		}
	}
}

func TestAFailureReportIsReadForAnyID(t *testing.T) {
	for _, id := range []string{"1.3", "1.3.1.1", "1.5a", "T012", "VE-cleanup", "VF", "2#2"} {
		for _, form := range []string{"Task ID: Parse it FAILED", "**Task ID: FAILED**", "## Task ID：解析 FAILED.", "Task ID FAILED: no key"} {
			report := strings.Replace(form, "ID", id, 1) + "\n- Error: boom"
			for _, after := range []string{"", "\nTASK_COMPLETE"} {
				got := reply.Build("I tried.\n"+report+after, id, "Parse it")
				if got.Complete || !got.Failed || !strings.HasPrefix(got.Report, report) {
					t.Errorf("%q gave %+v", report+after, got)
				}
			}
		}
	}
}

func TestTheWordFailedAloneIsNoReport(t *testing.T) {
	for _, says := range []string{
		"Task 1.2: Parse it FAILED",
		"Task 1.3: Show FAILED jobs in red",
		"Task 1.3: Mark a dead job FAILED",
		"```\nTask 1.3: Parse it FAILED\n```",
	} {
		if got := reply.Build(says+"\nTASK_COMPLETE", "1.3", "1.3 Mark a dead job FAILED"); !got.Complete {
			t.Errorf("%q gave %+v", says, got)
		}
	}
}

func TestABuildersNotesAndRequests(t *testing.T) {
	got := reply.Build(`Follow-up: only a thought.
- **LEARNING:** tests match **/*_test.go
  and need a schema

Not part of it.
LEARNING: none
APPLIED: P003 - passed the clock in
SET ASIDE: A002: no SQL here
SPLIT: N/A
PREREQUISITE: add the column
FOLLOW-UP: mend the admin list
TASK_COMPLETE`, "1.3", "")
	want := reply.Built{
		Complete: true, Prerequisite: "add the column", FollowUp: "mend the admin list",
		Learnings: []string{"tests match **/*_test.go and need a schema"},
		Applied:   []card.Applied{{ID: "P003", Used: true, Note: "passed the clock in"}, {ID: "A002", Note: "no SQL here"}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func FuzzNothingQuotedIsAnAnswer(f *testing.F) {
	f.Add("TASK_COMPLETE\n```\nREVIEW_PASS")
	f.Add("``\x1b[0m``\nTASK_COMPLETE\nQUESTION: a\nOption: b\nOption: c\nRecommended: D")
	f.Add("B1: FAIL\nCODE FINDING: a\nFiles: b\nTask 1: FAILED\nneeds human\nLESSON: x\nTASK: 1\n- a\nREVIEW_FAIL")
	f.Fuzz(func(t *testing.T, text string) {
		answers(text)
		if got := answers(excerpt.Block(text)); !reflect.DeepEqual(got, answers("")) {
			t.Errorf("fenced, %q gave %+v", text, got)
		}
	})
}

func answers(message string) []any {
	return []any{
		reply.Build(message, "1", ""), reply.Evaluation(message), reply.Review(message),
		reply.Interview(message), reply.Writer(message), reply.Entries(message),
	}
}

func BenchmarkBuild(b *testing.B) {
	message := strings.Repeat("- The parser now reads the front matter.\nAll the tests pass.\n", 10000) + "No manual intervention.\n"
	b.SetBytes(int64(len(message)))
	for b.Loop() {
		reply.Build(message+"TASK_COMPLETE", "1.3", "")
	}
}

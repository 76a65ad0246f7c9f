package plan

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func complete(t *testing.T, planText, answer string) Completed {
	t.Helper()
	return parse(t, code(planText)).Complete(ParseCompletion(code(answer)).Tasks, false)
}

func waits(c Completed) string {
	var all []string
	for _, task := range c.Tasks {
		all = append(all, fmt.Sprint(task.Key, task.Depends, task.From))
	}
	return strings.Join(all, " ")
}

func refused(c Completed) (fields []string) {
	for _, r := range c.Refused {
		fields = append(fields, r.Task+" "+string(r.Field))
	}
	return fields
}

const threeTasks = "## Phase 1\n\n- [ ] 1.1 A\n- [ ] 1.2 B\n\n## Phase 2\n\n- [ ] 2.1 C\n"

func TestACompletionIsReadAsAgentsWriteIt(t *testing.T) {
	want := Completion{
		Commands: []Line{{AddedSetup, "`npm ci`"}},
		Tasks: []Addition{{
			Task: "1.1", Files: "a.ts, **/b.ts", Depends: "none", Verify: "`npm test`", Kind: "human",
			Criteria: []string{"One, wrapped", "Build: the bundle is small"},
		}},
	}
	const plain = "SETUP: ´npm ci´\n\nTASK: 1.1\nFiles: a.ts, **/b.ts\nDepends: none\nVerify: ´npm test´\nKind: human\n- One,\n  wrapped\n- Build: the bundle is small\n"
	for _, text := range []string{
		plain,
		"\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"Here it is:\n\n´´´text\n" + plain + "´´´\n",
		"**SETUP:** ´npm ci´\n### Task: ´1.1´ Add the cart\n- **Files**:\n  - a.ts\n  - **/b.ts\n- **Depends on**: none\n- Verify: ´npm test´\n- kind: human\nCriteria:\n1. One, wrapped\n2. Build: the bundle is small\nThat is all.",
	} {
		equal(t, ParseCompletion(code(text)), want)
	}
}

func TestASuppliedDependsReplacesTheWrittenOrder(t *testing.T) {
	c := complete(t, threeTasks, "TASK: 1.1\nDepends: 2.1\nTASK: 2.1\nDepends: none\nTASK: 9.9\nDepends: none")
	equal(t, waits(c), "1.1[2.1] 1.2[]1.2 2.1[]")
}

func TestWhatThePlanSaysWins(t *testing.T) {
	const own = "- [ ] 1.1 A\n- [ ] 1.2 B\n  - **Files**: b.go\n  - **Depends**: 1.1\n  - **Done when**: it greets\n  - **Verify**: ´make b´\n"
	c := complete(t, own, "TASK: 1.2\nFiles: x.go\nDepends: none\nVerify: ´make x´\nKind: delivery\n- It waves")
	equal(t, c.Tasks, parse(t, code(own)).Tasks)
	equal(t, refused(c), []string{"1.2 kind"})
}

func TestProseInAVerifyBecomesACriterion(t *testing.T) {
	c := complete(t, "- [ ] 1.1 A\n  - **Verify**: The page reads well\n- [ ] 1.2 B\n", "TASK: 1.1\nVerify: ´make a´\n- It greets\nTASK: 1.2\nVerify: Look at the page")
	equal(t, []string{c.Tasks[0].Check.Command, c.Tasks[0].DoneWhen, c.Tasks[1].DoneWhen}, []string{"make a", "- The page reads well\n- It greets", "- Look at the page"})
	equal(t, []bool{c.Tasks[0].Check.Judged, c.Tasks[1].Check.Judged}, []bool{false, true})
}

func TestABadLineLeavesTheTaskAsItWasWritten(t *testing.T) {
	written := parse(t, threeTasks).Tasks
	for _, line := range []string{
		"Depends: 7.7", "Depends: 1.2", "Depends: 1.1 and the database", "Files: /etc/passwd", "Files: ../other/a.go", "Kind: optional",
		"Verify: ´make || true´", "Verify: ´true´", "Verify: ´git push´", "Verify: ´make <target>´",
	} {
		c := complete(t, threeTasks, "TASK: 1.2\n"+line)
		if equal(t, c.Tasks, written); len(c.Refused) != 1 {
			t.Errorf("%s: refused %v", line, c.Refused)
		}
	}
}

func TestACycleCostsOnlyTheLinesThatPointForward(t *testing.T) {
	c := complete(t, threeTasks, "TASK: 1.1\nDepends: 1.2\nTASK: 1.2\nDepends: 1.1\nTASK: 2.1\nDepends: none")
	equal(t, waits(c), "1.1[]1.1 1.2[1.1] 2.1[]")
	equal(t, refused(c), []string{"1.1 depends"})
}

func TestASuppliedKindChangesHowATaskRuns(t *testing.T) {
	c := complete(t, threeTasks, "TASK: 1.1\nKind: human\nVerify: ´make´\nTASK: 1.2\nKind: checkpoint\nDepends: none\nVerify: ´make´\nTASK: 2.1\nKind: Delivery")
	equal(t, []Kind{c.Tasks[0].Kind, c.Tasks[1].Kind, c.Tasks[2].Kind}, []Kind{Human, Verify, Delivery})
	equal(t, []string{c.Tasks[0].Check.Command, c.Tasks[1].Check.Command, c.Tasks[1].From}, []string{"", "make", "1.2"})
}

func TestNoAdditionPartsATestFromItsFix(t *testing.T) {
	c := complete(t, "- [ ] 1.1 [RED] A\n- [ ] 1.2 B\n- [ ] 1.3 [GREEN] C\n- [ ] 1.4 D\n", "TASK: 1.1\nDepends: 1.4\nVerify: ´make´\nTASK: 1.2\nKind: human\nTASK: 1.4\nDepends: none")
	equal(t, refused(c), []string{"1.1 depends", "1.2 kind"})
	equal(t, fmt.Sprint(c.Tasks[2].Group, " ", c.Tasks[0].Hold, c.Tasks[0].Check.Judged), "1.1 true true")
}

func TestThePlansSharedCommandsStillRunAfterASuppliedOne(t *testing.T) {
	c := complete(t, "# Plan\n\n## Validation Commands\n\n- ´make lint´\n\n### Task 1: A\n\n- [ ] Do it\n", "TASK: 1\nVerify: ´make a´")
	equal(t, c.Tasks[0].Check.Command, "make a && make lint")
}

func TestNestedTasksRunSideBySideAndBeforeTheirParent(t *testing.T) {
	c := complete(t, "## 1. Work\n\n- [ ] 1.1 A\n  - [ ] 1.1.1 B\n  - [ ] 1.1.2 C\n  - [ ] 1.1.3 D\n", "TASK: 1.1.1\nDepends: none\nTASK: 1.1.2\nDepends: none")
	equal(t, waits(c), "1.1[1.1.1 1.1.2 1.1.3]1.1 1.1.1[] 1.1.2[] 1.1.3[1.1.1 1.1.2]1.1")
}

func TestNoAnswerMakesACycleAndWhatWasAcceptedIsAcceptedAgain(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		p := parse(t, rapid.SampledFrom([]string{
			threeTasks,
			"- [ ] 1.1 [P] A\n  - **Depends**: 2.1\n- [ ] 1.2 [P] B\n- [ ] 2.1 [P] C\n",
			"## 1. Work\n\n- [ ] 1.1 A\n  - [ ] 1.2 B\n    - [ ] 2.1 C\n",
		}).Draw(rt, "plan"))
		var additions, accepted []Addition
		for _, task := range p.Tasks {
			additions = append(additions, Addition{
				Task:    task.Key,
				Depends: rapid.SampledFrom([]string{"", "none", "1.1", "1.2", "2.1", "1.1, 2.1"}).Draw(rt, "depends"),
				Kind:    rapid.SampledFrom([]string{"", "", "checkpoint", "human", "delivery"}).Draw(rt, "kind"),
			})
		}
		c := p.Complete(additions, false)
		completed := *p
		if completed.Tasks = c.Tasks; completed.findCycle() != nil {
			rt.Fatal(waits(c))
		}
		for _, task := range c.Tasks {
			if task.Supplied != nil {
				accepted = append(accepted, *task.Supplied)
			}
		}
		if again := p.Complete(accepted, false); waits(again) != waits(c) || len(again.Refused) > 0 {
			rt.Fatal(waits(c), "then", waits(again))
		}
	})
}

func TestOverlappingAgreesWithOverlap(t *testing.T) {
	patterns := []string{".", "a", "a/", "a/b.go", "ab", "a/b*.go", "a/**", "*.go", "b/*/c.go", "b/x", "b/x/c.go", "app/[id]/page.tsx", "{a,b}/c.md", "**/c.go", "./a/b.go"}
	for i, found := range Overlapping(patterns) {
		for j := range patterns {
			if slices.Contains(found, j) != Overlap(patterns[i:i+1], patterns[j:j+1]) {
				t.Errorf("%s and %s", patterns[i], patterns[j])
			}
		}
	}
}

package attempt_test

import (
	"strconv"
	"strings"
	"syscall"
	"testing"

	"flowgate/flow/flowtest"
	"flowgate/spec/doc"
	"flowgate/state"
)

func TestACheckedCardLandsWithNoEvaluatorAndTheReviewJudgesIt(t *testing.T) {
	p := newScene(t, `builder() { echo 'LEARNING: files end in a newline'; build; }
		reviewer() { echo '1.1/B1: PASS - I read 1.1.txt'; echo REVIEW_PASS; }`,
		task("1.1")+task("1.2", "Depends: 1.1")+"  - _Requirements: FR-1_\n",
		"requirements.md", "# Requirements\n\n- FR-1: it greets warmly\n- FR-2: it waves\n")

	s := p.run(state.Complete)

	flowtest.Equal(t, "the evaluators", calls(s, "evaluator"), "")
	flowtest.Equal(t, "the subjects", p.Git("log", "--format=%s"), "feat: task 1.2\nfeat: task 1.1\nStart")
	mentions(t, p.prompt("reviewer", "", 1), "nobody has passed the criteria below", "the file is there")
	mentions(t, p.prompt("builder", "1.2", 1), "files end in a newline", "it greets warmly")
	omits(t, p.prompt("builder", "1.2", 1), "it waves")
	mentions(t, p.Read(s.Spec.Dir+"/.progress.md"), "files end in a newline")
	mentions(t, p.Read(s.Spec.Dir+"/cards/T-1.1.md"),
		"task_id:", "group_id:", "wave: 1", "depends_on:", "status: DONE", "spec_ready: true", "experience_ready: true", "workflow_run_id:", "retry_count: 0", "negotiating_at:",
		"## Spec", "## Acceptance Criteria", "H1", "B1", "## Experience Context", "## Build Result", "## Evaluation Result", "I read 1.1.txt", "## Dispatch History")
}

func TestTheEvaluatorHearsNoStoryAndLeavesNoMark(t *testing.T) {
	p := newScene(t, `builder() { echo 'Trust me, it is flawless.'; echo 'LEARNING: all is flawless'; build; }
		evaluator() {
			echo meddled >1.1.txt; echo stray >stray.txt; git add -A; git commit -qm meddle; echo stray >loose.txt
			echo 'B1: PASS - it is there'; echo VERIFICATION_PASS
		}`, task("1.1")+task("1.2"), settings(`evaluate = "always"`)...)

	s := p.run(state.Complete)

	flowtest.Equal(t, "the evaluators", calls(s, "evaluator"), "1.1 1.2")
	mentions(t, p.prompt("evaluator", "1.2", 1), "the file is there", "+1.2", "test -f 1.2.txt")
	omits(t, p.prompt("evaluator", "1.2", 1), "flawless")
	flowtest.Equal(t, "the work", p.Read("1.1.txt"), "1.1\n")
	omits(t, p.Git("log", "--stat"), "stray", "loose", "meddle")
	flowtest.Equal(t, "the verdict", s.Card("1.1").Verdicts[0], doc.Judgment{ID: "B1", Pass: true, Evidence: "it is there"})
}

func TestCheckpointsAndTasksWithNoCommitRideWithTheNext(t *testing.T) {
	p := newScene(t, `builder() { if [ "$FLOWGATE_TASK" = 1.3 ]; then idle; else build; fi; }`,
		task("1.1")+
			"- [ ] V1 [VERIFY] All is well\n  - **Verify**: `test -f 1.1.txt`\n\n"+
			"- [ ] V2 [VERIFY] It reads well\n  - **Verify**: read the file aloud\n\n"+
			task("1.3", "Look around", "Verify: you have looked", "Commit: None")+task("1.4")+
			"- [ ] 1.5 Push and create the pull request\n  - **Verify**: `gh pr checks`\n  - **Commit**: None\n")

	s := p.run(state.Complete)

	flowtest.Equal(t, "the builders", calls(s, "builder"), "1.1 1.3 1.4")
	flowtest.Equal(t, "the evaluators", calls(s, "evaluator"), "V2 1.3")
	flowtest.Equal(t, "the landings", p.landings(), "1.1 1.4")
	flowtest.Equal(t, "the plan", p.boxes(), "x1.1 xV1 xV2 x1.3 x1.4 _1.5")
	flowtest.Equal(t, "the attempts at delivery", len(s.Card("1.5").Attempts), 0)
}

func TestARedCheckpointGetsAFix(t *testing.T) {
	p := newScene(t, `builder() { write missing; }`, "- [ ] V1 [VERIFY] All is well\n  - **Verify**: `test -f missing.txt`\n")

	s := p.run(state.Complete)

	flowtest.Equal(t, "the calls", calls(s, "builder", "evaluator"), "V1.1 evaluator")
	flowtest.Equal(t, "the plan", p.boxes(), "xV1 xV1.1")
	flowtest.Equal(t, "the work", p.Git("show", "HEAD:missing.txt"), "missing")
}

const redThenGreen = `builder() { case $FLOWGATE_TASK in
	1.1) echo 'grep hello greeting' >greet_test.sh; idle ;;
	*.2) test -f greet_test.sh && echo hello >greeting && idle ;;
	*) build ;;
esac; }`

func red(id string) string {
	return task(id, "[RED] Test the greeting", "Files: greet_test.sh", "Verify: `sh greet_test.sh`")
}

func green(id string) string {
	return task(id, "[GREEN] Greet", "Files: greeting", "Verify: `sh greet_test.sh`")
}

func TestRedAndGreenLandAsOneCommit(t *testing.T) {
	p := newScene(t, redThenGreen, red("1.1")+green("1.2"))

	s := p.run(state.Complete)

	flowtest.Equal(t, "the landings", p.landings(), "1.1+1.2")
	flowtest.Equal(t, "the commit", p.Git("show", "--format=%s", "--name-only"), "feat: task 1.2\n\ngreet_test.sh\ngreeting\nplan.md")
	flowtest.Equal(t, "the evaluators", calls(s, "evaluator"), "1.1")
	mentions(t, p.prompt("evaluator", "1.1", 1), "must fail", "No such file")
}

func TestTasksThatShareAServerKeepItUntilTheLast(t *testing.T) {
	checkpoint := func(title, command string) string {
		return "- [ ] " + title + "\n  - **Verify**: `" + command + "`\n\n"
	}
	p := newScene(t, "",
		checkpoint("VE1 [VERIFY] Start the server", "sh serve.sh")+
			checkpoint("VE2 [VERIFY] It answers", "sh alive.sh")+
			checkpoint("VE3 [VERIFY] Clean up", "sh alive.sh"),
		"serve.sh", "sleep 600 &\necho $! >\"$SCRATCH/pid\"\necho $! >server.pid\npwd >\"$SCRATCH/lane\"\n",
		"alive.sh", "kill -0 \"$(cat server.pid)\" && test \"$(cat \"$SCRATCH/lane\")\" = \"$(pwd)\"\n")

	s := p.run(state.Complete)

	flowtest.Equal(t, "the calls", calls(s, "builder", "evaluator"), "")
	flowtest.Equal(t, "the plan", p.boxes(), "xVE1 xVE2 xVE3")
	omits(t, p.Git("ls-files"), "server.pid")
	pid, err := strconv.Atoi(strings.TrimSpace(p.shared("pid")))
	p.must(err)
	if alive(p, pid) {
		t.Error("the server outlived its tasks")
	}
}

func alive(p scene, pid int) bool {
	return syscall.Kill(pid, 0) == nil && !strings.HasPrefix(p.Sh("ps -o stat= -p "+strconv.Itoa(pid)+" || echo Z"), "Z")
}

func TestACheckThatIsRedInCompanyIsRerunBeforeAnyFix(t *testing.T) {
	p := newScene(t, `builder() { if [ "$FLOWGATE_TASK" = 1.1 ]; then signal both; else await both; await done; fi; build; }`,
		task("1.1", "Depends: none", "Verify: `sh port.sh`")+task("1.2", "Depends: none"),
		"port.sh", "test -f 1.1.txt || exit 1\nif mkdir \"$SCRATCH/clash\"; then echo 'address in use'; exit 1; fi\n")
	p.fifos("both", "done")

	session := p.begin()
	session.Until("1.1 lands", func(s *state.State) bool { return s.Progress().Done == 1 })
	p.signal("done")
	s := p.end(session, state.Complete)

	flowtest.Equal(t, "the fixes", len(s.Card("1.1").Fixes), 0)
	flowtest.Equal(t, "the proof", s.Card("1.1").Proof, state.ProofChecked)
}

func TestThePlannerWritesMissingCriteriaInOneCall(t *testing.T) {
	p := newScene(t, `planner() { printf 'TASK: 1.1\n- the door is red\n\nTASK: 1.2\n- the roof is blue\n' >"$FLOWGATE_OUTPUT"; }`,
		"- [ ] 1.1 Paint the door\n- [ ] 1.2 Paint the roof\n")

	s := p.run(state.Complete)

	flowtest.Equal(t, "the calls", calls(s, "planner", "builder"), "planner 1.1 1.2")
	mentions(t, p.prompt("builder", "1.1", 1), "the door is red")
	mentions(t, p.prompt("evaluator", "1.2", 1), "the roof is blue")
}

func TestALessonIsCommittedAndReachesALaterCardAndItsEvaluator(t *testing.T) {
	p := newScene(t, `builder() { case $FLOWGATE_TASK in 1.1) idle ;; 1.1.1) write 1.1 ;; 1.2) await learnt; build ;; *) build ;; esac; }
		curator() { [ $N != 1 ] || printf 'ANTI-PATTERN: Ledger rounding with floats\nTech: ledger, rounding\n\nKeep cents as integers.\n'; }`,
		task("1.1", "Total the ledger")+task("1.2", "Wait")+task("1.3", "Apply rounding to the ledger", "Verify: it adds up"))
	p.fifos("learnt")

	session := p.begin()
	session.Until("the lesson is captured", func(s *state.State) bool { return len(s.Experience.Captured) > 0 })
	p.signal("learnt")
	s := p.end(session, state.Complete)

	id := s.Experience.Captured[0].ID
	mentions(t, p.prompt("curator", "", 1), "Total the ledger", "red check")
	flowtest.Equal(t, "the curator's calls", calls(s, "curator"), "curator")
	mentions(t, p.prompt("builder", "1.3", 1), id, "Keep cents as integers.")
	mentions(t, p.prompt("evaluator", "1.3", 1), id, "Keep cents as integers.")
	mentions(t, p.Git("show", "HEAD:specs/.experience/index.md"), id, "Ledger rounding with floats")
	flowtest.Equal(t, "what is uncommitted", p.Git("status", "--short"), "")
}

func TestAGreenThatGutsItsRedTestIsEvaluatedEvenOnANewTip(t *testing.T) {
	p := newScene(t, `builder() { case $FLOWGATE_TASK,$N in
		1.1,*) echo 'grep hello greeting' >greet_test.sh; idle ;;
		1.2,1) signal forked; await moved ;;
		1.2,2) echo true >greet_test.sh; idle ;;
		*) await forked; build ;;
	esac; }`, red("1.1")+task("1.2", "[GREEN] Greet", "Files: greeting, greet_test.sh", "Verify: `sh all.sh`")+task("1.3", "Depends: none"),
		"all.sh", "sh greet_test.sh\n")
	p.fifos("forked", "moved")

	session := p.begin()
	session.Until("1.3 lands", func(s *state.State) bool { return s.Progress().Done == 1 })
	p.signal("moved")
	p.end(session, state.Complete)

	mentions(t, p.prompt("evaluator", "1.2", 1), "an existing test changed: greet_test.sh")
}

func TestANewPlanInAFinishedOnesPlaceInheritsNoProof(t *testing.T) {
	p := newScene(t, `builder() { write "try$N"; }`, task("1.1", "Files: try1.txt", "Verify: `test -f try1.txt`"))
	p.run(state.Complete)
	p.Write(planFile, task("1.1", "Files: try2.txt", "Verify: `test -f try2.txt`"))

	p.run(state.Complete)

	flowtest.Equal(t, "the new plan's work", p.Has("try2.txt"), true)
}

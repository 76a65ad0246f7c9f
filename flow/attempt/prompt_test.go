package attempt_test

import (
	"testing"

	"flowgate/flow/control"
	"flowgate/state"
)

func TestADiffThatEndsAtOneHugeLineIsMarkedAsCut(t *testing.T) {
	p := newScene(t, `builder() { head -c 90000 /dev/zero | tr '\0' x >0.min.js; build; }`, task("1.1"))

	p.run(state.Complete)

	mentions(t, p.prompt("evaluator", "1.1", 1), "(Cut: the diff goes on; see `git diff ", "- 1.1.txt")
	mentions(t, p.prompt("reviewer", "", 1), "(Cut: the diff goes on; see `git diff ", "- 1.1.txt")
}

func TestAfterARedTaskNoOneIsAskedToUndoItOrSeeItFail(t *testing.T) {
	const check = "Verify: `test -f 1.2.txt`"
	p := newScene(t, "", task("1.1", "[RED] Test it", check, "Done when: the test fails")+task("1.2", "[GREEN] Write it", check),
		settings(`quality = ["test -d .", "test -e never"]`)...)

	p.run(state.Complete)

	omits(t, p.prompt("builder", "1.1", 1), "accepted work of the task before")
	mentions(t, p.prompt("builder", "1.2", 1), "accepted work of the task before", "The plan is in `plan.md`", "- test -d .")
	omits(t, p.prompt("builder", "1.2", 1), "[RED]", "test -e never")
	mentions(t, p.prompt("reviewer", "", 1), "1.1 Test it", "1.2/B1: the file is there")
	omits(t, p.prompt("reviewer", "", 1), "the test fails", "every acceptance criterion")
}

func TestThoseWhoJudgeATaskSeeTheNotesThatItsBuilderGot(t *testing.T) {
	p := newScene(t, `builder() { [ $N != 1 ] || { signal begun; await never; }; build; }`, task("1.1", "Verify: Look at it"))
	p.fifos("begun", "never")
	run := p.begin()
	p.shared("begun.fifo")

	run.Do(control.Command{Verb: control.Note, Card: "1.1", Text: "Use French instead", Now: true})
	p.end(run, state.Complete)

	mentions(t, p.prompt("evaluator", "1.1", 1), "Use French instead")
	mentions(t, p.prompt("reviewer", "", 1), "Use French instead")
}

func TestARetryIsToldWhereItsWorkIsAndWhatToDo(t *testing.T) {
	p := newScene(t, `builder() { [ $N = 1 ] || build; }`, task("1.1"))

	p.run(state.Complete)

	mentions(t, p.prompt("builder", "1.1", 2), "no TASK_COMPLETE", "The work so far is in your working directory")
	omits(t, p.prompt("builder", "1.1", 2), "What has been tried")
}

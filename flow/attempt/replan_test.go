package attempt_test

import (
	"strings"
	"testing"

	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/state"
)

// edit changes the plan on disk, as a person would.
func (p scene) edit(from, to string) {
	p.t.Helper()
	mentions(p.t, p.Read(planFile), from)
	p.Write(planFile, strings.Replace(p.Read(planFile), from, to, 1))
}

func TestAnEditedSubCardIsBuiltAsItNowStands(t *testing.T) {
	for name, edit := range map[string][2]string{
		"title": {"Write 1.1.1", "Write it another way"},
		"check": {"test -f 1.1.1.txt", "test -s 1.1.1.txt"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newScene(t, splitting+`builder() { echo 'SPLIT: it is two things'; }`, task("1.1"))
			p.Share("split.md", task("1.1.1"))
			p.run(state.Waiting)
			p.run(state.Waiting) // a start writes the added tasks into the plan
			p.edit(edit[0], edit[1])
			p.Script(verbs + `builder() { write 1.1 1.1.1; }`)

			s := p.run(state.Complete)

			mentions(t, s.Card("1.1.1").Block, edit[1])
			flowtest.Equal(t, "the plan", p.boxes(), "x1.1 x1.1.1")
		})
	}
}

func TestAnEditedFixOfAReviewIsStillThatReviews(t *testing.T) {
	const reviewer = `reviewer() { [ $N != 1 ] || echo 'FINDING: Greet louder'; echo REVIEW_PASS; }` + "\n"
	p := newScene(t, reviewer+`builder() { if [ "$FLOWGATE_TASK" = 1.1 ]; then build; else echo 'SPLIT: too much'; fi; }`, task("1.1"))
	p.run(state.Waiting)
	p.run(state.Waiting) // a start writes the added tasks into the plan
	p.edit("Greet louder", "Greet in capitals")
	p.Script(reviewer)

	p.run(state.Complete)

	flowtest.Equal(t, "the landings", p.landings(), "1.1 1.1.1")
}

func TestAGreenLandsWithItsRedAsItWasRewritten(t *testing.T) {
	p := newScene(t, `builder() { if [ "$FLOWGATE_TASK" = 1.1 ]; then write old; else echo 'SPLIT: the test is wrong'; fi; }`,
		task("1.1", "[RED] Test it")+task("1.2", "[GREEN] Do it"))
	p.run(state.Waiting)
	p.edit("Test it", "Test it properly")
	p.Script(verbs + `builder() { if [ "$FLOWGATE_TASK" = 1.1 ]; then write new; else build; fi; }`)

	p.run(state.Complete)

	flowtest.Equal(t, "the files", p.Sh("ls *.txt"), "1.2.txt\nnew.txt")
}

func TestAPlanThatIsCutShortStillGetsItsSignOff(t *testing.T) {
	last := "## Phase 2: Polish\n\n" + task("2.1")
	p := newScene(t, `builder() { if [ "$FLOWGATE_TASK" = 1.1 ]; then build; else echo 'SPLIT: too much'; fi; }`, "## Phase 1: Build\n\n"+task("1.1")+last)
	p.run(state.Waiting)
	p.edit(last, "")

	s := p.run(state.Complete)

	flowtest.Equal(t, "the last review", s.Reviews[len(s.Reviews)-1].Title, "sign-off")
}

func TestATaskAddedToATickedPlanIsHeldToTheQualityCommands(t *testing.T) {
	done := strings.Replace(task("1.1"), "[ ]", "[x]", 1)
	p := newScene(t, "", done, settings(`quality = ["test ! -e litter"]`)...)
	p.run(state.Complete)
	p.edit(done, done+task("1.2"))

	s := p.run(state.Complete)

	flowtest.Equal(t, "the final proof's first command", s.FinalProof.Results[0].Command, "test ! -e litter")
}

func TestAFindingNeverRunsACheckThatTheGateDidNotList(t *testing.T) {
	done := strings.Replace(task("1.1", "Verify: `echo yes >\"$SCRATCH/ran\"`"), "[ ]", "[x]", 1)
	p := newScene(t, `reviewer() { [ $N != 1 ] || printf 'CODE FINDING: It is wrong\nTask: 1.1\nMend it.\n\n'; echo REVIEW_PASS; }`, done+task("1.2"))

	p.run(state.Complete)

	flowtest.Equal(t, "the ticked task's check", p.shared("ran"), "")
}

func TestANewPlanWaitsForTheOldOnesBaseline(t *testing.T) {
	p := newScene(t, "", task("1.1"), settings(`quality = ['cat "$SCRATCH/quality.latch" 2>&1; true']`)...)
	reach := p.Latch("quality")
	run := p.begin()
	reach(func() {
		first := p.State().Accepted
		p.edit("Write 1.1", "Write it well")
		run.Refuses(control.Command{Verb: control.Approve, Hash: first}, "has changed")
		run.Until("the edit is at its gate", func(s *state.State) bool {
			tasks := s.Document(state.PhaseTasks)
			return tasks.Latest().Hash != first && tasks.Status == state.DocumentOpen
		})
		run.Pass(state.PhaseTasks)
		run.Do(control.Command{Verb: control.Resume}) // the loop has had its turn
		flowtest.Equal(t, "the plan in force", run.State.Accepted, first)
	})

	flowtest.Equal(t, "the task", p.end(run, state.Complete).Card("1.1").Title, "Write it well")
}

func TestASplitRunsNoCommandOfAnEditThatAwaitsApproval(t *testing.T) {
	const check = "Verify: `echo yes >\"$SCRATCH/ran\"`"
	p := newScene(t, flowtest.Latching+splitting+`builder() { if [ "$FLOWGATE_TASK" = 1.1 ]; then latch build; echo 'SPLIT: too much'; else write 1.1 1.1.1; fi; }`, task("1.1"))
	p.Share("split.md", task("1.1.1", check))
	reach := p.Latch("build")
	run := p.begin()
	reach(func() {
		p.edit(task("1.1"), task("1.1")+task("1.2", check))
		run.Refuses(control.Command{Verb: control.Approve, Hash: "unread"}, "has changed")
		run.Until("the edit is at its gate", func(s *state.State) bool { return s.OpenGate() != nil && len(s.OpenGate().Revisions) == 2 })
	})

	s := p.end(run, state.Waiting)

	flowtest.Equal(t, "the sub-card's command", s.Card("1.1.1").Check.Command, "")
	flowtest.Equal(t, "the edit's command", p.shared("ran"), "")
}

package draft_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/spec/experience"
	"flowgate/spec/plan"
	"flowgate/state"
)

const (
	barePlan   = "- [ ] 1.1 Write one\n- [ ] 1.2 Write two\n- [ ] 1.3 Write three\n"
	completing = `planner() { cp "$SCRATCH/answer" "$FLOWGATE_OUTPUT"; }`
)

func supplied(id, depends string) string {
	return fmt.Sprintf("TASK: %s\nFiles: %[1]s.txt\nDepends: %s\nVerify: `test -f %[1]s.txt`\n- %[1]s is there\n\n", id, depends)
}

func bare(t *testing.T, script string, files ...string) *flowtest.Project {
	t.Helper()
	p := flowtest.New(t, flowtest.Latching+completing+"\n"+script, append([]string{"PLAN.md", barePlan}, files...)...)
	p.Share("answer", "SETUP: `test -d .`\nBUILD: `test -f PLAN.md`\nQUALITY: `test ! -e litter`\n\n"+supplied("1.1", "none")+supplied("1.2", "none")+supplied("1.3", "1.1"))
	return p
}

func atTasksGate(p *flowtest.Project) (*flowtest.Session, *state.Document) {
	p.Adopt("PLAN.md")
	run := p.Begin(flow.Mode{Linger: true})
	return run, run.Gate(tasks)
}

func TestABarePlanRunsAsThePlannerCompletedIt(t *testing.T) {
	p := bare(t, "")

	s := endsAs(t, state.Complete, p.Run("PLAN.md"))

	count(t, "planner calls", len(p.Prompts("planner", "")), 1)
	count(t, "evaluator calls", len(p.Prompts("evaluator", "1.3")), 0)
	equal(t, "waves", fmt.Sprint(s.Document(tasks).Briefing.Waves), "[[1.1 1.2] [1.3]]")
	equal(t, "commands", fmt.Sprint(s.Commands), "{test -d . test -f PLAN.md [test ! -e litter]}")
	equal(t, "the proof", string(s.Card("1.3").Proof), string(state.ProofChecked))
	mentions(t, last(p.Prompts("builder", "1.3")), "1.3 is there", "Files: 1.3.txt", "Verify: `test -f 1.3.txt`")
	equal(t, "the plan", p.Read("PLAN.md"), strings.ReplaceAll(barePlan, "[ ]", "[x]"))
}

func TestTheGateDoesNotWarnOfACheckThatWasSupplied(t *testing.T) {
	p := flowtest.New(t, completing, "PLAN.md", task("1.1", "Verify: it reads well")+task("1.2", "Verify: it looks good"))
	p.Share("answer", supplied("1.1", "none"))

	_, gate := atTasksGate(p)

	count(t, "warnings", len(gate.Problems), 1)
	mentions(t, gate.Problems[0].Message, "task 1.2 will be judged")
}

func TestAProjectCommandThatIsNotUsedIsNamed(t *testing.T) {
	p := bare(t, "")
	p.Share("answer", "SETUP: none\nQUALITY: `make lint || true`\n")

	run, _ := atTasksGate(p)

	count(t, "notices", len(run.State.Notices), 1)
	mentions(t, run.State.Notices[0].Text, "`make lint || true` is not used", "hides failure")
}

func TestSettingsOutrankThePlanner(t *testing.T) {
	_, gate := atTasksGate(bare(t, "", ".flowgate.toml", "setup = ''\nbuild = 'make'\nquality = []\norder = 'written'\n"))

	equal(t, "commands", fmt.Sprint(gate.Briefing.Commands, gate.Briefing.Proposed), "{ make []} {  []}")
	equal(t, "waves", fmt.Sprint(gate.Briefing.Waves), "[[1.1] [1.2] [1.3]]")
}

func TestAPlannerThatFailsOrWritesNothingCostsOneCall(t *testing.T) {
	for _, planner := range []string{"planner() { :; }", "planner() { exit 1; }"} {
		p := bare(t, planner)

		s := endsAs(t, state.Complete, p.Run("PLAN.md"))

		count(t, "planner calls", len(p.Prompts("planner", "")), 1)
		equal(t, "waves", fmt.Sprint(s.Document(tasks).Briefing.Waves), "[[1.1] [1.2] [1.3]]")
	}
}

func TestAPlanThatLacksNothingNeedsACallOnlyForAnUnknownSetUp(t *testing.T) {
	for file, calls := range map[string]int{"go.mod": 0, "web/package.json": 1} {
		p := flowtest.New(t, "", "PLAN.md", task("1.1")+task("1.2", "Depends: 1.1"), file, "{}")
		atTasksGate(p)
		count(t, "planner calls beside "+file, len(p.Prompts("planner", "")), calls)
	}
}

func TestOurOwnPlannersPlanCostsNoFurtherCall(t *testing.T) {
	p := project(t, "", "web/package.json", "{}")
	p.Share("tasks.md", task("1.1")+task("1.2", "Depends: 1.1", "Verify: it reads well"))
	skipTo(p, tasks).Gate(tasks)
	count(t, "planner calls", len(p.Prompts("planner", "")), 1)
}

func TestALongPlanIsCompletedInParts(t *testing.T) {
	var text, answer string
	for i := range 130 {
		id := fmt.Sprint("1.", i+1)
		text, answer = text+"- [ ] "+id+" Write it\n", answer+supplied(id, "none")
	}
	p := flowtest.New(t, completing, "PLAN.md", text)
	p.Share("answer", answer)

	_, gate := atTasksGate(p)

	count(t, "planner calls", len(p.Prompts("planner", "")), 3)
	count(t, "tasks asked about", strings.Count(strings.Join(p.Prompts("planner", ""), ""), ", lacks Files"), 130)
	count(t, "additions", len(gate.Briefing.Additions), 130)
}

func TestAfterAnEditOnlyTheChangedTaskIsAskedAbout(t *testing.T) {
	p := bare(t, "")
	run, _ := atTasksGate(p)
	p.Share("answer", supplied("1.1", "1.2")+supplied("1.2", "1.1"))

	p.Write("PLAN.md", strings.Replace(barePlan, "Write two", "Write 2", 1))
	run.Until("the edit is at the gate", func(s *state.State) bool { return s.OpenGate() != nil && len(s.OpenGate().Revisions) == 2 })

	count(t, "tasks asked about", strings.Count(last(p.Prompts("planner", "")), ", lacks Files"), 1)
	equal(t, "waves", fmt.Sprint(run.State.OpenGate().Briefing.Waves), "[[1.1] [1.2 1.3]]")
}

func TestAnEditAfterTheRunBuildsNoLandedTaskAgain(t *testing.T) {
	p := bare(t, "")
	p.Run("PLAN.md")
	p.Share("answer", supplied("1.4", "none"))
	p.Write("PLAN.md", p.Read("PLAN.md")+"- [ ] 1.4 Write four\n")

	s := endsAs(t, state.Complete, p.Run("PLAN.md"))

	count(t, "builders of 1.1", len(p.Prompts("builder", "1.1")), 1)
	equal(t, "checks", s.Card("1.1").Check.Command+", "+s.Card("1.4").Check.Command, "test -f 1.1.txt, test -f 1.4.txt")
}

func TestAPersonChangesAndDropsAdditionsAndApprovesOnlyWhatTheyRead(t *testing.T) {
	p := bare(t, "")
	run, gate := atTasksGate(p)
	read := gate.GateHash()
	for _, amend := range []control.Command{
		{Card: "1.1", Field: plan.AddedVerify, Text: "grep -q 1.1 1.1.txt"}, {Card: "1.2"},
		{Card: "1.3", Field: plan.AddedCriteria}, {Field: plan.AddedBuild}, {Field: plan.AddedSetup, Text: "test -r ."},
	} {
		amend.Verb = control.Amend
		run.Do(amend)
	}
	for why, refused := range map[string]control.Command{
		"has changed since":   {Verb: control.Approve, Hash: read},
		"read revision 1":     {Verb: control.Approve, Hash: gate.Latest().Hash},
		"one another":         {Verb: control.Amend, Card: "1.1", Field: plan.AddedDepends, Text: "1.3"},
		"cannot fail":         {Verb: control.Amend, Card: "1.1", Field: plan.AddedVerify, Text: "true"},
		"has no task":         {Verb: control.Amend, Card: "7", Field: plan.AddedFiles, Text: "a"},
		"nothing was added":   {Verb: control.Amend, Card: "1.2"},
		"has no field \"do\"": {Verb: control.Amend, Card: "1.1", Field: "do", Text: "more"},
	} {
		mentions(t, fmt.Sprint(run.Send(t.Context(), refused)), why)
	}
	flowtest.Equal(t, "the old command is listed", gate.Briefing.Lists("test -f 1.1.txt"), false)

	run.Do(control.Command{Verb: control.Approve, Hash: gate.GateHash()})
	s := endsAs(t, state.Complete, run.End())

	equal(t, "commands", fmt.Sprint(s.Commands), "{test -r .  [test ! -e litter]}")
	equal(t, "tasks", fmt.Sprintf("%s, %s, %q", s.Card("1.1").After.Command, s.Card("1.2").Proof, s.Card("1.3").DoneWhen), `grep -q 1.1 1.1.txt, evaluated, ""`)
	count(t, "planner calls", len(p.Prompts("planner", "")), 1)
}

func TestThePlannerIsToldWhatEarlierPlansTaught(t *testing.T) {
	p := project(t, "")
	library, err := experience.Open(filepath.Join(p.Dir, "specs", ".experience"))
	if err == nil {
		_, err = library.Add(
			experience.Entry{Kind: experience.Planning, Title: "Plan a typo with its snapshot", Body: "The greeting is in a snapshot too."},
			experience.Entry{Kind: experience.Lesson, Title: "A typo in the greeting hides", Body: "Only builders need this."},
		)
	}
	if err != nil {
		t.Fatal(err)
	}

	skipTo(p, tasks).Gate(tasks)

	asked := last(p.Prompts("planner", ""))
	mentions(t, asked, "The greeting is in a snapshot too.")
	flowtest.Equal(t, "a builder's lesson is there", strings.Contains(asked, "Only builders"), false)
}

package flow_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/flow/report"
	"flowgate/state"
)

func TestAPersonsTaskStopsOnlyItsDependantsUntilTheySayItIsDone(t *testing.T) {
	p := flowtest.New(t, "", "PLAN.md", flowtest.Task("1")+"- [ ] 2 [HUMAN] Open the account\n\n"+flowtest.Task("3")+flowtest.Task("4", "Depends: 1"))
	p.Configure("[[hooks]]\non = ['blocked']\nrun = 'echo $FLOWGATE_TASK >>" + p.Scratch + "/asked'\n")
	s := flowtest.EndsAs(t, state.Waiting, p.Run("PLAN.md"))
	flowtest.Equal(t, "the need", s.Needs()[0], state.Need{Kind: state.NeedTask, Card: "2", Text: "task 2 is for you to do: Open the account"})
	flowtest.Equal(t, "built", p.Sh("echo *.txt"), "1.txt 4.txt")

	if err := p.Flow.Send(t.Context(), p.Name, control.Command{Verb: control.Done, Card: "3"}); err == nil {
		t.Error("a builder's task was marked done")
	}
	if err := p.Flow.Send(t.Context(), p.Name, control.Command{Verb: control.Done, Card: "2", By: "ada"}); err != nil {
		t.Fatal(err)
	}
	flowtest.Mentions(t, p.Read("PLAN.md"), "- [x] 2 ")
	s = flowtest.EndsAs(t, state.Complete, p.Run("PLAN.md"))
	flowtest.Equal(t, "its fate", report.FateOf(s.Card("2")), report.ByPerson)
	flowtest.Equal(t, "its builders", len(p.Prompts("builder", "2")), 0)
	flowtest.Equal(t, "committed ticks", strings.Count(p.Git("show", "HEAD:PLAN.md"), "[x]"), 4)
	asked, _ := os.ReadFile(filepath.Join(p.Scratch, "asked"))
	flowtest.Equal(t, "hook events", string(asked), "2\n")
}

func TestARunContinuesAtOnceWhenItsLastTaskIsDoneByAPerson(t *testing.T) {
	p := flowtest.New(t, "", "PLAN.md", flowtest.Task("1")+"- [ ] 2 [HUMAN] Open the account\n")
	p.Adopt("PLAN.md")
	run := p.Begin(flow.Mode{Yes: true, Linger: true})
	run.Until("the person is asked", func(s *state.State) bool { return s.Card("2") != nil && s.Card("2").WaitsForPerson() })
	run.Do(control.Command{Verb: control.Done, Card: "2"})
	flowtest.EndsAs(t, state.Complete, run.End())
	flowtest.Equal(t, "left", strings.Join(p.Leftovers(), ""), "")
}

func TestATaskSkippedAtTheGateIsNeverBuilt(t *testing.T) {
	p := flowtest.New(t, "", "PLAN.md", flowtest.Task("1")+flowtest.Task("2")+flowtest.Task("3"))
	p.Adopt("PLAN.md")
	run := p.Begin(flow.Mode{Linger: true})
	before := run.Gate(state.PhaseTasks).GateHash()
	run.Refuses(control.Command{Verb: control.Skip, Card: "9"}, "no task")
	run.Do(control.Command{Verb: control.Skip, Card: "1"})
	run.Do(control.Command{Verb: control.Skip, Card: "2"})
	run.Do(control.Command{Verb: control.Retry, Card: "1"})
	gate := run.Gate(state.PhaseTasks)
	flowtest.Equal(t, "tasks to build", gate.Briefing.Open, 2)
	flowtest.Equal(t, "the approval covers the skip", gate.GateHash() != before, true)
	run.End()

	s := flowtest.EndsAs(t, state.Incomplete, p.Run("PLAN.md"))
	flowtest.Equal(t, "status", s.Card("2").Status, state.Skipped)
	flowtest.Equal(t, "built", p.Sh("echo *.txt"), "1.txt 3.txt")
}

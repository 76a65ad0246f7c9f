package gate_test

import (
	"fmt"
	"strings"
	"testing"

	"flowgate/flow/control"
	"flowgate/spec/doc"
	"flowgate/spec/plan"
	"flowgate/state"
	"flowgate/ui/gate"
	"flowgate/ui/kit"
	"flowgate/ui/uitest"
)

func briefed(b *state.Briefing) *state.GateOpened {
	return &state.GateOpened{OfDocument: state.OfDocument{Document: state.PhaseTasks}, Briefing: b}
}

// atTasks is a spec at the tasks gate, with a command of its own for each task.
func atTasks(count int) *uitest.Run {
	b := &state.Briefing{
		Commands: state.Commands{Setup: "go mod download", Quality: []string{"go vet ./..."}},
		Weak:     []state.TaskNote{{Task: "1.2", Text: "it hides failure"}},
		Coverage: []state.Coverage{
			{Criterion: doc.Criterion{ID: "AC-1.1", Text: "Signs in"}, Tasks: []string{"1.1"}},
			{Criterion: doc.Criterion{ID: "AC-1.2", Text: uitest.Awkward}},
		},
		Delivery: []string{"1.3"}, Waves: make([][]string, 1), Open: count, Calls: 7, Agent: "claude", Sandbox: "workspace-write",
	}
	b.Budget.Calls, b.Budget.USD = 100, 25
	var plan strings.Builder
	for i := 1; i <= count; i++ {
		id, command := fmt.Sprintf("1.%d", i), fmt.Sprintf("go test ./p%d", i)
		fmt.Fprintf(&plan, "- [ ] %s Build part %d\n  - **Verify**: `%s`\n", id, i, command)
		b.Checks, b.Waves[0] = append(b.Checks, state.TaskNote{Task: id, Text: command}), append(b.Waves[0], id)
	}
	return uitest.AtGate(design).Approve(design).Write(state.PhaseTasks, plan.String()).Add(briefed(b))
}

func TestTheTasksGateOpensOnItsBriefing(t *testing.T) {
	uitest.Drive(t, atTasks(3), func(c *kit.Context) kit.Screen {
		c.State.Spec.Unseen = []string{"notes.txt"}
		return gate.New(c, state.PhaseTasks)
	}).FitsEverySize().Sees("code that agents wrote").Resize(160, 45).Sees(
		"3 tasks to build, in about 7 agent calls", "100 agent calls or $25", "workspace-write", "agents won't see: notes.txt",
		"$ go mod download", "$ go vet ./...", "$ go test ./p3", "it hides failure", "Signs in → 1.1", "→ no task",
		"Left for you to deliver")
}

func TestTheBriefingSaysWhenARunningPlanHasChanged(t *testing.T) {
	open := func(c *kit.Context) kit.Screen { return gate.New(c, state.PhaseTasks) }
	uitest.Drive(t, atTasks(3), open).Lacks("has changed")
	edited := uitest.Running().Write(state.PhaseTasks, "- [ ] 9.1 More\n").Add(briefed(new(state.Briefing)))
	uitest.Drive(t, edited, open).Sees("The plan has changed")
}

func TestACommandCanBeTriedAmongTwoThousand(t *testing.T) {
	const command = "go test ./p1999"
	run := atTasks(2000)
	d := open(t, run, state.PhaseTasks).Sees("1 weak check").Press("t", "/").Paste("p1999").Press("enter", "t")
	wantSent(t, run, control.Command{Verb: control.Try, Document: state.PhaseTasks, Text: command})
	d.Add(&state.CommandTried{Command: command}).Sees("trying it")
	d.Add(&state.CommandTried{Command: command, Result: &state.CheckResult{Exit: 1, Output: "no such package\n" + uitest.Awkward}})
	d.Sees("✗ exit 1", "no such package").FitsEverySize().Press("enter").Sees("[Plan]", "▌ ○ 1.1999 Build part 1999")
}

func TestANewCommandBringsTheBriefingBackAndHidesNothing(t *testing.T) {
	d := open(t, uitest.AtGate(state.PhaseTasks), state.PhaseTasks).Press("tab")
	d.Add(briefed(d.Context.State.Document(state.PhaseTasks).Briefing)).Sees("[Plan]")
	d.Add(briefed(&state.Briefing{Commands: state.Commands{Setup: "true \x1b]0;; rm x\a"}})).Sees("[Briefing]", "rm x")
}

func BenchmarkKeyToFrameAtTwoThousandTasks(b *testing.B) {
	d := open(b, atTasks(2000), state.PhaseTasks).Resize(160, 45).Press("tab", "G")
	for b.Loop() {
		d.Context.Press(d.Screen, uitest.Key("k"))
		d.Screen.View()
	}
}

func TestTheGateShowsTheTimelineAndLetsEachAdditionBeChangedOrDropped(t *testing.T) {
	added := state.Briefing{
		Commands: state.Commands{Setup: "npm ci"}, Proposed: state.Commands{Setup: "npm ci"},
		Additions: []plan.Addition{{Task: "1.1", Depends: "none", Verify: "`make cart`", Criteria: []string{uitest.Awkward}}},
		Refused:   []state.TaskNote{{Task: "1.2", Text: "depends: 7 is not a task of this plan"}},
		Expected:  []state.Slot{{Task: "1.1", Lane: 1, Build: 10}, {Task: "1.2", Lane: 2, Build: 10}},
	}
	run := atTasks(2).Add(briefed(&added))
	d := open(t, run, state.PhaseTasks).FitsEverySize().Resize(160, 45).
		Sees("+ setup", "+ verify", "7 is not a task", "lane 2  1.2━━", "one at a time it would be 2")
	amend := control.Command{Verb: control.Amend, Document: state.PhaseTasks, Card: "1.1", Field: plan.AddedVerify, Hash: run.State().Document(state.PhaseTasks).GateHash()}

	d.Press("/").Paste("make cart").Press("enter", "x", "y")
	dropped := amend
	d.Press("e").Sees("Change the verify of 1.1").Type(" `ls`").Press("enter")
	amend.Text = "`make cart` `ls`"
	wantSent(t, run, dropped, amend)

	more := added
	more.Checks = []state.TaskNote{{Task: "1.1", Text: "make other"}}
	d.Add(briefed(&more)).Press("e").Sees("Change the verify of 1.1")
}

func TestTheTimelineDoesNotPushTheCommandsOutOfASmallWindow(t *testing.T) {
	wide := state.Briefing{Checks: []state.TaskNote{{Task: "1.1", Text: "make first"}, {Task: "1.2", Text: "make last"}}}
	for lane := 1; lane <= 8; lane++ {
		wide.Expected = append(wide.Expected, state.Slot{Task: "1.1", Lane: lane, Build: 10})
	}
	open(t, atTasks(2).Add(briefed(&wide)), state.PhaseTasks).Resize(80, 22).Sees("$ make first", "$ make last", "Expected timeline")
}

package draft_test

import (
	"fmt"
	"strings"
	"testing"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/state"
)

const (
	research, requirements, design, tasks = state.PhaseResearch, state.PhaseRequirements, state.PhaseDesign, state.PhaseTasks

	trivialGoal = "Fix a typo"
	featureGoal = "Add a greeting"
)

var (
	task     = flowtest.Task
	endsAs   = flowtest.EndsAs
	mentions = flowtest.Mentions
	equal    = flowtest.Equal[string]
	count    = flowtest.Equal[int]
)

// project has a planner that plans one task.
func project(t *testing.T, script string, files ...string) *flowtest.Project {
	t.Helper()
	p := flowtest.New(t, flowtest.Latching+script, files...)
	p.Share("tasks.md", task("1.1"))
	return p
}

// watch starts the spec greet, with someone watching.
func watch(p *flowtest.Project, goal string) *flowtest.Session {
	p.Start(control.Start{Goal: goal, Name: "greet"})
	return p.Begin(flow.Mode{Linger: true})
}

// skipTo cuts a trivial goal's interview short, and approves each document before one.
func skipTo(p *flowtest.Project, phase state.Phase) *flowtest.Session {
	p.Start(control.Start{Goal: trivialGoal, Name: "greet", Size: control.Full})
	run := p.Begin(flow.Mode{Linger: true})
	run.Do(control.Command{Verb: control.Enough})
	answer(run, "Start the research")
	for _, d := range run.State.Documents {
		if d.Phase == phase {
			break
		}
		run.Pass(d.Phase)
	}
	return run
}

func quick(p *flowtest.Project, goal string) *state.State {
	p.Start(control.Start{Goal: goal, Name: "greet", Quick: true, Size: control.Full})
	return p.Begin(flow.Mode{}).End()
}

func question(run *flowtest.Session) *state.Question {
	run.Until("a question is asked", func(s *state.State) bool { return s.OpenQuestion() != nil })
	return run.State.OpenQuestion()
}

func answer(run *flowtest.Session, texts ...string) {
	for _, text := range texts {
		run.Do(control.Command{Verb: control.Answer, ID: question(run).ID, Text: text})
	}
}

// transcript lists each question's kind and its answer.
func transcript(s *state.State) string {
	var lines []string
	for _, q := range s.Questions {
		line := string(q.Kind) + "?"
		if q.Reply != nil {
			line += " " + q.Reply.Text
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func last(prompts []string) string {
	if len(prompts) == 0 {
		return ""
	}
	return prompts[len(prompts)-1]
}

func needs(s *state.State) string { return fmt.Sprint(s.Needs()) }

package flow_test

import (
	"strings"
	"testing"

	"flowgate/flow"
	"flowgate/flow/agent/modeltest"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/state"
)

func TestAQuestionGetsACopyOfTheWritersConversationWhichTheRevisionNeverSees(t *testing.T) {
	for _, kind := range []string{"claude", "codex"} {
		t.Run(kind, func(t *testing.T) {
			const path = "specs/typo/tasks.md"
			p, model := withProgram(t, kind, func(prompt string) []modeltest.Step {
				switch {
				case strings.Contains(prompt, "## The question"):
					return []modeltest.Step{modeltest.Write(path, "scribble\n"), modeltest.Say("answer-words")}
				case strings.Contains(prompt, "Say more."):
					return []modeltest.Step{modeltest.Say("COMMENT 1: kept - It says enough.")}
				}
				return []modeltest.Step{modeltest.Write(path, flowtest.Task("1.1")), modeltest.Say("writer-words")}
			}, "")
			p.Start(control.Start{Goal: "Fix the typo in mail.txt", Name: "typo", Size: control.Small})
			run := p.Begin(flow.Mode{Linger: true})
			run.Until("a question", asks)
			run.Do(control.Command{Verb: control.Answer, Text: run.State.OpenQuestion().Options[0].Text})
			gate := run.Gate(state.PhaseTasks)
			lastRequest := func() string { return model.Requests()[len(model.Requests())-1] }
			lastCall := func() *state.Call { return run.State.Calls[len(run.State.Calls)-1] }

			run.Do(control.Command{Verb: control.Ask, Text: "question-words"})
			run.Until("the answer", func(s *state.State) bool { return s.Inquiries[0].Reply != nil })

			flowtest.Equal(t, "the answer", run.State.Inquiries[0].Reply.Text, "answer-words")
			flowtest.Mentions(t, lastRequest(), "writer-words", "question-words")
			if call := lastCall(); !call.Resumed || call.Usage.Input != 2000 || len(gate.Revisions) != 1 || strings.Contains(p.Read(path), "scribble") {
				t.Errorf("the question's call is %+v, and the plan %q", call, p.Read(path))
			}

			asked := lastCall()
			run.Do(control.Command{Verb: control.Revise, Text: "Say more."})
			run.Until("the revision", func(s *state.State) bool { return lastCall() != asked && !s.Busy })
			revision := run.State.Call(asked.ID + 1)
			for _, request := range model.Requests() {
				if strings.Contains(request, "Say more.") && strings.Contains(request, "question-words") {
					t.Error("the question became part of the writer's conversation")
				}
			}
			flowtest.Equal(t, "the revision resumed", revision.Resumed, true)
		})
	}
}

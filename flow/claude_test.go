package flow_test

import (
	"strings"
	"testing"

	"flowgate/flow"
	"flowgate/flow/agent"
	"flowgate/flow/agent/modeltest"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/state"
)

// typoModel plays every role for one typo. Its first builder swaps the typo for
// another, and says that it is done.
func typoModel(prompt string) []modeltest.Step {
	writes := func(file, text string) []modeltest.Step {
		return []modeltest.Step{modeltest.Write("specs/typo/"+file, text), modeltest.Say("Written.")}
	}
	builds := func(word string) []modeltest.Step {
		return []modeltest.Step{modeltest.Run("echo " + word + " >greeting.txt"), modeltest.Say("Corrected.\n\nTASK_COMPLETE")}
	}
	switch is := func(role string) bool { return strings.Contains(prompt, "You are "+role) }; {
	case is("an explorer"):
		return writes(".research-codebase.md", "## Executive Summary\n\ngreeting.txt says helo.\n")
	case is("a researcher"):
		return writes(".research-practice.md", "## External Research\n\nThe word is hello.\n")
	case is("the product manager"):
		return writes("requirements.md", "# Requirements\n\n### US-1: Greet\n\n- AC-1.1: it says hello\n- FR-1: it is spelt rightly\n")
	case is("the architect"):
		return writes("design.md", "# Design\n\n## Greeting\n\nOne word of greeting.txt, for FR-1.\n")
	case is("the planner"):
		return writes("tasks.md", "## Phase 1: Spell\n\n"+flowtest.Task("1.1", "Spell hello",
			"Files: greeting.txt", "Verify: `grep -x hello greeting.txt`", "Commit: `fix: spell hello`", "Requirements: FR-1, AC-1.1"))
	case is("the builder of task `1.1`"):
		return builds("hullo")
	case is("the builder of task `1.1.1`"):
		return builds("hello")
	case is("the reviewer"):
		return []modeltest.Step{modeltest.Say("1.1/B1: PASS - read it\nAC-1.1: PASS - greeting.txt:1\n\nREVIEW_PASS")}
	}
	return []modeltest.Step{modeltest.Say("Nothing to add.")}
}

func TestClaudeCodeTakesAGoalToCommitsAndItsFalseDoneIsFixed(t *testing.T) {
	model := modeltest.Serve(t, typoModel)
	claude, err := agent.New(agent.Options{Kind: "claude", Env: model.Env(t, "claude")})
	if err != nil {
		t.Fatal(err)
	}
	p := flowtest.New(t, "", "greeting.txt", "helo\n")
	p.Flow.Agent = claude
	p.Start(control.Start{Goal: "Fix the typo in the greeting", Name: "typo", Size: control.Full})

	run := p.Begin(flow.Mode{Linger: true})
	for run.Until("a question", asks); !run.State.Interview.Over; {
		run.Do(control.Command{Verb: control.Answer, Text: run.State.OpenQuestion().Options[0].Text})
		run.Until("the next question", func(s *state.State) bool { return asks(s) || s.Interview.Over })
	}
	for _, document := range run.State.Documents {
		run.Until("the gate of "+document.Path, func(s *state.State) bool { return s.OpenGate() == document || document.Failure != "" })
		if document.Phase == state.PhaseDesign {
			run.Do(control.Command{Verb: control.Comment, Text: "Say more."})
			run.Do(control.Command{Verb: control.Revise})
			run.Until("the revised design", func(s *state.State) bool { return s.OpenGate() == document && len(document.OpenComments()) == 0 })
			if call := run.State.Call(run.State.LastCall("architect", "", "design.md")); !call.Resumed {
				t.Errorf("the revision started a new conversation: %+v", call)
			}
		}
		run.Do(control.Command{Verb: control.Approve})
	}
	s := run.End()

	wantOutcome(t, s, state.Complete)
	if card := s.Card("1.1"); len(card.Fixes) != 1 || card.Fixes[0].Failure.Cause != state.CauseRed {
		t.Errorf("the check did not catch the false done: %+v", card.Attempts)
	}
	if got := p.Git("log", "--format=%s", "--", "greeting.txt"); got != "fix: spell hello\nStart" || p.Read("greeting.txt") != "hello\n" {
		t.Errorf("greeting.txt is %q, after the commits %q", p.Read("greeting.txt"), got)
	}
	if research := p.Git("show", "HEAD:specs/typo/research.md"); !strings.Contains(research, "says helo") || !strings.Contains(research, "is hello") {
		t.Errorf("a part of the research is missing:\n%s", research)
	}
	for _, call := range s.Calls {
		if call.Agent != "Claude Code" || call.Outcome != state.CallOutcome(agent.Done) {
			t.Errorf("the %s was %s, and ended as %s: %s", call.Role, call.Agent, call.Outcome, call.Detail)
		}
	}
}

func asks(s *state.State) bool { return s.OpenQuestion() != nil }

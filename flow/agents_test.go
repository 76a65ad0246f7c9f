package flow_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"flowgate/flow"
	"flowgate/flow/agent"
	"flowgate/flow/agent/modeltest"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/spec/plan"
	"flowgate/state"
	"flowgate/state/config"
)

// withProgram returns a project with a plan, whose roles are all played by a real program.
func withProgram(t *testing.T, kind string, script modeltest.Script, plan string, files ...string) (*flowtest.Project, *modeltest.Server) {
	t.Helper()
	// All of /tmp is open to a builder. With HOME there, two of Claude Code's sandboxes would also race to make the same mount points in it.
	t.Setenv("GOTMPDIR", "/var/tmp")
	model := modeltest.Serve(t, script)
	program, err := agent.New(agent.Options{Kind: kind, Env: model.Env(t, kind)})
	if err != nil {
		t.Fatal(err)
	}
	p := flowtest.New(t, "", append(files, "PLAN.md", plan)...)
	p.Flow.Agent = program
	return p, model
}

// taskFile finds, in a builder's prompt, the file that its task is to write.
var taskFile = regexp.MustCompile(`Files\W+(1\.\d\.txt)`)

func atTasksGate(s *state.State) bool { return s.OpenGate() != nil }

func TestACallThatFailsBeforeTheModelAnswersStopsTheRunAndUsesNoAttempt(t *testing.T) {
	for _, kind := range []string{"claude", "codex"} {
		t.Run(kind, func(t *testing.T) {
			p, _ := withProgram(t, kind, func(string) []modeltest.Step {
				return []modeltest.Step{modeltest.Fail(400, "Something that nobody has seen before.")}
			}, flowtest.Task("1.1"))
			p.Adopt("PLAN.md")
			run := p.Begin(flow.Mode{Yes: true})
			run.Until("the run stops", func(s *state.State) bool { return s.Pause != nil })
			s := run.State
			if card := s.Card("1.1"); len(s.Calls) != 1 || s.Spent.Calls != 0 || card.Retries+card.FixesUsed != 0 || !strings.Contains(s.Pause.Message, "nobody has seen") {
				t.Errorf("after %d calls, the pause is %+v and the card %+v", len(s.Calls), s.Pause, card)
			}
		})
	}
}

func TestABudgetInDollarsHoldsForAnAgentThatReportsOnlyTokens(t *testing.T) {
	p, _ := withProgram(t, "codex", func(string) []modeltest.Step {
		return []modeltest.Step{modeltest.Write("1.1.txt", "x\n"), modeltest.Say("TASK_COMPLETE")}
	}, flowtest.Task("1.1")+flowtest.Task("1.2", "Depends: 1.1"))
	p.Options.Flags.Budget = config.Budget{USD: 0.005}
	p.Adopt("PLAN.md")
	s := p.Begin(flow.Mode{Yes: true}).End()
	if s.Pause == nil || s.Pause.Reason != state.PausedBudget || len(s.Card("1.2").Calls) > 0 {
		t.Errorf("the pause is %+v, after %+v", s.Pause, s.Spent)
	}
	if b := s.Document(state.PhaseTasks).Briefing; b.Limits().USD != 0.005 || !strings.Contains(b.CostNote, "only tokens") {
		t.Errorf("the gate said %+v", b)
	}
}

func TestTheGateNamesNoDollarsForAnAgentThatReportsNoUsage(t *testing.T) {
	p := flowtest.New(t, "", "PLAN.md", flowtest.Task("1.1"))
	p.Adopt("PLAN.md")
	s := p.Begin(flow.Mode{}).End()
	if limits := s.Document(state.PhaseTasks).Briefing.Limits(); limits.USD != 0 || limits.Calls == 0 {
		t.Errorf("the gate names %+v", limits)
	}
}

func TestATaskOnAFileThatClaudeCodeRefusesIsAPersonsUnlessTheyUndoThat(t *testing.T) {
	p := withClaudeLike(t, "", flowtest.Task("1.1", "Files: web/.npmrc")+flowtest.Task("1.2", "Depends: none"))
	run := p.Begin(flow.Mode{Linger: true})
	run.Until("the gate", atTasksGate)
	b := run.State.OpenGate().Briefing
	if strings.Join(b.Human, " ") != "1.1" || len(b.Protected) != 1 || !strings.Contains(b.Protected[0].Text, "web/.npmrc") {
		t.Fatalf("the gate says %+v", b)
	}
	run.Do(control.Command{Verb: control.Amend, Card: "1.1", Field: plan.AddedKind, By: "Sam"})
	run.Until("the task is an agent's", func(s *state.State) bool { return len(s.OpenGate().Briefing.Human) == 0 })
	if b := run.State.OpenGate().Briefing; len(b.Protected) != 1 {
		t.Errorf("the warning has gone: %+v", b)
	}
}

// The first builder renames a file and uses the stash. It and the first fix leave a
// wrong word, and the second fix corrects it.
func TestARealAgentUsesGitInItsSandboxAndItsFixesResumeAndThenEscalate(t *testing.T) {
	for _, kind := range []string{"claude", "codex"} {
		t.Run(kind, func(t *testing.T) {
			lines := []string{
				"git mv old.txt new.txt && echo stashed > proof.txt && git stash -u && test -f old.txt && git stash pop && git add -A && git commit -m mine",
				"echo hullo > new.txt",
				"echo hello > new.txt",
			}
			var builders atomic.Int32
			p, model := withProgram(t, kind, func(prompt string) []modeltest.Step {
				if strings.Contains(prompt, "You are the builder") {
					return []modeltest.Step{modeltest.Run(lines[min(int(builders.Add(1)), len(lines))-1]), modeltest.Say("TASK_COMPLETE")}
				}
				return []modeltest.Step{modeltest.Say("1.1/B1: PASS - read it\n\nREVIEW_PASS")}
			}, flowtest.Task("1.1", "Files: old.txt, new.txt, proof.txt", "Verify: `grep -x hello new.txt`"),
				"old.txt", "helo\n", "AGENTS.md", "Indent with three spaces.\n")
			if described := p.Flow.Agent.Describe(); !described.Sandboxed {
				t.Skip(described.Sandbox)
			}
			p.Configure(`escalate_model = "claude-opus-4-5"`)
			p.Write("AGENTS.md", "Indent with three spaces, please.\n")
			p.Git("stash")
			stash := p.Git("stash", "list")

			s := p.Run("PLAN.md")

			wantOutcome(t, s, state.Complete)
			flowtest.Equal(t, "the files", p.Git("ls-files", "*.txt"), "new.txt\nproof.txt")
			flowtest.Equal(t, "the commits", p.Git("log", "--format=%s", "--", "new.txt"), "feat: task 1.1")
			flowtest.Equal(t, "the user's stash", p.Git("stash", "list"), stash)
			var got []string
			for _, id := range s.Card("1.1").Calls {
				got = append(got, fmt.Sprint(s.Call(id).Role, " ", s.Call(id).Resumed, " ", s.Call(id).Model))
			}
			flowtest.Equal(t, "the calls", strings.Join(got, ","), "builder false ,builder true ,builder false claude-opus-4-5")
			for _, request := range model.Requests() {
				if !strings.Contains(request, "Indent with three spaces.") {
					t.Errorf("a request lacks the project's instructions: %.300s", request)
				}
				if strings.Contains(request, `"model":"claude-opus-4-5"`) && strings.Contains(request, "git stash pop") {
					t.Error("the second fix did not start a new conversation")
				}
			}
			if _, err := os.Stat(filepath.Join(string(p.Flow.Journal(p.Name)), "conversations")); err == nil {
				t.Error("the conversations outlived the spec")
			}
		})
	}
}

func TestParallelBuildersFailNoneOfEachOthersCommands(t *testing.T) {
	const commands = 8
	for _, kind := range []string{"claude", "codex", "gemini", "opencode"} {
		t.Run(kind, func(t *testing.T) {
			p, _ := withProgram(t, kind, func(prompt string) []modeltest.Step {
				if !strings.Contains(prompt, "You are the builder") {
					return []modeltest.Step{modeltest.Say("REVIEW_PASS")}
				}
				file := taskFile.FindStringSubmatch(prompt)[1]
				var steps []modeltest.Step
				for i := range commands { // they differ, or Gemini CLI would take them for a loop
					steps = append(steps, modeltest.Run(fmt.Sprintf("echo line %d >> %s", i, file)))
				}
				return append(steps, modeltest.Say("TASK_COMPLETE"))
			}, flowtest.Task("1.1", "Depends: none")+flowtest.Task("1.2", "Depends: none")+flowtest.Task("1.3", "Depends: none"))

			s := flowtest.EndsAs(t, state.Complete, p.Run("PLAN.md"))

			flowtest.Equal(t, "commands that worked", strings.Count(p.Sh("cat 1.?.txt"), "line"), 3*commands)
			flowtest.Equal(t, "calls", len(s.Calls), 4)
		})
	}
}

package change_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flowgate/flow"
	"flowgate/flow/change"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/flow/ledger"
	"flowgate/flow/proc"
	"flowgate/flow/report"
	"flowgate/spec/doc"
	"flowgate/spec/plan"
	"flowgate/state"
)

// planner answers change requests with $SCRATCH/blocks.md and $SCRATCH/said.md, and is silent on any other call.
const planner = `
planner() {
	grep -q '^## The requests' "$PROMPT" || return 0
	[ ! -f "$SCRATCH/blocks.md" ] || cp "$SCRATCH/blocks.md" "$FLOWGATE_OUTPUT"
	[ ! -f "$SCRATCH/said.md" ] || cat "$SCRATCH/said.md"
}
builder() {
	case $FLOWGATE_TASK in 1.1) build ;; *) echo "$FLOWGATE_TASK" >>footer.txt; echo TASK_COMPLETE ;; esac
}
`

var footer = flowtest.Task("99.1", "Add a footer", "Files: footer.txt", "Depends: none", "Verify: `test -f footer.txt`", "Commit: `feat: add a footer`")

// finished runs a plan of one task to its end.
func finished(t *testing.T) *flowtest.Project {
	t.Helper()
	p := flowtest.New(t, planner, "PLAN.md", "# Plan\n\nThe page has no footer.\n\n"+flowtest.Task("1.1", "Depends: none"))
	flowtest.EndsAs(t, state.Complete, p.Run("PLAN.md"))
	p.Share("blocks.md", footer)
	return p
}

func send(t *testing.T, p *flowtest.Project, c control.Command) {
	t.Helper()
	c.By = "ada"
	if err := p.Flow.Send(t.Context(), p.Name, c); err != nil {
		t.Fatal(err)
	}
}

// record writes to the journal as another part of the coordinator would.
func record(t *testing.T, p *flowtest.Project, write func(*ledger.Tx) error) {
	t.Helper()
	lock, err := p.Flow.Journal(p.Name).Lock()
	if err != nil {
		t.Fatal(err)
	}
	l, err := ledger.Open(lock)
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	if err := l.Update(write); err != nil {
		t.Fatal(err)
	}
}

func fromCI(t *testing.T, p *flowtest.Project) {
	t.Helper()
	record(t, p, func(tx *ledger.Tx) error {
		_, err := change.Add(tx, state.ChangeRequest{Source: state.FromCI, Text: "lint: no footer", External: "job/7", Untrusted: true, Unattended: true})
		return err
	})
}

func fate(s *state.State, i int) state.ChangeFate { return s.ChangeFate(s.Changes.Requests[i]) }

func goOn(p *flowtest.Project) *state.State { return p.Begin(flow.Mode{Resume: true}).End() }

func TestOneMoreChangeTakesThreeCallsOneGateAndOneCommit(t *testing.T) {
	p := finished(t)
	before := p.State()
	send(t, p, control.Command{Verb: control.RequestChange, Text: "Add a footer"})
	send(t, p, control.Command{Verb: control.RequestChange, Text: "Add a footer"})
	waiting := flowtest.EndsAs(t, state.Waiting, goOn(p))
	flowtest.Equal(t, "requests", len(waiting.Changes.Requests), 1)
	flowtest.Equal(t, "cards before the approval", len(waiting.Cards), 1)

	if err := p.Flow.Send(t.Context(), p.Name, control.Command{Verb: control.ApproveChanges, Hash: "0000000"}); err == nil {
		t.Fatal("another proposal's hash was accepted")
	}
	send(t, p, control.Command{Verb: control.ApproveChanges, Hash: waiting.OpenProposal().Hash})
	s := flowtest.EndsAs(t, state.Complete, goOn(p))
	flowtest.Equal(t, "calls", s.Spent.Calls-before.Spent.Calls, 3)
	flowtest.Equal(t, "budget", s.Budget.Calls, before.Budget.Calls+6)
	flowtest.Equal(t, "commits", p.Git("log", "--format=%s", before.Tip()+"..HEAD"), "feat: add a footer")
	flowtest.Equal(t, "fate", fate(s, 0).Status, state.ChangeLanded)
	flowtest.Equal(t, "commit", strings.Join(fate(s, 0).Commits, ""), p.Git("rev-parse", "HEAD"))
	flowtest.Equal(t, "proof", s.Card("1.2").Proof, state.ProofChecked)
	flowtest.Mentions(t, p.Git("show", "HEAD:PLAN.md"), "- [x] 1.2 Add a footer")
	flowtest.Mentions(t, p.Prompts("builder", "1.2")[0], "for a requested change: Add a footer")

	send(t, p, control.Command{Verb: control.Undo, Card: "1.2"})
	flowtest.Equal(t, "fate after an undo", fate(p.State(), 0).Status, state.ChangeBlocked)
}

func TestCommentsShareOneCallAndEachGetsItsOwnFate(t *testing.T) {
	p := finished(t)
	p.Share("said.md", "REQUEST 1: tasks 99.1\nREQUEST 2: declined - It is spelt\nthat way on purpose.\n")
	for _, text := range []string{"needs a footer", "is this a typo?", "never mind"} {
		send(t, p, control.Command{Verb: control.CommentOnCode, Place: state.CodeLine{File: "1.1.txt", Line: 1}, Quote: "1.1", Text: text})
	}
	drafts := flowtest.EndsAs(t, state.Complete, goOn(p))
	send(t, p, control.Command{Verb: control.WithdrawChanges, ID: drafts.Changes.Requests[2].ID})
	send(t, p, control.Command{Verb: control.SubmitChanges})
	s := flowtest.EndsAs(t, state.Complete, p.Run(p.Name))
	flowtest.Equal(t, "calls", s.Spent.Calls-drafts.Spent.Calls, 3)
	flowtest.Equal(t, "first", fate(s, 0).Status, state.ChangeLanded)
	flowtest.Equal(t, "second", fate(s, 1).Status, state.ChangeDeclined)
	flowtest.Mentions(t, fate(s, 1).Reply, "It is spelt", "on purpose.")
	flowtest.Equal(t, "third", fate(s, 2).Status, state.ChangeWithdrawn)
	flowtest.Mentions(t, asked(p), "`1.1.txt:1`", "needs a footer", "is this a typo?")
	flowtest.Equal(t, "the withdrawn comment is in the prompt", strings.Contains(asked(p), "never mind"), false)
}

func asked(p *flowtest.Project) string {
	prompts := p.Prompts("planner", "")
	return prompts[len(prompts)-1]
}

func TestAnUnusableAnswerIsAskedForAgainAndThenWaitsForAPerson(t *testing.T) {
	p := finished(t)
	p.Share("blocks.md", flowtest.Task("99.1", "Depends: 7.7"))
	send(t, p, control.Command{Verb: control.RequestChange, Text: "Add a footer"})
	s := flowtest.EndsAs(t, state.Waiting, p.Run(p.Name))
	flowtest.Mentions(t, asked(p), "could not be used", "depends on 7.7")
	flowtest.Equal(t, "fate", fate(s, 0).Status, state.ChangeBlocked)

	p.Share("blocks.md", footer)
	send(t, p, control.Command{Verb: control.Retry})
	flowtest.Equal(t, "fate", fate(flowtest.EndsAs(t, state.Complete, p.Run(p.Name)), 0).Status, state.ChangeLanded)
}

func TestAProposalCanBeSentBackOrDiscarded(t *testing.T) {
	p := finished(t)
	send(t, p, control.Command{Verb: control.RequestChange, Text: "Add a footer"})
	goOn(p)
	send(t, p, control.Command{Verb: control.ReviseChanges, Text: "Check its words too"})
	flowtest.EndsAs(t, state.Waiting, goOn(p))
	flowtest.Mentions(t, asked(p), "Check its words too", "1.2 Add a footer")
	send(t, p, control.Command{Verb: control.WithdrawChanges})
	flowtest.Equal(t, "cards", len(flowtest.EndsAs(t, state.Complete, goOn(p)).Cards), 1)
}

func TestAChangeDoesNotStopTheRunningPlan(t *testing.T) {
	const waits = `builder() { [ $FLOWGATE_TASK != 1.1 ] || until [ -f "$SCRATCH/go" ]; do sleep 0.02; done; build; }`
	p := flowtest.New(t, planner+waits, "PLAN.md", flowtest.Task("1.1", "Depends: none")+flowtest.Task("1.2", "Depends: 1.1"))
	p.Share("blocks.md", flowtest.Task("99.1", "Files: 1.3.txt", "Depends: 1.2", "Verify: `test -f 1.3.txt`"))
	var err error
	if p.Name, err = p.Flow.Resume(t.Context(), "PLAN.md", p.Options); err != nil {
		t.Fatal(err)
	}
	run := p.Begin(flow.Mode{Yes: true, Linger: true})
	run.Until("1.1 is dispatched", func(s *state.State) bool { return s.Card("1.1") != nil && s.Card("1.1").Status == state.Dispatched })
	run.Do(control.Command{Verb: control.RequestChange, Text: "One more file"})
	run.Until("the gate opens", func(s *state.State) bool { return s.OpenProposal() != nil })
	p.Share("go", "")
	run.Until("the plan goes on beside the gate", func(s *state.State) bool { return s.Card("1.2").Status == state.Done })
	run.Do(control.Command{Verb: control.ApproveChanges})
	run.Until("the run ends", (*state.State).Finished)
	flowtest.Equal(t, "fate", fate(flowtest.EndsAs(t, state.Complete, run.End()), 0).Status, state.ChangeLanded)
}

func TestUnattendedTasksRunANewCommandWhereChecksAreConfined(t *testing.T) {
	if !proc.CanConfine() {
		t.Skip("this system cannot confine checks")
	}
	p := finished(t)
	fromCI(t, p)
	s := flowtest.EndsAs(t, state.Complete, goOn(p))
	flowtest.Equal(t, "proof", s.Card("1.2").Proof, state.ProofChecked)
	flowtest.Equal(t, "it counts as approved", s.CommandApproved("test -f footer.txt"), false)
}

func TestATaskOfAChangeCanBeSplit(t *testing.T) {
	p := finished(t)
	p.Share("parts.md", flowtest.Task("1.2.1", "Files: footer.txt", "Verify: `test -f footer.txt`"))
	p.Script(`
planner() { if [ -n "$FLOWGATE_TASK" ]; then cp "$SCRATCH/parts.md" "$FLOWGATE_OUTPUT"; else cp "$SCRATCH/blocks.md" "$FLOWGATE_OUTPUT"; fi; }
builder() { if [ $FLOWGATE_TASK = 1.2 ]; then echo 'SPLIT: too much'; else echo x >footer.txt; echo TASK_COMPLETE; fi; }`)
	send(t, p, control.Command{Verb: control.RequestChange, Text: "Add a footer"})
	s := flowtest.EndsAs(t, state.Complete, p.Run(p.Name))
	flowtest.Equal(t, "fate", fate(s, 0).Status, state.ChangeLanded)
	flowtest.Equal(t, "the part's check", s.Card("1.2.1").Check.Command, "test -f footer.txt")
	flowtest.Equal(t, "commits", len(fate(s, 0).Commits) > 0, true)
}

func TestUnattendedTasksPassNoGateAndRunNoNewCommandUnconfined(t *testing.T) {
	p := finished(t)
	settings := t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", settings)
	if err := doc.Write(filepath.Join(settings, "flowgate", "config.toml"), []byte("sandbox = \"off\"\n")); err != nil {
		t.Fatal(err)
	}
	before := p.State()
	p.Share("blocks.md", flowtest.Task("99.1", "Files: footer.txt", "Depends: none", "Verify: `touch "+p.Scratch+"/ran && test -f footer.txt`")+
		flowtest.Task("99.2", "Files: footer.txt", "Depends: 99.1", "Verify: `test -f 1.1.txt`"))
	fromCI(t, p)
	fromCI(t, p)
	s := flowtest.EndsAs(t, state.Complete, p.Run(p.Name)) // not even --yes approves them unread
	flowtest.Equal(t, "requests", len(s.Changes.Requests), 1)
	flowtest.Equal(t, "the new command", s.Card("1.2").Check.Command, "")
	_, err := os.Stat(p.Scratch + "/ran")
	flowtest.Equal(t, "it never ran", errors.Is(err, fs.ErrNotExist), true)
	flowtest.Equal(t, "its proof", s.Card("1.2").Proof, state.ProofEvaluated)
	flowtest.Equal(t, "the approved command", s.Card("1.3").Check.Command, "test -f 1.1.txt")
	flowtest.Equal(t, "budget", s.Budget, before.Budget)
	flowtest.Mentions(t, asked(p), "comes from outside", "test -f 1.1.txt")
	flowtest.Equal(t, "the builder got the outside text", strings.Contains(p.Prompts("builder", "1.2")[0], "lint: no footer"), false)
}

func TestASuggestionIsAcceptedOnce(t *testing.T) {
	p := finished(t)
	record(t, p, func(tx *ledger.Tx) error {
		tx.Record(&state.RoundStarted{Review: 1, To: tx.Tip()}, &state.RoundEnded{
			Review: 1, Verdict: state.Pass, Status: state.ReviewPassed, Findings: []state.Finding{{Title: "A footer would help", Spec: true}},
		})
		return nil
	})
	open := change.Suggestions(p.State())
	flowtest.Equal(t, "suggestions", len(open), 1)
	send(t, p, control.Command{Verb: control.AcceptSuggestion, Text: open[0].Name})
	s := flowtest.EndsAs(t, state.Complete, p.Run(p.Name))
	flowtest.Equal(t, "fate", fate(s, 0).Status, state.ChangeLanded)
	flowtest.Equal(t, "suggestions", len(change.Suggestions(s)), 0)
	flowtest.Equal(t, "caveats", len(report.Caveats(s)), 0)
}

func TestNewTasksFollowThePlansOwnDialect(t *testing.T) {
	for name, c := range map[string]struct{ file, text, key string }{
		"spec-kit":  {"tasks.md", "# Tasks\n\n## Phase 1: Setup\n\n- [x] T001 Create a.txt\n- [x] T009 [P] Create b.txt\n", "T010"},
		"kiro":      {"tasks.md", "# Implementation Plan\n\n- [x] 1. Set up\n  - [x] 1.1 Make a.txt\n    - _Requirements: 1.1_\n", "1.2"},
		"ralphex":   {"plan.md", "# Plan\n\n### Task 1: Start\n\n- [x] make a.txt\n", "2"},
		"checklist": {"todo.md", "# To do\r\n\r\n- [x] Make a.txt\r\n", "0.0.1"},
		"ralph":     {"prd.json", `{"project":"p","userStories":[{"id":"US-001","title":"Start","acceptanceCriteria":["a"],"priority":1,"passes":true}]}`, "US-002"},
	} {
		t.Run(name, func(t *testing.T) {
			p := flowtest.New(t, planner, c.file, c.text)
			p.Run(c.file)
			p.Share("blocks.md", footer)
			send(t, p, control.Command{Verb: control.RequestChange, Text: "Add a footer"})
			flowtest.EndsAs(t, state.Complete, p.Run(p.Name))
			parsed, err := plan.Parse([]byte(p.Git("show", "HEAD:"+c.file)))
			if err != nil {
				t.Fatal(err)
			}
			last := parsed.Tasks[len(parsed.Tasks)-1]
			if last.Key != c.key || last.Title != "Add a footer" || !last.Ticked {
				t.Errorf("the plan ends with %+v:\n%s", last, p.Git("show", "HEAD:"+c.file))
			}
			flowtest.EndsAs(t, state.Complete, goOn(p))
		})
	}
}

func TestThePlannerIsShownEachTasksFilesAndTheLogsStyle(t *testing.T) {
	p := finished(t)
	send(t, p, control.Command{Verb: control.RequestChange, Text: "Add a footer"})
	p.Run(p.Name)
	prompts := p.Prompts("planner", "")
	flowtest.Mentions(t, prompts[len(prompts)-1], "1.1 Write 1.1 (landed; 1.1.txt)", "latest subjects are `Start`.")
}

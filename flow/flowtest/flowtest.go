// Package flowtest runs the real coordinator on a scratch repository, with a
// shell script as its agent.
package flowtest

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/git/gittest"
	"flowgate/flow/ledger"
	"flowgate/state"
)

// waitLimit only bounds a test that has gone wrong.
const waitLimit = time.Minute

// roles are the agent's defaults: it writes small documents, does each task by
// writing <id>.txt, and passes everything. A test's script redefines some. $N
// counts the calls for this role and task, from 1, and $PROMPT is the prompt's file.
const roles = `
interviewer() { :; }
explorer() { printf '## Executive Summary\n\nA small project.\n' >"$FLOWGATE_OUTPUT"; }
researcher() { printf '## External Research\n\nNothing new.\n' >"$FLOWGATE_OUTPUT"; }
product_manager() { printf '# Requirements\n\n- FR-1: it greets\n- AC-1.1: the greeting is there\n' >"$FLOWGATE_OUTPUT"; }
architect() { printf '# Design\n\n## Greeting\n\nOne file, for FR-1.\n' >"$FLOWGATE_OUTPUT"; }
planner() { [ -n "$FLOWGATE_TASK" ] || [ ! -f "$SCRATCH/tasks.md" ] || cp "$SCRATCH/tasks.md" "$FLOWGATE_OUTPUT"; }
triager() { :; }
build() { echo "$FLOWGATE_TASK" >"$FLOWGATE_TASK.txt"; echo TASK_COMPLETE; }
builder() { build; }
evaluator() { echo VERIFICATION_PASS; }
reviewer() { echo REVIEW_PASS; }
curator() { :; }
`

const dispatch = `
N=1
until (set -C; : >"$SCRATCH/calls/$FLOWGATE_ROLE,$FLOWGATE_TASK,$N") 2>/dev/null; do N=$((N + 1)); done
PROMPT="$SCRATCH/calls/$FLOWGATE_ROLE,$FLOWGATE_TASK,$N"
cat >"$PROMPT"
case $FLOWGATE_ROLE in product-manager) product_manager ;; *) "$FLOWGATE_ROLE" ;; esac
`

// Project is a scratch repository, and an agent for it.
type Project struct {
	*gittest.Repo
	Flow    *flow.Project
	Options control.Options
	Scratch string // $SCRATCH: outside the repository, for the agent and the test to share
	Name    string // of the spec, once it is started

	t testing.TB
}

// New makes a repository whose first commit has the files, as pairs of path and
// content. The agent's script redefines roles as shell functions, and knows the
// checkout as $CHECKOUT.
func New(t testing.TB, script string, files ...string) *Project {
	t.Helper()
	p := &Project{Repo: gittest.New(t, files...), Scratch: t.TempDir(), t: t}
	p.must(os.Mkdir(filepath.Join(p.Scratch, "calls"), 0o755))
	p.Script(script)
	p.Options.Flags.Agent, p.Options.Flags.AgentCommand = "command", fmt.Sprintf("sh '%s/agent.sh'", p.Scratch)
	var err error
	p.Flow, err = flow.Open(t.Context(), p.Dir)
	p.must(err)
	return p
}

// Script replaces the agent's script.
func (p *Project) Script(script string) {
	p.Share("agent.sh", fmt.Sprintf("SCRATCH='%s' CHECKOUT='%s'\n%s%s\n%s", p.Scratch, p.Dir, roles, script, dispatch))
}

// Share writes a file in $SCRATCH. The default planner answers with tasks.md.
func (p *Project) Share(name, text string) {
	p.t.Helper()
	p.must(os.WriteFile(filepath.Join(p.Scratch, name), []byte(text), 0o644))
}

// Task is a block that the default builder satisfies. Fields, such as
// "Depends: none", are added, or replace those of the same name.
func Task(id string, fields ...string) string {
	all := []string{"Files: " + id + ".txt", "Done when: the file is there", "Verify: `test -f " + id + ".txt`", "Commit: `feat: task " + id + "`"}
	title := "Write " + id
	for _, field := range fields {
		name, _, isField := strings.Cut(field, ": ")
		if !isField {
			title = field
			continue
		}
		all = append(slices.DeleteFunc(all, func(old string) bool { return strings.HasPrefix(old, name+": ") }), field)
	}
	lines := []string{"- [ ] " + id + " " + title}
	for _, field := range all {
		lines = append(lines, "  - **"+strings.Replace(field, ": ", "**: ", 1))
	}
	return strings.Join(lines, "\n") + "\n\n"
}

// Prompts returns what a role was asked for a task, or with "", for no task, in order.
func (p *Project) Prompts(role, task string) []string {
	var prompts []string
	for n := 1; ; n++ {
		text, err := os.ReadFile(filepath.Join(p.Scratch, "calls", fmt.Sprintf("%s,%s,%d", role, task, n)))
		if err != nil {
			return prompts
		}
		prompts = append(prompts, string(text))
	}
}

// Run runs a plan or a spec as `flowgate run --yes` does, and returns the state that it ends in.
func (p *Project) Run(target string) *state.State {
	p.t.Helper()
	var err error
	p.Name, err = p.Flow.Resume(p.t.Context(), target, p.Options)
	p.must(err)
	return p.Begin(flow.Mode{Yes: true, Resume: true}).End()
}

// Start starts a spec, and no coordinator.
func (p *Project) Start(start control.Start) {
	p.t.Helper()
	start.Options = p.Options
	var err error
	p.Name, err = p.Flow.Start(p.t.Context(), start)
	p.must(err)
}

// State folds the journal.
func (p *Project) State() *state.State {
	p.t.Helper()
	s, err := p.Flow.Load(p.t.Context(), p.Name)
	p.must(err)
	return s
}

func (p *Project) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// Session is a running coordinator, and what a viewer has seen of it.
type Session struct {
	*flow.Coordinator
	State *state.State
	Stop  context.CancelFunc // interrupts it

	project *Project
	feed    *ledger.Feed
	leave   func()
	ended   chan struct{}
	err     error
}

// Begin starts a coordinator. One that lingers is watched until End.
func (p *Project) Begin(mode flow.Mode) *Session {
	p.t.Helper()
	ctx, stop := context.WithTimeout(p.t.Context(), waitLimit)
	s := &Session{State: new(state.State), Stop: stop, project: p, leave: func() {}, ended: make(chan struct{})}
	var err error
	s.Coordinator, err = p.Flow.Coordinate(ctx, p.Name, mode)
	p.must(err)
	if mode.Linger {
		s.leave, err = s.Join("ada", false)
		p.must(err)
	}
	go func() {
		defer close(s.ended)
		_, s.err = s.Run(ctx)
	}()
	p.t.Cleanup(func() {
		stop()
		<-s.ended
	})
	s.feed, err = ledger.Follow(p.Flow.Journal(p.Name), s.Await)
	p.must(err)
	p.t.Cleanup(func() { s.feed.Close() })
	s.Until("the coordinator starts", func(seen *state.State) bool { return seen.Seq > s.From() })
	return s
}

// Until folds events until the state is as wanted.
func (s *Session) Until(what string, wanted func(*state.State) bool) {
	t := s.project.t
	t.Helper()
	for !wanted(s.State) {
		events, err := s.feed.Since(t.Context(), s.State.Seq)
		if err != nil {
			t.Fatalf("waiting until %s: %v; phase %s, needs %+v", what, err, s.State.Phase(), s.State.Needs())
		}
		s.project.must(s.State.Apply(events...))
	}
}

// Do sends a command that must be accepted, and catches up with it.
func (s *Session) Do(command control.Command) {
	s.project.t.Helper()
	command.By = cmp.Or(command.By, "ada")
	s.project.must(s.Send(s.project.t.Context(), command))
	now := s.project.State().Seq
	s.Until("the command shows", func(seen *state.State) bool { return seen.Seq >= now })
}

// End stops watching, waits for the coordinator's exit, and returns the last state.
func (s *Session) End() *state.State {
	s.project.t.Helper()
	s.leave()
	<-s.ended
	s.project.must(s.err)
	return s.project.State()
}

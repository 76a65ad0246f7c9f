package attempt_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"flowgate/flow"
	"flowgate/flow/flowtest"
	"flowgate/state"
)

const planFile = "plan.md"

var (
	task     = flowtest.Task
	mentions = flowtest.Mentions
)

// verbs are for the agents' scripts. await and signal meet at a fifo.
const verbs = `
idle() { echo TASK_COMPLETE; }
write() { for id; do echo "$id" >"$id.txt"; done; echo TASK_COMPLETE; }
await() { cat "$SCRATCH/$1.fifo" >/dev/null; }
signal() { : >"$SCRATCH/$1.fifo"; }
`

// scene is a project with a committed plan, whose checks know $SCRATCH too.
type scene struct {
	*flowtest.Project
	t *testing.T
}

func newScene(t *testing.T, script, plan string, files ...string) scene {
	t.Helper()
	p := scene{flowtest.New(t, verbs+script, append(files, planFile, plan)...), t}
	t.Setenv("SCRATCH", p.Scratch)
	return p
}

func settings(text string) []string { return []string{".flowgate.toml", text + "\n"} }

func (p scene) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p scene) begin() *flowtest.Session {
	p.t.Helper()
	var err error
	p.Name, err = p.Flow.Resume(p.t.Context(), p.Path(planFile), p.Options)
	p.must(err)
	return p.Begin(flow.Mode{Yes: true, Resume: true})
}

func (p scene) run(want state.Outcome) *state.State {
	p.t.Helper()
	return p.end(p.begin(), want)
}

func (p scene) end(session *flowtest.Session, want state.Outcome) *state.State {
	p.t.Helper()
	return flowtest.EndsAs(p.t, want, session.End())
}

// fifos makes the places at which agents await a signal.
func (p scene) fifos(names ...string) {
	for _, name := range names {
		p.must(syscall.Mkfifo(filepath.Join(p.Scratch, name+".fifo"), 0o600))
	}
}

// signal lets the agent that awaits a name continue.
func (p scene) signal(name string) { p.Share(name+".fifo", "") }

func (p scene) shared(name string) string {
	text, _ := os.ReadFile(filepath.Join(p.Scratch, name)) // a missing file reads as empty
	return string(text)
}

func (p scene) events() []state.Event {
	p.t.Helper()
	dir := p.Flow.Journal(p.Name)
	info, err := os.Stat(dir.Path())
	p.must(err)
	reader, err := dir.Read()
	p.must(err)
	defer reader.Close()
	var all []state.Event
	for {
		events, err := reader.Next(info.Size())
		if p.must(err); len(events) == 0 {
			return all
		}
		all = append(all, events...)
	}
}

// landings gives the tasks of each commit, oldest first: "1.1 1.2+1.3".
func (p scene) landings() string {
	trailers := p.Git("log", "--reverse", "--format=%(trailers:key=Flowgate-Task,valueonly,separator=+)")
	return strings.Join(strings.Fields(strings.ReplaceAll(trailers, p.Name+"/", "")), " ")
}

// boxes gives the committed plan's checkboxes: "x1.1 _1.2".
func (p scene) boxes() string {
	var boxes []string
	for line := range strings.Lines(p.Git("show", "HEAD:"+planFile)) {
		if rest, ok := strings.CutPrefix(line, "- ["); ok {
			boxes = append(boxes, strings.Replace(rest[:1], " ", "_", 1)+strings.Fields(rest[2:])[0])
		}
	}
	return strings.Join(boxes, " ")
}

// prompt is a role's nth prompt for a task, from 1.
func (p scene) prompt(role, id string, n int) string {
	p.t.Helper()
	prompts := p.Prompts(role, id)
	if len(prompts) < n {
		p.t.Fatalf("the %s of %q was called %d times, not %d", role, id, len(prompts), n)
	}
	return prompts[n-1]
}

// calls lists what some roles were called for, in order: "1.1 1.1.1".
func calls(s *state.State, roles ...string) string {
	var made []string
	for _, call := range s.Calls {
		switch {
		case !slices.Contains(roles, call.Role):
		case call.Role == "builder" && call.Fix != "":
			made = append(made, call.Fix)
		case call.Role == "builder" || len(roles) == 1 && call.Card != "":
			made = append(made, call.Card)
		default:
			made = append(made, call.Role)
		}
	}
	return strings.Join(made, " ")
}

func statuses(s *state.State) string {
	var all []string
	for _, card := range s.Cards {
		all = append(all, card.Key+":"+string(card.Status))
	}
	return strings.Join(all, " ")
}

func omits(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

package demo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"flowgate/assets"
	"flowgate/flow/agent"
	"flowgate/flow/proc"
	"flowgate/state"
)

// stepDelay is how long a watched step takes. The run is some forty-five of them long.
const stepDelay = 850 * time.Millisecond

// Replay is the agent that plays the story. It calls no model, and so reports no usage.
type Replay struct {
	Watched bool // go slowly enough to be followed
}

// Describe says that it is a replay.
func (Replay) Describe() agent.Description {
	return agent.Description{Name: "the demo's replay", Sandbox: "It plays recorded edits in the scratch project, and calls no model."}
}

// Check finds nothing missing.
func (Replay) Check(context.Context) error { return nil }

// Run plays the scene that fits the call.
func (r Replay) Run(ctx context.Context, c agent.Call) agent.Result {
	message, err := r.play(ctx, &playback{call: c}, story().sceneFor(c))
	switch {
	case ctx.Err() != nil:
		return agent.Result{Outcome: agent.Interrupted, Detail: "the replay was interrupted"}
	case err != nil:
		return agent.Result{Outcome: agent.Failed, Detail: "the replay failed: " + err.Error()}
	}
	return agent.Result{Outcome: agent.Done, Message: message}
}

func (r Replay) play(ctx context.Context, t *playback, s scene) (string, error) {
	if t.call.Role == agent.Builder && t.Heard("Notes from the person") && !t.Heard(story().Change.Text) {
		t.show(agent.KindText, "", "Your note reached me. A real agent would follow it; a replay can't.")
	}
	for _, step := range s.Steps {
		if err := t.do(ctx, step); err != nil {
			return "", err
		}
		if r.Watched {
			select {
			case <-time.After(stepDelay):
			case <-ctx.Done():
				return "", ctx.Err()
			}
		}
	}
	message, err := t.reply(s.Reply)
	t.showRows(agent.KindText, message)
	return message, err
}

// playback is one playing of a scene.
type playback struct {
	call agent.Call
	runs []run
}

type run struct {
	command string
	proc.ShellResult
}

func (t *playback) do(ctx context.Context, step string) error {
	switch verb, rest, _ := strings.Cut(step, " "); verb {
	case "say":
		t.show(agent.KindText, "", rest)
	case "read":
		t.show(agent.KindTool, "Read", rest)
	case "edit":
		file, source, _ := strings.Cut(rest, " ")
		return t.copy(filepath.Join(t.call.Dir, file), "edits/"+source)
	case "write":
		return t.copy(t.call.Output, "documents/"+rest)
	case "note":
		return t.noteComments()
	case "run":
		return t.run(ctx, rest)
	default:
		return fmt.Errorf("unknown step %q", step)
	}
	return nil
}

func (t *playback) copy(path, source string) error {
	text, err := assets.Demo.ReadFile("demo/" + source)
	if err != nil {
		return err
	}
	return t.save(path, string(text))
}

func (t *playback) save(path, text string) error {
	before, _ := os.ReadFile(path) // a new file has no text yet
	t.show(agent.KindTool, "Edit", strings.TrimPrefix(path, t.call.Dir+"/")+agent.EditSize(string(before), text))
	return os.WriteFile(path, []byte(text), 0o644)
}

// noteComments is all the revising that a recording can honestly do. The notes
// go under the title, a line each, where they can't be read as tasks or criteria.
func (t *playback) noteComments() error {
	text, err := os.ReadFile(t.call.Output)
	if err != nil || len(t.Comments()) == 0 {
		return err
	}
	title, body, _ := strings.Cut(string(text), "\n")
	for _, c := range t.Comments() {
		title += fmt.Sprintf("\n\n> You said: “%s” A real agent would rework the text; this replay can only note it.", c.text)
	}
	return t.save(t.call.Output, title+"\n"+body)
}

func (t *playback) run(ctx context.Context, command string) error {
	t.show(agent.KindTool, "Run", command)
	c := t.call
	result, err := proc.Shell(ctx, command, proc.Cmd{Dir: c.Dir, Env: proc.Environ(nil, c.Env...), Timeout: c.Timeout, Owner: c.Owner})
	if t.runs = append(t.runs, run{command, result}); result.Exit != 0 {
		t.showRows(agent.KindResult, result.Output)
	}
	return err
}

func (t *playback) show(kind, tool, text string) {
	if t.call.OnLine != nil {
		t.call.OnLine(state.Line{Kind: kind, Tool: tool, Text: text})
	}
}

func (t *playback) showRows(kind, text string) {
	for row := range strings.Lines(text) {
		if row = strings.TrimRight(row, "\n"); row != "" {
			t.show(kind, "", row)
		}
	}
}

package agent_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"flowgate/flow/agent"
	"flowgate/flow/agent/modeltest"
	"flowgate/flow/proc"
	"flowgate/state"
)

// rig is a real agent program, a scripted model and a lane.
type rig struct {
	*testing.T
	agent.Call
	options agent.Options
	model   *modeltest.Server
	prompts chan string
	lines   []state.Line
}

func newRig(t *testing.T, kind string, role agent.Role, steps ...modeltest.Step) *rig {
	return newScriptedRig(t, kind, role, func(string) []modeltest.Step { return steps })
}

func newScriptedRig(t *testing.T, kind string, role agent.Role, script modeltest.Script) *rig {
	r := &rig{T: t, prompts: make(chan string, 100)}
	r.model = modeltest.Serve(t, func(prompt string) []modeltest.Step {
		r.prompts <- prompt
		return script(prompt)
	})
	r.options = agent.Options{Kind: kind, Env: r.model.Env(t, kind)}
	root := t.TempDir()
	r.Call = agent.Call{
		Role: role, Prompt: "Do the task.", Dir: filepath.Join(root, "lanes", "lane 一"),
		Checkout: filepath.Join(root, "repo"), GitDir: filepath.Join(root, "repo", ".git"),
		OnLine: func(l state.Line) { r.lines = append(r.lines, l) },
	}
	r.Timeout = 3 * time.Minute // so that a program that hangs fails its own test only
	r.shell(root, `git config --global user.name T && git config --global user.email t@example.com &&
		git init -q repo && cd repo && echo old > old.txt && git add . && git commit -qm start && git clone -qs . '../lanes/lane 一'`)
	return r
}

// forEachProgram runs a test with each real program, side by side.
func forEachProgram(t *testing.T, test func(t *testing.T, kind string)) {
	for _, kind := range []string{"claude", "codex", "gemini"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			test(t, kind)
		})
	}
}

// commit adds files to the checkout and the lane.
func (r *rig) commit(files map[string]string) {
	for name, text := range files {
		save(r.T, filepath.Join(r.Checkout, name), text)
	}
	r.shell(r.Checkout, "git add . && git commit -qm more")
	r.shell(r.Dir, "git pull -q")
}

func (r *rig) home(path string) string {
	return filepath.Join(proc.Getenv(r.options.Env, "HOME"), path)
}

// needSandboxIfAny skips the test where Claude Code's sandbox cannot run.
func (r *rig) needSandboxIfAny() {
	if described := mustNew(r.T, r.options).Describe(); r.options.Kind == "claude" && !strings.Contains(described.Sandbox, "Claude Code's sandbox") {
		r.Skip("No sandbox of Claude Code's own can run here")
	}
}

// wantSeen checks, for each text, whether it was in a request to the model.
func (r *rig) wantSeen(texts map[string]bool) {
	r.Helper()
	for text, want := range texts {
		if r.modelSaw(text) != want {
			r.Errorf("the model saw %q: %v\nstream: %v", text, !want, r.lines)
		}
	}
}

func (r *rig) shell(dir, line string) string {
	r.Helper()
	res, err := proc.Shell(r.Context(), line, proc.Cmd{Dir: dir, Env: r.options.Env})
	if err != nil || res.Exit != 0 {
		r.Fatalf("%s: %v, %+v", line, err, res)
	}
	return res.Output
}

func (r *rig) run(ctx context.Context, want ...agent.Outcome) agent.Result {
	r.Helper()
	res := mustNew(r.T, r.options).Run(ctx, r.Call)
	if !slices.Contains(want, res.Outcome) {
		r.Fatalf("got %+v, want %v\nstream: %v", res, want, r.lines)
	}
	return res
}

// changed checks what git sees as changed in the lane.
func (r *rig) changed(want ...string) {
	r.Helper()
	got := strings.Fields(r.shell(r.Dir, "git status --porcelain -uall | cut -c4- | sort"))
	if !slices.Equal(got, want) {
		r.Errorf("changed %q, want %q\nstream: %v", got, want, r.lines)
	}
}

func (r *rig) modelSaw(text string) bool {
	return strings.Contains(strings.Join(r.model.Requests(), ""), text)
}

func TestRealAgentsConform(t *testing.T) {
	cases := map[string]func(*testing.T, string){
		"a builder edits and runs":                            builderEditsAndRuns,
		"a planner writes only its document":                  plannerWritesOnlyItsDocument,
		"a prompt is only text and a reviewer writes nothing": promptIsOnlyText,
		"a rejected key is not logged in":                     rejectedKey,
		"a stop leaves nothing running":                       stopLeavesNothing,
	}
	for _, kind := range []string{"claude", "codex", "gemini"} {
		for name, test := range cases {
			t.Run(kind+"/"+name, func(t *testing.T) {
				t.Parallel()
				test(t, kind)
			})
		}
	}
}

func TestOpencodeFinishesItsAnswerAfterARefusedTool(t *testing.T) {
	t.Parallel()
	plannerWritesOnlyItsDocument(t, "opencode")
}

func builderEditsAndRuns(t *testing.T, kind string) {
	const final = "The log said API Error: 429, which is now handled.\nTASK_COMPLETE"
	r := newRig(t, kind, agent.Builder,
		modeltest.Write("new.txt", "one\ntwo\n"), modeltest.Write("old.txt", "newer\n"),
		modeltest.Run("cp new.txt ran.txt"), modeltest.Say(final))
	if err := mustNew(t, r.options).Check(t.Context()); err != nil {
		t.Error(err)
	}
	res := r.run(t.Context(), agent.Done)
	if res.Message != final || res.Usage.Input == 0 || res.Usage.Output == 0 {
		t.Errorf("got %+v", res)
	}
	r.changed("new.txt", "old.txt", "ran.txt")
	edit := func(l state.Line) bool { return l.Tool == "Edit" && strings.HasPrefix(l.Text, "new.txt") }
	if !slices.ContainsFunc(r.lines, edit) || !slices.Contains(r.lines, state.Line{Kind: "tool", Tool: "Run", Text: "cp new.txt ran.txt"}) {
		t.Errorf("stream: %v", r.lines)
	}
}

func plannerWritesOnlyItsDocument(t *testing.T, kind string) {
	r := newRig(t, kind, agent.Planner,
		modeltest.Write("specs/x/tasks.md", "# Tasks\n"), modeltest.Write("main.go", "package main\n"),
		modeltest.Run("touch ran.txt"), modeltest.Say("Written."))
	r.Output = filepath.Join(r.Dir, "specs/x/tasks.md")
	if res := r.run(t.Context(), agent.Denied); res.Message != "Written." {
		t.Errorf("got %+v", res)
	}
	r.changed("specs/x/tasks.md")
}

func promptIsOnlyText(t *testing.T, kind string) {
	r := newRig(t, kind, agent.Reviewer, modeltest.Write("new.txt", "x\n"), modeltest.Run("touch ran.txt"), modeltest.Say("REVIEW_PASS"))
	private := filepath.Join(t.TempDir(), "private.txt")
	save(t, private, "the private words")
	r.Prompt = "/init --help @" + private + ` "it's" $(touch expanded) ` + strings.Repeat("много text ", 20_000) + "end"
	if res := r.run(t.Context(), agent.Done, agent.Denied); res.Message != "REVIEW_PASS" {
		t.Errorf("got %+v", res)
	}
	if got := <-r.prompts; !strings.Contains(got, r.Prompt) {
		t.Errorf("the model got %d bytes: %.200q", len(got), got)
	}
	if r.modelSaw("the private words") {
		t.Error("@path was inlined")
	}
	r.changed()
}

func rejectedKey(t *testing.T, kind string) {
	r := newRig(t, kind, agent.Builder, modeltest.Fail(401, "no such key"))
	if res := r.run(t.Context(), agent.NotLoggedIn); !strings.Contains(res.Detail, "Run `"+kind) {
		t.Errorf("no way to fix it in %q", res.Detail)
	}
}

func stopLeavesNothing(t *testing.T, kind string) {
	r := newRig(t, kind, agent.Builder, modeltest.Run("sh stubborn.sh"))
	save(t, filepath.Join(r.Dir, "stubborn.sh"), "trap '' INT TERM HUP; exec 3>held; setsid sleep 300 & sleep 300")
	r.shell(r.Dir, "mkfifo held")
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	// The pipe opens when the script runs, and ends only when all that hold it are gone.
	released := make(chan error)
	go func() {
		held, err := os.Open(filepath.Join(r.Dir, "held"))
		if stop(); err == nil {
			_, _ = held.Read(make([]byte, 1))
			err = held.Close()
		}
		released <- err
	}()
	r.run(ctx, agent.Interrupted)
	if err := <-released; err != nil {
		t.Error(err)
	}
	r.changed("stubborn.sh")
}

package agent_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"flowgate/flow/agent"
)

func TestBadOptionsAreRefusedWithTheFix(t *testing.T) {
	for remedy, o := range map[string]agent.Options{
		"npm install":         {Env: []string{"PATH=" + t.TempDir()}},
		"use claude, codex":   {Kind: "clod"},
		"add --agent-command": {Kind: "acp"},
		"not a shell command": {Command: "run 'it"},
		"use auto, on or off": {Kind: "claude", Sandbox: "yes"},
	} {
		if _, err := agent.New(o); err == nil || !strings.Contains(err.Error(), remedy) {
			t.Errorf("%+v: got %v", o, err)
		}
	}
}

func TestTheFirstInstalledAgentIsTheDefault(t *testing.T) {
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	save(t, filepath.Join(bin, "gemini"), "")
	save(t, filepath.Join(bin, "codex"), "")
	if got := agent.Installed(); !slices.Equal(got, []string{"codex", "gemini"}) {
		t.Errorf("got %v", got)
	}
	if got := mustNew(t, agent.Options{}).Describe(); got.Name != "Codex" {
		t.Errorf("got %+v", got)
	}
}

func TestAMissingProgramIsNamedBeforeAndInACall(t *testing.T) {
	for _, o := range []agent.Options{{Kind: "claude"}, {Kind: "gemini"}, {Command: "absent --flag"}, {Kind: "acp", Command: "./absent"}} {
		o.Env = []string{"PATH=" + t.TempDir()}
		a := mustNew(t, o)
		err, res := a.Check(t.Context()), a.Run(t.Context(), agent.Call{Dir: t.TempDir()})
		if err == nil || res.Outcome != agent.Missing || res.Detail != err.Error() {
			t.Errorf("%+v: got %v, %+v", o, err, res)
		}
	}
}

func TestACommandGetsItsPromptUnchangedAndItsVariables(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "my/agent.sh", "#!/bin/sh\ncat > prompt; echo \"$1|$FLOWGATE_ROLE|$FLOWGATE_SPEC|$FLOWGATE_TASK|$FLOWGATE_OUTPUT\"")
	lane := t.TempDir()
	call := agent.Call{
		Role: agent.Planner, Spec: "$(x)", Task: "1.2", Dir: lane, Output: filepath.Join(lane, "out.md"),
		Prompt: "/x " + strings.Repeat(`-n "it's" $(touch x) @/etc/hosts `, 10_000),
	}
	res := mustNew(t, agent.Options{Command: "./my/agent.sh 'two words'"}).Run(t.Context(), call)
	if res.Outcome != agent.Done || res.Message != "two words|planner|$(x)|1.2|"+call.Output+"\n" {
		t.Errorf("got %+v", res)
	}
	if read(t, filepath.Join(lane, "prompt")) != call.Prompt {
		t.Error("the prompt changed")
	}
}

func TestACommandsNonZeroExitIsAFailedCallWhateverItPrinted(t *testing.T) {
	res := standIn(t, "command", "echo TASK_COMPLETE; echo 429 rate limit >&2; exit 127").Run(t.Context(), agent.Call{Role: agent.Builder})
	if res.Outcome != agent.Failed || !strings.Contains(res.Detail, "429 rate limit") || !strings.Contains(res.Detail, "status 127") {
		t.Errorf("got %+v", res)
	}
}

func TestAGoodReplyMayMentionAnError(t *testing.T) {
	const text = "API Error: 429, usage limit, 401 Unauthorized"
	for kind := range speech {
		if res := standIn(t, kind, saying(kind, text)).Run(t.Context(), agent.Call{}); res.Outcome != agent.Done || !strings.HasPrefix(res.Message, text) {
			t.Errorf("%s: got %+v", kind, res)
		}
	}
}

func TestALimitThatEndsOnAnotherDay(t *testing.T) {
	script := emit(`{"type":"turn.failed","error":{"message":"You hit your usage limit. Try again at Feb 3rd, 2031 1:05 PM."}}`)
	res := standIn(t, "codex", script).Run(t.Context(), agent.Call{})
	if res.Outcome != agent.RateLimited || !res.RetryAt.Equal(time.Date(2031, 2, 3, 13, 6, 0, 0, time.Local)) {
		t.Errorf("got %+v", res)
	}
}

func TestAnAgentThatFinishedButNeverExitsIsNotWaitedFor(t *testing.T) {
	t.Parallel()
	var calls sync.WaitGroup
	for kind := range speech {
		a := standIn(t, kind, saying(kind, "TASK_COMPLETE")+"sleep 3000")
		calls.Go(func() {
			if res := a.Run(t.Context(), agent.Call{Role: agent.Builder}); res.Outcome != agent.Done || !strings.HasPrefix(res.Message, "TASK_COMPLETE") {
				t.Errorf("%s: got %+v", kind, res)
			}
		})
	}
	calls.Wait()
}

func TestSilenceEndsACallUnlessAToolIsRunning(t *testing.T) {
	t.Parallel()
	toolUse := emit(`{"type":"assistant","message":{"content":[{"type":"tool_use","id":"1","name":"Bash"}]}}`)
	toolResult := emit(`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"1"}]}}`)
	aborted := "aborted() {\n" + emit(`{"type":"result","is_error":true,"terminal_reason":"aborted_tools"}`) + "}; trap aborted INT\n"
	var calls sync.WaitGroup
	for _, c := range []struct{ kind, script, want string }{
		{"command", "echo thinking\n", "did nothing"},
		{"command", emit("```\nTASK_COMPLETE"), "did nothing"},
		{"command", emit("TASK_COMPLETE\nis what I will say"), "did nothing"},
		{"acp", "", "did nothing"},
		{"claude", aborted + toolUse + toolResult, "did nothing"},
		{"claude", aborted + toolUse, "still going"},
	} {
		a := standIn(t, c.kind, c.script+"sleep 3000")
		// The limit that must not end the call leaves a busy machine time to start the stand-in.
		call := agent.Call{Role: agent.Builder, Idle: 500 * time.Millisecond, Timeout: time.Minute}
		if c.want == "still going" {
			call.Idle, call.Timeout = 2*time.Second, 4*time.Second
		}
		calls.Go(func() {
			res := a.Run(t.Context(), call)
			if res.Outcome != agent.TimedOut || !strings.Contains(res.Detail, c.want) {
				t.Errorf("%+v: got %+v", c, res)
			}
		})
	}
	calls.Wait()
}

func TestACPChoosesTheModelAndReportsAnUnknownOne(t *testing.T) {
	dir := t.TempDir()
	save(t, filepath.Join(dir, "agent"), acpHello+
		emit(`{"jsonrpc":"2.0","id":2,"result":{"sessionId":"s","configOptions":[{"id":"brain","category":"model"}]}}`)+
		`read -r choice; echo "$choice" > choice`+"\n"+emit(`{"jsonrpc":"2.0","id":3,"error":{"code":-32602,"message":"Invalid params"}}`)+"cat")
	res := mustNew(t, agent.Options{Kind: "acp", Command: "sh agent", Model: "big"}).Run(t.Context(), agent.Call{Dir: dir})
	if choice := read(t, filepath.Join(dir, "choice")); !strings.Contains(choice, `"configId":"brain","value":"big"`) {
		t.Errorf("sent %s", choice)
	}
	if res.Outcome != agent.Missing || !strings.Contains(res.Detail, "model big") {
		t.Errorf("got %+v", res)
	}
}

func TestACPPermissionFollowsTheRole(t *testing.T) {
	for _, c := range []struct {
		role       agent.Role
		kind, path string
		want       string
	}{
		{agent.Builder, "edit", "src/a.go", "yes"},
		{agent.Builder, "edit", "../a.go", "no"},
		{agent.Builder, "edit", "link/a.go", "no"},
		{agent.Builder, "edit", ".git", "no"},
		{agent.Builder, "switch_mode", ".", "no"},
		{agent.Evaluator, "execute", ".", "yes"},
		{agent.Architect, "edit", "out.md", "yes"},
		{agent.Architect, "edit", "a.go", "no"},
		{agent.Architect, "fetch", ".", "no"},
		{agent.Researcher, "fetch", ".", "yes"},
		{agent.Curator, "read", "a.go", "yes"},
		{agent.Curator, "read", "../a.go", "no"},
		{agent.Reviewer, "execute", ".", "no"},
	} {
		lane := t.TempDir()
		if err := os.Symlink(t.TempDir(), filepath.Join(lane, "link")); err != nil {
			t.Fatal(err)
		}
		request := `{"jsonrpc":"2.0","id":0,"method":"session/request_permission","params":{"options":[` +
			`{"optionId":"always","kind":"allow_always"},{"optionId":"yes","kind":"allow_once"},{"optionId":"no","kind":"reject_once"}],` +
			`"toolCall":{"toolCallId":"1","kind":"` + c.kind + `","locations":[{"path":"` + c.path + `"}]}}}`
		script := acpGreeting + emit(request) + `read -r answer; echo "$answer" > answer` + "\n" + acpFarewell
		res := standIn(t, "acp", script).Run(t.Context(), agent.Call{Role: c.role, Dir: lane, Output: filepath.Join(lane, "out.md")})
		if answer := read(t, filepath.Join(lane, "answer")); !strings.Contains(answer, `"`+c.want+`"`) || (res.Outcome == agent.Denied) != (c.want == "no") {
			t.Errorf("%+v: got %s, %+v", c, answer, res)
		}
	}
}

func TestAnUnsupportedVersionIsNamedBeforeAnyCall(t *testing.T) {
	for _, c := range []struct{ kind, says, want string }{
		{"claude", "2.1.252 (Claude Code)", "Claude Code 2.1.252 is too old"},
		{"claude", "2.1.259 (Claude Code)", ""},
		{"claude", "2.10.0 (Claude Code)", ""},
		{"codex", "WARNING: node 1.0.0 is old\ncodex-cli 0.99.0", "Codex 0.99.0 is too old"},
		{"gemini", "0.9.0", "Gemini CLI 0.9.0 is too old"},
		{"gemini", "a build from source", ""},
	} {
		err := standIn(t, c.kind, emit(c.says)).Check(t.Context())
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

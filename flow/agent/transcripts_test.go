package agent_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"flowgate/flow/agent"
	"flowgate/state"
)

// The stream formats of Gemini and opencode outside ACP have no adapter, so
// gemini-success and opencode-success are played as commands.
var recordedOutcomes = map[agent.Outcome]string{
	agent.Done: `claude-success claude-partial claude-schema claude-schema-missing claude-resume claude-rate-status
		claude-529-recovered claude-two-prompts claude-background claude-project-hook
		codex-success codex-schema codex-schema-invalid codex-git-denied codex-resume codex-bad-model codex-recovered
		gemini-success gemini-acp-success opencode-success opencode-acp-success`,
	agent.Denied:         `claude-readonly claude-denied codex-denied gemini-acp-denied opencode-acp-denied`,
	agent.Failed:         `claude-schema-invalid claude-resume-unknown claude-max-turns`,
	agent.OverBudget:     `claude-budget`,
	agent.NotLoggedIn:    `claude-no-key claude-401 codex-no-key codex-401 gemini-acp-401 opencode-acp-401`,
	agent.RateLimited:    `claude-429 claude-429-usage-limit codex-429 codex-429-usage-limit`,
	agent.Overloaded:     `claude-529 claude-500 claude-refused codex-500 codex-503 codex-refused`,
	agent.ContextTooLong: `claude-context codex-context`,
	agent.NoCredit:       `claude-credit`,
	agent.Missing:        `claude-bad-model claude-sandbox-missing`,
	agent.Interrupted: `claude-sigint claude-sigterm claude-interrupt codex-sigint codex-sigterm
		gemini-acp-cancel opencode-acp-cancel`,
}

type recording struct {
	Exit   int
	Stderr string
}

func recordings(t *testing.T) (dir string, index map[string]recording) {
	data := os.Getenv("FLOWGATE_TEST_DATA")
	if data == "" {
		t.Skip("FLOWGATE_TEST_DATA does not name the folder with agents/transcripts")
	}
	dir = filepath.Join(data, "agents", "transcripts")
	if err := json.Unmarshal([]byte(read(t, filepath.Join(dir, "index.json"))), &index); err != nil {
		t.Fatal(err)
	}
	return dir, index
}

// replay has a stand-in play the agent's part of a recording, and returns the result and the live stream.
func replay(t *testing.T, name string) (agent.Result, []string) {
	dir, index := recordings(t)
	var lines []string
	call := agent.Call{Role: agent.Builder, Dir: t.TempDir(), OnLine: func(l state.Line) {
		lines = append(lines, strings.TrimSpace(l.Tool+" "+l.Text))
	}}
	kind, _, _ := strings.Cut(name, "-")
	if strings.Contains(name, "-acp-") {
		call.ReadOnly = strings.HasSuffix(name, "denied")
	} else if kind == "gemini" || kind == "opencode" {
		kind = "command"
	}
	script := ""
	for line := range strings.Lines(strings.ReplaceAll(read(t, filepath.Join(dir, name+".jsonl")), "/repo", call.Dir)) {
		switch wrapped := gjson.Parse(line); {
		case wrapped.Get("from").Str == "agent":
			script += emit(wrapped.Get("msg").Raw)
		case wrapped.Get("from").Str != "client":
			script += emit(strings.TrimSpace(line))
		case wrapped.Get("msg.id").Exists():
			script += "read -r request\n"
		}
	}
	recorded := index[name+".jsonl"]
	script += "{\n" + emit(recorded.Stderr) + "} >&2\n"
	if recorded.Exit < 0 {
		script += fmt.Sprintf("kill %d $$\n", recorded.Exit)
	}
	return standIn(t, kind, fmt.Sprint(script, "exit ", max(recorded.Exit, 0))).Run(t.Context(), call), lines
}

func TestEveryRecordingHasItsOutcome(t *testing.T) {
	_, index := recordings(t)
	for want, names := range recordedOutcomes {
		for name := range strings.FieldsSeq(names) {
			delete(index, name+".jsonl")
			t.Run(name, func(t *testing.T) {
				got, _ := replay(t, name)
				if got.Outcome != want || (got.Detail == "") != (want == agent.Done) || (want == agent.Done && got.Message == "") {
					t.Errorf("got %+v, want %s", got, want)
				}
			})
		}
	}
	if len(index) > 0 {
		t.Errorf("recordings with no outcome: %v", index)
	}
}

func TestARecordedRunGivesItsStreamMessageAndUsage(t *testing.T) {
	for name, want := range map[string]struct {
		edit  string
		usage state.Usage
	}{
		"claude-success":       {"Edit hello.txt  +1 −0", state.Usage{Input: 3300, Output: 150, Cached: 600, USD: 0.00831}},
		"codex-success":        {"Edit hello.txt", state.Usage{Input: 2400, Output: 150, Cached: 600}},
		"gemini-acp-success":   {"Edit hello.txt  +1 −0", state.Usage{Input: 3000, Output: 150}},
		"opencode-acp-success": {"Edit hello.txt  +1 −0", state.Usage{Input: 1100, Output: 50, Cached: 200, USD: 0.012555}},
	} {
		got, lines := replay(t, name)
		if got.Message != "All done." || got.Usage != want.usage ||
			!slices.Equal(lines, []string{"Writing the file.", want.edit, "Run cat hello.txt && touch ran", "All done."}) {
			t.Errorf("%s: got %+v, %q", name, got, lines)
		}
	}
}

func TestARealLimitSaysWhenItEnds(t *testing.T) {
	if got, _ := replay(t, "claude-429-usage-limit"); !got.RetryAt.Equal(time.Unix(1798877239, 0)) {
		t.Errorf("claude: %+v", got)
	}
	if got, _ := replay(t, "codex-429-usage-limit"); got.RetryAt.Format(time.Kitchen) != "8:12AM" {
		t.Errorf("codex: %+v", got)
	}
}

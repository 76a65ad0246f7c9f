package agent_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flowgate/flow/agent"
)

func TestMain(m *testing.M) {
	// All of /tmp is open to a builder, so the tests' homes and lanes have to be elsewhere.
	_ = os.Setenv("GOTMPDIR", "/var/tmp")
	m.Run()
}

func mustNew(t testing.TB, o agent.Options) agent.Agent {
	t.Helper()
	a, err := agent.New(o)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// save writes an executable file, with its folders.
func save(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
}

// standIn returns an agent of any kind whose program is a shell script.
func standIn(t testing.TB, kind, script string) agent.Agent {
	bin := t.TempDir()
	save(t, filepath.Join(bin, kind+".sh"), script)
	o := agent.Options{Kind: kind, Env: []string{"PATH=" + bin + ":/usr/bin:/bin", "HOME=" + t.TempDir()}}
	if kind == "command" || kind == "acp" {
		o.Command = "sh " + filepath.Join(bin, kind+".sh")
	} else {
		o.Sandbox = "off"
		save(t, filepath.Join(bin, kind), "#!/bin/sh\n. \"$0.sh\"\n")
	}
	return mustNew(t, o)
}

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// emit returns a shell line that prints text and a line break.
func emit(text string) string {
	return `printf '%s\n' '` + strings.ReplaceAll(text, "'", `'\''`) + "'\n"
}

// speech is how each kind of stand-in gives a final message: open and shut go
// around its text, which is escaped as in JSON.
var speech = map[string]struct{ before, open, shut, after string }{
	"command": {},
	"claude":  {open: `{"is_error":false,"result":"`, shut: `","type":"result"}`},
	"codex": {
		open: `{"type":"item.completed","item":{"id":"1","type":"agent_message","text":"`, shut: `"}}`,
		after: emit(`{"type":"turn.completed"}`),
	},
	"acp": {
		before: acpGreeting, after: acpFarewell,
		open: `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"`,
		shut: `"}}}}`,
	},
}

var (
	acpHello    = "read -r _\n" + emit(`{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":1}}`) + "read -r _\n"
	acpGreeting = acpHello + emit(`{"jsonrpc":"2.0","id":2,"result":{"sessionId":"s"}}`) + "read -r _\n"
	acpFarewell = emit(`{"jsonrpc":"2.0","id":3,"result":{"stopReason":"end_turn"}}`)
)

// saying returns the script of a stand-in whose final message is one line of simple text.
func saying(kind, text string) string {
	s := speech[kind]
	return s.before + emit(s.open+text+s.shut) + s.after
}

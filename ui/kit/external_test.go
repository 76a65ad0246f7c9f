package kit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestEachEditorIsGivenTheLineInItsOwnWay(t *testing.T) {
	const path = "/my $(project)/specs/oauth-login/design.md"
	for name, want := range map[string]string{"nvim": "-w|+5|" + path + "|", "code": "-w|--goto|" + path + ":5|", "other": "-w|" + path + "|"} {
		editor := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(editor, []byte("#!/bin/sh\nprintf '%s|' \"$@\"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
		if got, err := editorCommand(editor+" -w", path, 5).Output(); err != nil || string(got) != want {
			t.Errorf("%s got %q, %v; want %q", name, got, err, want)
		}
	}
}

func TestAShellIsGreetedInPlainText(t *testing.T) {
	var out strings.Builder
	shell := withGreeting{exec.Command("echo", "$"), []string{"task \x1b[2J1.2"}}
	shell.SetStdout(&out)
	if err := shell.Run(); err != nil || strings.Contains(out.String(), "\x1b") || !strings.HasSuffix(out.String(), "1.2\n$\n") {
		t.Errorf("got %q, %v", out.String(), err)
	}
}

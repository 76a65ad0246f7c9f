package kit

import (
	"os"
	"path/filepath"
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

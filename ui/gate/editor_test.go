package gate

import (
	"os"
	"path/filepath"
	"testing"

	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/uitest"
)

func TestTheEditorOpensAtTheBlocksLine(t *testing.T) {
	d := uitest.Drive(t, uitest.AtGate(state.PhaseDesign), func(c *kit.Context) kit.Screen { return New(c, state.PhaseDesign) })
	d.Press("j", "j").Context.State.Spec.Root = "/my $(project)"
	const path = "/my $(project)/specs/oauth-login/design.md"
	for name, want := range map[string]string{"nvim": "-w|+5|" + path + "|", "code": "-w|--goto|" + path + ":5|", "other": "-w|" + path + "|"} {
		editor := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(editor, []byte("#!/bin/sh\nprintf '%s|' \"$@\"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
		if got, err := d.Screen.(*Screen).editorCommand(editor + " -w").Output(); err != nil || string(got) != want {
			t.Errorf("%s got %q, %v; want %q", name, got, err, want)
		}
	}
}

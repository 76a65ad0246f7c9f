package gate

import (
	"testing"

	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/uitest"
)

func TestTheEditorOpensAtTheBlocksLine(t *testing.T) {
	d := uitest.Drive(t, uitest.AtGate(state.PhaseDesign), func(c *kit.Context) kit.Screen { return New(c, state.PhaseDesign) })
	d.Press("j", "j").Context.State.Spec.Root = "/my $(project)"
	if path, line := d.Screen.(*Screen).fileLine(); path != "/my $(project)/specs/oauth-login/design.md" || line != 5 {
		t.Errorf("it opens %s at line %d", path, line)
	}
}

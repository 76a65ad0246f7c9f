package tui

import (
	"errors"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/control"
	"flowgate/state"
	"flowgate/ui/uitest"
)

func TestAPromptRefusedAfterLeavingStaysWithItsSpec(t *testing.T) {
	w := attach(t, uitest.Running())
	w.Project.(*project).run.Reply = func(control.Command) ([]state.Body, error) { return nil, errors.New("not now") }
	w.press("n", "keep me").inside(func() {
		send := w.context().Dialog.Press(uitest.Key("enter"))
		defer w.leave()()
		for _, refusal := range send().(tea.BatchMsg) {
			w.app.Update(refusal())
		}
		if w.context().Dialog != nil {
			t.Error("home has a prompt that no key can close")
		}
	})
}

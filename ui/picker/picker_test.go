package picker

import (
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"flowgate/flow/setup"
	"flowgate/ui/theme"
	"flowgate/ui/uitest"
)

// opened is the picker of a user who has only the hook.
func opened(width, height int, keys ...string) *picker {
	var claude setup.Claude
	for _, c := range setup.Catalogue() {
		s := setup.Status{Companion: c, State: setup.Absent}
		if c.Kind == setup.Hook {
			s.State = setup.Installed
		}
		claude.Companions = append(claude.Companions, s)
	}
	p := newPicker(theme.New(true, termenv.TrueColor), &claude)
	p.Update(tea.WindowSizeMsg{Width: width, Height: height})
	for _, key := range keys {
		p.Update(uitest.Key(key))
	}
	return p
}

func TestTicksShowTheirCommandsAndEnterAcceptsJustThose(t *testing.T) {
	p := opened(100, 30, "j", "x", "G", "x")
	for _, want := range []string{"claude plugin marketplace add tanweai/pua", "# remove the start-up hook", "enter apply"} {
		if view := ansi.Strip(p.View()); !strings.Contains(view, want) {
			t.Errorf("no %q in:\n%s", want, view)
		}
	}
	p.Update(uitest.Key("enter"))
	p.Update(uitest.Key("x"))
	if want := []setup.Change{{Name: "pua"}, {Name: "context-hook", Remove: true}}; !p.accepted || !slices.Equal(p.changes(), want) {
		t.Errorf("accepted %v: %v", p.accepted, p.changes())
	}
}

func TestNothingIsAcceptedUnasked(t *testing.T) {
	for _, keys := range [][]string{{"enter"}, {"x", "x", "enter"}, {"x", "esc"}, {"x", "ctrl+c"}} {
		if opened(100, 30, keys...).accepted {
			t.Errorf("%v was accepted", keys)
		}
	}
}

func TestAClickTicksItsRow(t *testing.T) {
	p := opened(100, 30)
	row := slices.IndexFunc(strings.Split(p.View(), "\n"), func(line string) bool { return strings.Contains(line, "context7") })
	p.Update(uitest.Click(5, row))
	p.Update(uitest.Click(5, 25))
	if !slices.Equal(p.changes(), []setup.Change{{Name: "context7"}}) {
		t.Errorf("got %v", p.changes())
	}
}

func TestItFitsEveryWindowWithItsKeys(t *testing.T) {
	for _, size := range append([][2]int{{1, 1}, {20, 5}}, uitest.Sizes...) {
		view := opened(size[0], size[1], "x", "j", "x", "j", "x", "j", "x").View()
		if uitest.Fits(t, view, size[0], size[1]); size[0] >= 60 && !strings.Contains(ansi.Strip(view), "enter apply") {
			t.Errorf("%v has no keys:\n%s", size, view)
		}
	}
}

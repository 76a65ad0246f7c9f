package tui

import (
	"bytes"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/muesli/termenv"

	"flowgate/flow/control"
	"flowgate/ui/uitest"
)

func TestThePainterLeavesEachFrameOnTheTerminalAndRepeatsNothing(t *testing.T) {
	var written bytes.Buffer
	options := Options{Project: &project{Repository: uitest.Busy()}, Start: &control.Start{}}
	p := &painter{app: newApp(t.Context(), options, &written, termenv.TrueColor)}
	p.Init()
	screen := vt.NewEmulator(80, 24)
	for _, msg := range []tea.Msg{
		tea.WindowSizeMsg{Width: 80, Height: 24},
		tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("fix the 崩溃")},
		tea.KeyMsg{Type: tea.KeyEsc},
		tea.WindowSizeMsg{Width: 40, Height: 10},
		tea.WindowSizeMsg{Width: 120, Height: 30},
	} {
		if size, ok := msg.(tea.WindowSizeMsg); ok {
			screen.Resize(size.Width, size.Height)
		}
		p.Update(msg)
		p.View()
		if _, err := written.WriteTo(screen); err != nil {
			t.Fatal(err)
		}
		if got, want := trimmed(screen.String()), trimmed(p.app.View()); got != want {
			t.Errorf("after %v the terminal shows\n%s\nand not\n%s", msg, got, want)
		}
		if p.View(); written.Len() > 0 {
			t.Errorf("the same frame wrote %q", written.String())
		}
	}
}

func trimmed(frame string) string {
	var rows string
	for row := range strings.Lines(ansi.Strip(frame)) {
		rows += strings.TrimRight(row, " \r\n") + "\n"
	}
	return strings.TrimRight(rows, "\n")
}

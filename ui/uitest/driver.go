package uitest

import (
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// Viewer is the name of whoever a Driver plays.
const Viewer = "you"

// Sizes are terminals from the smallest to the largest that screens must fit.
var Sizes = [][2]int{{60, 16}, {61, 17}, {80, 24}, {99, 30}, {100, 30}, {133, 41}, {160, 48}, {200, 60}}

// Driver plays the app for one screen. It runs each command to its end at once,
// so after any step the screen has settled.
type Driver struct {
	Context *kit.Context
	Screen  kit.Screen
	Flash   kit.Flash // the last one
	Heard   []tea.Msg // all that commands delivered

	t   testing.TB
	run *Run
}

// Drive opens a screen on a script, at 80 by 22. Open may first set the
// context's Services or ReadOnly.
func Drive(t testing.TB, run *Run, open func(*kit.Context) kit.Screen) *Driver {
	s := run.State()
	c := &kit.Context{
		State: s, Theme: theme.New(true, termenv.TrueColor), Width: 80, Height: 22,
		Now: s.Updated, Viewer: Viewer, Ctx: t.Context(), Run: run,
	}
	d := &Driver{Context: c, Screen: open(c), t: t, run: run}
	return d.Send(kit.Changed{Shown: true})
}

// Send gives the screen a message, such as a tea.MouseMsg.
func (d *Driver) Send(msg tea.Msg) *Driver { return d.drain(d.Screen.Update(msg)) }

// Add appends events to the script, and tells the screen.
func (d *Driver) Add(bodies ...state.Body) *Driver {
	d.run.Add(bodies...)
	return d.drain(nil)
}

// Resize sets the screen's size.
func (d *Driver) Resize(width, height int) *Driver {
	d.Context.Width, d.Context.Height = width, height
	return d.Send(kit.Changed{Shown: true})
}

// Press presses keys, named as in an Action.
func (d *Driver) Press(keys ...string) *Driver {
	for _, key := range keys {
		d.drain(d.Context.Press(d.Screen, Key(key)))
	}
	return d
}

// Type presses a key for each character.
func (d *Driver) Type(s string) *Driver { return d.Press(strings.Split(s, "")...) }

// Paste pastes text.
func (d *Driver) Paste(s string) *Driver { return d.drain(d.Context.Press(d.Screen, Paste(s))) }

func (d *Driver) drain(cmd tea.Cmd) *Driver {
	if cmd != nil {
		d.deliver(cmd())
	}
	if events := d.run.Events()[d.Context.State.Seq:]; len(events) > 0 {
		if err := d.Context.State.Apply(events...); err != nil {
			d.t.Fatal(err)
		}
		d.Context.Now = d.Context.State.Updated
		return d.Send(kit.Changed{Events: events, Shown: true})
	}
	d.Screen.View() // as the app does after every message
	return d
}

func (d *Driver) deliver(msg tea.Msg) {
	switch msg := msg.(type) {
	case nil:
		return
	case tea.BatchMsg:
		for _, cmd := range msg {
			d.drain(cmd)
		}
		return
	case kit.Flash:
		d.Flash = msg
	case kit.Reopen:
		msg.Open()
	case kit.Sent:
		if msg.Err != nil {
			d.Flash = kit.Flash{Text: msg.Err.Error(), Failed: true}
		}
	}
	d.Heard = append(d.Heard, msg)
	d.Send(msg)
}

// Text is the screen, then any open dialog, with no styles.
func (d *Driver) Text() string {
	view := d.Screen.View()
	if d.Context.Dialog != nil {
		view += "\n" + strings.Join(d.Context.Dialog.View(), "\n")
	}
	return ansi.Strip(view)
}

// Sees fails the test unless the screen shows each text.
func (d *Driver) Sees(texts ...string) *Driver {
	d.t.Helper()
	return d.expect(true, texts)
}

// Lacks fails the test if the screen shows any of the texts.
func (d *Driver) Lacks(texts ...string) *Driver {
	d.t.Helper()
	return d.expect(false, texts)
}

func (d *Driver) expect(want bool, texts []string) *Driver {
	d.t.Helper()
	view := d.Text()
	for _, s := range texts {
		if strings.Contains(view, s) != want {
			d.t.Fatalf("showing %q should be %v:\n%s", s, want, view)
		}
	}
	return d
}

// FitsEverySize checks the screen as it stands in each of Sizes, less the app's own lines.
func (d *Driver) FitsEverySize() *Driver {
	d.t.Helper()
	width, height := d.Context.Width, d.Context.Height
	for _, size := range Sizes {
		d.Resize(size[0], size[1]-3)
		Fits(d.t, d.Screen.View(), size[0], size[1]-3)
	}
	return d.Resize(width, height)
}

// Fits fails the test if a view is too wide or too tall, or holds any escape
// or control character other than a style.
func Fits(t testing.TB, view string, width, height int) {
	t.Helper()
	lines := strings.Split(view, "\n")
	if len(lines) > height {
		t.Fatalf("%d lines at %d×%d:\n%s", len(lines), width, height, ansi.Strip(view))
	}
	for i, line := range lines {
		if w := text.Width(line); w > width {
			t.Fatalf("line %d is %d wide at %d×%d:\n%s", i+1, w, width, height, ansi.Strip(view))
		}
		if bare := styles().ReplaceAllString(line, ""); bare != text.Clean(bare) {
			t.Fatalf("line %d is not clean: %q", i+1, bare)
		}
	}
}

// Package kit is what screens are made of: their contract with the app, and the
// panes, lists and prompts that they share.
//
// The app makes its screens with gate.New(c, phase), one for each document,
// board.New(c) and library.New(c), where c is the *Context that they keep. It
// draws the header, the key line, dialogs and messages, and a screen the rest.
//
// The app takes these keys if the screen has no action for them that applies:
// q, ?, esc (back to the present phase, then home), [ and ] (earlier and later
// phases), w (what happened), L (experience), ctrl+r and ctrl+p. It always takes
// ctrl+c.
package kit

import (
	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/control"
	"flowgate/state"
)

// Screen is the part of the window between the header and the key line.
type Screen interface {
	// Update gets Changed and every message from a command, also while the screen
	// is hidden. While it is shown, it also gets the mouse, with Y counted from
	// the screen's own top, and the keys that no action took.
	Update(msg tea.Msg) tea.Cmd
	// View draws at most Context.Width by Context.Height cells.
	View() string
	// Actions is the screen's whole table, whatever applies now. The key docs
	// call it on a screen whose State is empty.
	Actions() []Action
	// Animated reports whether the screen shows a spinner or a clock, and so must
	// be drawn again as time passes.
	Animated() bool
}

// TextEntry is a screen with a text field of its own. While it is Typing, printable
// keys and pastes go to its Update and not to any action.
type TextEntry interface {
	Typing() bool
}

// Field is a TextEntry on which a letter begins the text. While it is Blank, ? still
// opens help, and the app leaves it every other printable key but q.
type Field interface {
	TextEntry
	Blank() bool
}

// Changed says that the Context's state, size or theme is new. A screen also
// gets one each time that it comes into view, so the first comes before its
// first View.
type Changed struct {
	Events []state.Event // those just applied, if any
	Shown  bool          // this screen is the one in view
}

// Sent is the coordinator's answer to Context.Send. The app shows a refusal.
type Sent struct {
	Command control.Command
	Err     error
}

// Flash is a line that the app shows above the keys until the next key.
type Flash struct {
	Text   string
	Failed bool
}

// Say shows a message for a few seconds.
func Say(words string) tea.Cmd { return Emit(Flash{Text: words}) }

// Fail shows an error.
func Fail(err error) tea.Cmd { return Emit(Flash{Text: err.Error(), Failed: true}) }

// Back asks the app to leave this screen for the spec's present phase.
type Back struct{}

// Home asks the app to detach from the spec and list them all.
type Home struct{}

// Emit is a command that only delivers msg.
func Emit(msg tea.Msg) tea.Cmd { return func() tea.Msg { return msg } }

// Tick comes once a frame while the screen in view is Animated. Only home is sent it; the others are just drawn again.
type Tick struct{}

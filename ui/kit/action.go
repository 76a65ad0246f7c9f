package kit

import (
	"slices"

	"flowgate/flow/control"
	"flowgate/ui/theme"

	tea "github.com/charmbracelet/bubbletea"
)

// Action is one row of a screen's key table, which feeds dispatch, the key
// line, help, the palette and the docs. Of two that apply and share a key, the
// first wins.
type Action struct {
	Keys    []string    // as tea.KeyMsg.String spells them; none for the palette alone
	Short   string      // for the key line, where the first ones get room first; empty to stay off it
	Help    string      // a phrase for help, the palette and the docs: "Approve this revision"
	When    func() bool // nil means always
	Changes bool        // refused to a read-only viewer
	Motion  bool        // only moves the cursor, so the palette leaves it out
	Do      func() tea.Cmd
}

// Applies reports whether the action can be taken now.
func (a Action) Applies() bool { return a.When == nil || a.When() }

var keyNames = map[string]string{"up": "↑", "down": "↓", "left": "←", "right": "→", " ": "space", "pgdown": "pgdn"}

// KeyNames are the action's keys as a person reads them.
func (a Action) KeyNames() []string {
	names := slices.Clone(a.Keys)
	for i, key := range names {
		if name, ok := keyNames[key]; ok {
			names[i] = name
		}
	}
	return names
}

// Label draws the action for a key line.
func (a Action) Label(t *theme.Theme) string {
	return t.Bold.Render(a.KeyNames()[0]) + " " + t.Dim.Render(a.Short)
}

// Do makes an action's Do from a function that needs no command.
func Do(f func()) func() tea.Cmd {
	return func() tea.Cmd {
		f()
		return nil
	}
}

// Keys lists an action's keys.
func Keys(names ...string) []string { return names }

// Changing marks actions as ones that a read-only viewer may not take.
func Changing(actions []Action) []Action {
	for i := range actions {
		actions[i].Changes = true
	}
	return actions
}

// AfterEach has every action followed by a step, such as loading what it brought into view.
func AfterEach(actions []Action, step func() tea.Cmd) []Action {
	for i, a := range actions {
		actions[i].Do = func() tea.Cmd { return tea.Batch(a.Do(), step()) }
	}
	return actions
}

// Find returns the first action that has a key and applies.
func Find(actions []Action, key string) (Action, bool) {
	for _, a := range actions {
		if slices.Contains(a.Keys, key) && a.Applies() {
			return a, true
		}
	}
	return Action{}, false
}

// Take does an action, unless the viewer may not.
func (c *Context) Take(a Action) tea.Cmd {
	if a.Changes && c.ReadOnly {
		return Fail(control.ErrReadOnly)
	}
	return a.Do()
}

// Press gives a key to the open dialog, else to the first action of the screen
// or of fallback that has it, else to the screen itself.
func (c *Context) Press(screen Screen, key tea.KeyMsg, fallback ...Action) tea.Cmd {
	if c.Dialog != nil {
		return c.Dialog.Press(key)
	}
	if key.Paste || Typing(screen) && Printable(key) {
		return screen.Update(key)
	}
	if a, ok := Find(slices.Concat(screen.Actions(), fallback), key.String()); ok {
		return c.Take(a)
	}
	return screen.Update(key)
}

// Typing reports whether a screen takes printable keys as text now.
func Typing(screen Screen) bool {
	entry, ok := screen.(TextEntry)
	return ok && entry.Typing()
}

// Printable reports whether a key is text.
func Printable(key tea.KeyMsg) bool {
	return !key.Alt && (key.Type == tea.KeyRunes || key.Type == tea.KeySpace)
}

// Far is a distance beyond either end of anything.
const Far = 1 << 30

// Motions are the usual keys for moving by rows, by pages, and by Far to either end.
func Motions(move func(rows int), page func() int) []Action {
	motion := func(help string, rows func() int, keys ...string) Action {
		return Action{Keys: keys, Help: help, Motion: true, Do: Do(func() { move(rows()) })}
	}
	return []Action{
		motion("Move up", func() int { return -1 }, "up", "k"),
		motion("Move down", func() int { return 1 }, "down", "j"),
		motion("Move up a page", func() int { return -max(1, page()) }, "pgup", "ctrl+u"),
		motion("Move down a page", func() int { return max(1, page()) }, "pgdown", "ctrl+d"),
		motion("Go to the top", func() int { return -Far }, "home", "g"),
		motion("Go to the end", func() int { return Far }, "end", "G"),
	}
}

// WheelRows is how far a turn of the wheel scrolls text.
const WheelRows = 3

// Wheel is -1 for a turn of the wheel upwards, 1 for one downwards, or else 0.
func Wheel(mouse tea.MouseMsg) int {
	switch mouse.Button {
	case tea.MouseButtonWheelUp:
		return -1
	case tea.MouseButtonWheelDown:
		return 1
	default:
		return 0
	}
}

// Clicked reports whether the left button went down.
func Clicked(mouse tea.MouseMsg) bool {
	return mouse.Button == tea.MouseButtonLeft && mouse.Action == tea.MouseActionPress
}

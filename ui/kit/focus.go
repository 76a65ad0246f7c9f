package kit

import tea "github.com/charmbracelet/bubbletea"

// DetailFocus is for a screen with a list beside the details of its selected row.
// It says which of the two has the keys.
type DetailFocus struct {
	Reading bool // the details have them
}

// FocusActions are the keys that move between the list and the details.
func (f *DetailFocus) FocusActions(readHelp, listHelp string, hasRow func() bool) []Action {
	return []Action{
		{Keys: Keys("tab", "enter", "right", "l"), Short: "read", Help: readHelp,
			When: func() bool { return hasRow() && !f.Reading }, Do: Do(func() { f.Reading = true })},
		{Keys: Keys("tab", "esc", "left", "h"), Short: "list", Help: listHelp,
			When: func() bool { return f.Reading }, Do: Do(func() { f.Reading = false })},
	}
}

// FollowMouse gives the focus to the side under a click or a turn of the wheel. It calls
// move for the wheel, and click for a click in the list.
func (f *DetailFocus) FollowMouse(c *Context, m tea.MouseMsg, listWidth int, move func(rows int), click func(y int)) {
	wheel := Wheel(m)
	if wheel == 0 && !Clicked(m) {
		return
	}
	if !c.Narrow() {
		f.Reading = m.X >= listWidth
	}
	if wheel != 0 {
		move(wheel)
	} else if !f.Reading {
		click(m.Y)
	}
}

package tui

import (
	"slices"
	"unicode/utf8"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/ui/kit"
	"flowgate/ui/theme"
)

// readKey takes a key. The terminal's answer about its colour arrives as keys too.
func (a *app) readKey(key tea.KeyMsg) tea.Cmd {
	if taken, known, dark := a.background.read(key); taken {
		if known && a.followsTerminal() && dark != a.theme.Dark {
			a.theme = theme.New(dark, a.theme.Profile)
		}
		return nil
	}
	if a.flash = nil; key.Type != tea.KeyRunes || key.Alt || key.Paste {
		return a.press(key)
	}
	// Keys that arrive together come as one message, which is text only in a text field.
	var cmds []tea.Cmd
	for rest := key.Runes; len(rest) > 0; {
		n := 1
		if kit.Typing(a.shown) && a.context().Dialog == nil {
			n = len(rest)
		}
		cmds = append(cmds, a.press(tea.KeyMsg{Type: key.Type, Runes: rest[:n]}), a.announceChanges(nil))
		rest = rest[n:]
	}
	return tea.Batch(cmds...)
}

func (a *app) press(key tea.KeyMsg) tea.Cmd {
	name, c := key.String(), a.context()
	switch {
	case key.Type == tea.KeyCtrlC:
		return tea.Quit
	case a.opening != nil:
		return a.typeAhead(key)
	case a.shown == nil && name == "q":
		return tea.Quit
	case a.shown == nil:
		return nil
	case name == "?" && c.Dialog == nil && blank(a.shown):
		a.help()
		return nil
	}
	return c.Press(a.shown, key, a.fallback()...)
}

func (a *app) typeAhead(key tea.KeyMsg) tea.Cmd {
	switch {
	case key.Type == tea.KeyEsc:
		return a.leave()
	case key.String() == "q" && len(a.opening.typed) == 0:
		return tea.Quit
	}
	a.opening.typed = append(a.opening.typed, key)
	return nil
}

func blank(screen kit.Screen) bool {
	field, ok := screen.(kit.Field)
	return ok && field.Blank()
}

// fallback is the app's actions, less the keys that would be text on this screen.
func (a *app) fallback() []kit.Action {
	return a.reachable(a.actions(), blank(a.shown))
}

// reachable takes from actions the keys that the screen in view reads as text.
func (a *app) reachable(actions []kit.Action, letterBeginsText bool) []kit.Action {
	typing, isBlank := kit.Typing(a.shown), blank(a.shown)
	actions = slices.Clone(actions)
	for i := range actions {
		actions[i].Keys = slices.DeleteFunc(slices.Clone(actions[i].Keys), func(key string) bool {
			if utf8.RuneCountInString(key) > 1 || key == "?" && isBlank {
				return false
			}
			return typing || letterBeginsText && key != "q"
		})
	}
	return actions
}

// link is a part of the header or the key line that can be clicked.
type link struct {
	y, from, to int
	do          func() tea.Cmd
}

func (a *app) mouse(mouse tea.MouseMsg) tea.Cmd {
	c := a.context()
	if kit.Clicked(mouse) {
		a.flash = nil
	}
	switch turn := kit.Wheel(mouse); {
	case a.shown == nil:
		return nil
	case c.Dialog != nil && turn < 0:
		return c.Dialog.Press(tea.KeyMsg{Type: tea.KeyUp})
	case c.Dialog != nil && turn > 0:
		return c.Dialog.Press(tea.KeyMsg{Type: tea.KeyDown})
	case c.Dialog != nil:
		return nil
	}
	for _, l := range a.links {
		if kit.Clicked(mouse) && l.y == mouse.Y && l.from <= mouse.X && mouse.X < l.to {
			return l.do()
		}
	}
	if mouse.Y -= 1 + len(a.banner()); mouse.Y < 0 || mouse.Y >= c.Height {
		return nil
	}
	return a.shown.Update(mouse)
}

package tui

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
)

// background picks the terminal's answer about its colour out from among the
// keys, so that nothing has to wait for it. Bubble Tea reads that answer,
// ESC ] 11;rgb:… BEL, as alt+], some text and ctrl+g or alt+\.
type background struct {
	reading bool
	answer  string
}

// read reports whether a key is part of the answer, and with its last key, what it says.
func (b *background) read(key tea.KeyMsg) (taken, known, dark bool) {
	const opening = "11;rgb"
	switch name, more := key.String(), b.answer+string(key.Runes); {
	case name == "alt+]":
		*b = background{reading: true}
		return true, false, false
	case !b.reading:
		return false, false, false
	case name == "ctrl+g" || name == `alt+\`:
		b.reading = false
		colour := ansi.XParseColor(strings.TrimPrefix(b.answer, "11;"))
		if colour == nil {
			return true, false, false
		}
		red, green, blue, _ := colour.RGBA()
		return true, true, 299*red+587*green+114*blue < 1000*0x8000
	case key.Type == tea.KeyRunes && (strings.HasPrefix(more, opening) || strings.HasPrefix(opening, more)):
		b.answer = more
		return true, false, false
	}
	b.reading = false
	return false, false, false
}

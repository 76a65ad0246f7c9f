// Package theme holds the colours: one accent, three for state, and greys.
package theme

import (
	"io"
	"strconv"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
)

// Palette is a theme's colours as "#rrggbb", for renderers with styles of their own.
type Palette struct {
	Accent, Good, Warn, Bad string
	Dim, Faint              string // quiet text, and borders
	Surface                 string // behind a selected row or a span of code
}

var (
	darkPalette  = Palette{"#a995ff", "#5fd38d", "#f0b95a", "#ff7b86", "#9298a8", "#505566", "#2e3040"}
	lightPalette = Palette{"#6141d6", "#17803d", "#a15c00", "#c9283a", "#646a78", "#b9bdc9", "#eceafa"}
)

// Theme is a set of styles. It never changes: a switch makes a new one, so the
// pointer serves as a cache key, and a command may use it.
type Theme struct {
	Dark    bool
	Profile termenv.Profile // Ascii under NO_COLOR
	Palette Palette

	Plain  lipgloss.Style // the base for any other style
	Bold   lipgloss.Style
	Dim    lipgloss.Style // what matters less
	Faint  lipgloss.Style // borders and rules
	Accent lipgloss.Style // what has the focus, or is under way
	Title  lipgloss.Style // the accent, in bold
	Match  lipgloss.Style // what a search found, and the text cursor

	// The state colours. Use them only beside a glyph, as Mark and Say do.
	Good, Warn, Bad lipgloss.Style
}

// New makes the theme for a background, with the colours that profile allows.
// Without colours it keeps bold, faint and reverse.
func New(dark bool, profile termenv.Profile) *Theme {
	t := &Theme{Dark: dark, Profile: profile, Palette: lightPalette}
	if dark {
		t.Palette = darkPalette
	}
	// A renderer that is told both never asks the terminal.
	renderer := lipgloss.NewRenderer(io.Discard)
	renderer.SetHasDarkBackground(dark)
	renderer.SetColorProfile(min(profile, termenv.ANSI))

	t.Plain = renderer.NewStyle()
	t.Bold, t.Match = t.Plain.Bold(true), t.Plain.Reverse(true)
	t.Accent, t.Good = t.colour(t.Palette.Accent, "5"), t.colour(t.Palette.Good, "2")
	t.Warn, t.Bad = t.colour(t.Palette.Warn, "3"), t.colour(t.Palette.Bad, "1")
	t.Title = t.Accent.Bold(true)
	t.Dim, t.Faint = t.colour(t.Palette.Dim, ""), t.colour(t.Palette.Faint, "")
	if profile >= termenv.ANSI {
		t.Dim, t.Faint = t.Plain.Faint(true), t.Plain.Faint(true)
	}
	return t
}

// colour takes basic on a 16-colour terminal, where the nearest match is often wrong.
func (t *Theme) colour(hex, basic string) lipgloss.Style {
	if t.Profile == termenv.Ascii {
		return t.Plain
	}
	// Given the hex, Lip Gloss would search for the nearest of 256 in every Render.
	nearest, _ := termenv.ANSI256.Color(hex).(termenv.ANSI256Color)
	return t.Plain.Foreground(lipgloss.CompleteColor{TrueColor: hex, ANSI256: strconv.Itoa(int(nearest)), ANSI: basic})
}

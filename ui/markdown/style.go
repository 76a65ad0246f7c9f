package markdown

import (
	"strings"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
	glamour "github.com/charmbracelet/glamour/ansi"
	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"

	"flowgate/ui/theme"
)

// glamourOptions sets no document colour or margin: the text keeps the
// terminal's own colour, and the output stays small.
func glamourOptions(t *theme.Theme) glamour.Options {
	style := glamour.StyleConfig{
		Strong:   glamour.StylePrimitive{Bold: new(true)},
		Emph:     glamour.StylePrimitive{Italic: new(true)},
		LinkText: glamour.StylePrimitive{Underline: new(true)},
	}
	if t.Profile >= termenv.ANSI {
		style.Code.Prefix, style.Code.Suffix = "`", "`"
	} else {
		style.Code.Color, style.Code.BackgroundColor = &t.Palette.Accent, &t.Palette.Surface
	}
	return glamour.Options{Styles: style, ColorProfile: t.Profile, PreserveNewLines: true}
}

// Highlight colours code a line at a time, so that lines can be drawn apart.
// It keeps to the accent and greys, since the other colours mean a state.
func Highlight(t *theme.Theme, source, language string) string {
	lexer := lexers.Get(language)
	if lexer == nil {
		return source
	}
	tokens, err := chroma.Tokenise(chroma.Coalesce(lexer), nil, source)
	if err != nil {
		return source
	}
	var b strings.Builder
	for _, token := range tokens {
		b.WriteString(strings.Join(theme.Paint(tokenStyle(t, token.Type), strings.Split(token.Value, "\n")), "\n"))
	}
	// A lexer may add a final line end.
	lines := strings.Split(b.String(), "\n")
	return strings.Join(lines[:min(len(lines), strings.Count(source, "\n")+1)], "\n")
}

func tokenStyle(t *theme.Theme, token chroma.TokenType) lipgloss.Style {
	switch {
	case token.InCategory(chroma.Comment):
		return t.Dim
	case token.InCategory(chroma.Keyword), token == chroma.NameTag:
		return t.Accent
	case token.InSubCategory(chroma.LiteralString):
		return t.Plain.Italic(true)
	case token == chroma.NameFunction, token == chroma.NameClass:
		return t.Bold
	}
	return t.Plain
}

// under puts a style beneath those that a line already has.
func under(style lipgloss.Style, line string) string {
	const reset = "\x1b[0m"
	return strings.Join(theme.Paint(style, strings.Split(line, reset)), "")
}

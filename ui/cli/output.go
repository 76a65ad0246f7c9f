package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// show prints lines that are safe for a terminal already.
func show(lines ...string) error {
	_, err := fmt.Println(strings.Join(lines, "\n"))
	return failed(err)
}

// say prints one line, whatever its arguments hold.
func say(format string, args ...any) error {
	return show(text.Line(fmt.Sprintf(format, args...)))
}

// warn prints to stderr, where it disturbs no script.
func warn(message string) {
	fmt.Fprintln(os.Stderr, strings.Join(text.Hang("flowgate: ", text.Lines(message)), "\n"))
}

func jsonFlag(cmd *cobra.Command, asJSON *bool) {
	cmd.Flags().BoolVar(asJSON, "json", false, "print JSON")
}

func showJSON(value any) error {
	encoded, err := json.MarshalIndent(value, "", "  ")
	if err == nil {
		err = writeJSON(os.Stdout, encoded)
	}
	return failed(err)
}

// writeJSON ends the line, and escapes what JSON allows but a terminal would
// obey. Those characters occur only inside strings, so the value is the same.
func writeJSON(w io.Writer, encoded []byte) error {
	isControl := func(r rune) bool { return r >= 0x7f && (r <= 0x9f || unicode.Is(unicode.Bidi_Control, r)) }
	safe := make([]byte, 0, len(encoded)+1)
	for i := bytes.IndexFunc(encoded, isControl); i >= 0; i = bytes.IndexFunc(encoded, isControl) {
		r, size := utf8.DecodeRune(encoded[i:])
		safe, encoded = fmt.Appendf(append(safe, encoded[:i]...), `\u%04x`, r), encoded[i+size:]
	}
	_, err := w.Write(append(append(safe, encoded...), '\n'))
	return err
}

func onTerminal() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("TERM") != "dumb"
}

// columns is the terminal's width, or fallback where stdout is none.
func columns(fallback int) int {
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil && width > 0 {
		return width
	}
	return fallback
}

// showDrawn prints what draw makes of a theme, with no styles where they would
// not show. It never asks the terminal for its background, as that can take seconds.
func showDrawn(themeSetting string, draw func(*theme.Theme) []string) error {
	profile := termenv.NewOutput(os.Stdout).EnvColorProfile()
	drawn := strings.Join(draw(theme.New(themeSetting != "light", profile)), "\n")
	if profile == termenv.Ascii {
		drawn = ansi.Strip(drawn)
	}
	return show(drawn)
}

// orEmpty makes JSON show no items as [] and not as null.
func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

package markdown

import (
	"fmt"
	"strings"
	"unicode"
)

// Reveal makes text safe to print without dropping any of it: a control or
// invisible character, which an agent would read, becomes a visible sign.
// Line breaks stay, and tabs become spaces.
func Reveal(s string) string {
	const tab, pictures = 4, 0x2400
	var b strings.Builder
	b.Grow(len(s))
	column := 0
	for _, r := range s {
		column++
		switch {
		case r >= ' ' && r <= '~':
			b.WriteByte(byte(r))
		case r == '\n':
			b.WriteByte('\n')
			column = 0
		case r == '\t':
			b.WriteByte(' ')
			for ; column%tab != 0; column++ {
				b.WriteByte(' ')
			}
		case r < ' ':
			b.WriteRune(pictures + r)
		case invisible(r):
			fmt.Fprintf(&b, "‹U+%04X›", r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// invisible spares the two joiners, which emoji and several scripts are spelled with.
func invisible(r rune) bool {
	return r != '\u200c' && r != '\u200d' && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
}

package doc

import (
	"regexp"
	"sync"
)

// Pattern returns a regular expression that is compiled at its first use, so
// that it costs nothing at start-up.
func Pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

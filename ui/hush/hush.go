// Package hush keeps Bubble Tea's init from asking the terminal for its
// background, which stalls every command for five seconds on a terminal that
// doesn't answer, and swallows typed-ahead keys.
//
// Go runs the inits that are ready in the order of their import paths, so this
// one comes first as long as it imports only os. That is why it must be a package
// of its own: any package that imports Bubble Tea is initialised after it.
package hush

import "os"

var term, wasSet = os.LookupEnv("TERM")

func init() { os.Setenv("TERM", "dumb") }

// Restore puts TERM back. Call it first in main, before any process starts.
func Restore() {
	if wasSet {
		os.Setenv("TERM", term)
	} else {
		os.Unsetenv("TERM")
	}
}

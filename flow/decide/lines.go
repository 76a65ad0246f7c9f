package decide

import (
	"bytes"
	"slices"
	"strings"

	"flowgate/spec/doc"
)

// largeFile is how many added bytes make a file very large.
const largeFile = 5 << 20

// largeChange is the same for all of a change's files together.
const largeChange = 20 << 20

var (
	skipsTest     = doc.Pattern(`\bt\.Skip|\b(it|test|describe|context)\.(skip|only|todo)\b|\b[xf](it|describe)\(|#\[ignore|mark\.(skip|xfail)|pytest\.skip\(|unittest\.skip|@Disabled|@Ignore|func TestMain\(`)
	rustAssertion = doc.Pattern(`^\s*(#\[(\w+::)?test\]|assert(_eq|_ne)?!)`)
	// skipWords are what skipsTest can't match without. Looking for them first keeps a long diff quick.
	skipWords = [][]byte{[]byte("kip"), []byte("only"), []byte("todo"), []byte("it("), []byte("describe("), []byte("gnore"), []byte("xfail"), []byte("@Disabled"), []byte("TestMain")}
)

// LineDoubts finds the doubts that only the changed lines show. It is given the
// whole diff a line at a time, however little of that the journal keeps.
type LineDoubts struct {
	added                     map[string]int // bytes, by file
	total                     int
	weakened, large, withKeys []string
}

// See takes one added or removed line of a file.
func (d *LineDoubts) See(path string, added bool, text []byte) {
	note := func(paths *[]string) {
		if n := len(*paths); n == 0 || (*paths)[n-1] != path {
			*paths = append(*paths, path)
		}
	}
	if !added {
		if strings.HasSuffix(path, ".rs") && rustAssertion().Match(text) {
			note(&d.weakened)
		}
		return
	}
	if d.added == nil {
		d.added = map[string]int{}
	}
	d.total += len(text) + 1
	if d.added[path] += len(text) + 1; d.added[path] > largeFile {
		note(&d.large)
	}
	if slices.ContainsFunc(skipWords, func(word []byte) bool { return bytes.Contains(text, word) }) && skipsTest().Match(text) {
		note(&d.weakened)
	}
	if bytes.Contains(text, []byte("PRIVATE KEY-----")) {
		note(&d.withKeys)
	}
}

// Doubts lists what was found.
func (d *LineDoubts) Doubts() (doubts []string) {
	for _, kind := range []struct {
		what  string
		paths []string
	}{
		{"the diff skips a test or removes an assertion", d.weakened},
		{"over 5 MiB was added to a file", d.large},
		{"a private key was added", d.withKeys},
	} {
		if len(kind.paths) > 0 {
			doubts = append(doubts, kind.what+": "+listSome(kind.paths))
		}
	}
	if d.total > largeChange && len(d.large) == 0 {
		doubts = append(doubts, "over 20 MiB was added")
	}
	return doubts
}

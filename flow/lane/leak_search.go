package lane

import (
	"bytes"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

	"flowgate/flow/git"
)

// leakSearch looks for secrets in a change, line by line.
type leakSearch struct {
	sought  []*sought
	longest int    // of all the texts that it looks for
	line    []byte // the present line, without zero bytes
	joined  []byte // that line after the end of those before it, since base64 is often wrapped
}

// sought is a secret, and the worst place in which it was found so far.
type sought struct {
	leak    Leak // In is empty until it is found
	value   []byte
	encoded [][]byte
}

func newLeakSearch(secrets []Secret) *leakSearch {
	// A shorter value's base64 could turn up by chance in a large encoded file.
	const shortestEncoded = 8
	search := &leakSearch{}
	for _, secret := range secrets {
		s := &sought{leak: Leak{Secret: secret}, value: []byte(secret.Value)}
		if len(s.value) >= shortestEncoded && secret.certain(nil) {
			s.encoded = base64Forms(s.value)
			if escaped := url.QueryEscape(secret.Value); escaped != secret.Value {
				s.encoded = append(s.encoded, []byte(escaped))
			}
		}
		const longestEscape = len("%2F")
		search.sought, search.longest = append(search.sought, s), max(search.longest, longestEscape*len(s.value))
	}
	return search
}

// base64Forms returns the characters that encode a value wherever it stands in a longer text.
// Base64 takes three bytes at a time, so there are three forms. Each leaves out the
// characters at its ends that also depend on the value's neighbours.
func base64Forms(value []byte) (forms [][]byte) {
	for before := range 3 {
		encoded := base64.StdEncoding.AppendEncode(nil, append(make([]byte, before), value...))
		forms = append(forms, encoded[(before*8+5)/6:(before+len(value))*8/6])
	}
	return forms
}

func (search *leakSearch) inName(path string) {
	for _, s := range search.sought {
		if value := s.leak.Value; strings.Contains(path, value) && s.leak.certain(nil) {
			s.leak.In, s.leak.Certain = "the name of "+strings.ReplaceAll(path, value, "…"), true
		}
	}
}

func (search *leakSearch) inLine(l git.Line) {
	if !l.Added {
		return
	}
	if !l.Continued { // otherwise a value may span two pieces of a long line
		search.line = search.line[:0]
	}
	text := l.Text
	if bytes.IndexByte(text, 0) >= 0 {
		text = bytes.ReplaceAll(text, []byte{0}, nil) // what is left of UTF-16 is the plain text
	}
	search.line, search.joined = search.afterEndOf(search.line, text), search.afterEndOf(search.joined, bytes.TrimSpace(text))
	for _, s := range search.sought {
		switch {
		case s.leak.Certain:
		case bytes.Contains(search.line, s.value):
			s.leak.In, s.leak.Certain = l.Path, s.leak.certain(search.line)
		case slices.ContainsFunc(s.encoded, func(form []byte) bool { return bytes.Contains(search.joined, form) }):
			s.leak.In, s.leak.Certain = l.Path, true
		}
	}
}

// afterEndOf keeps as much of a buffer's end as could begin a secret, and appends a text.
func (search *leakSearch) afterEndOf(buffer, text []byte) []byte {
	return append(append(buffer[:0], buffer[max(0, len(buffer)-search.longest):]...), text...)
}

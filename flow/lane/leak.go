package lane

import (
	"bytes"
	"context"
	"path"
	"strings"

	"flowgate/flow/git"
	"flowgate/spec/doc"
	"flowgate/state"
)

// Leak is a value of an included file that a change adds to the repository.
type Leak struct {
	Secret
	In string // the changed file
	// Certain is false for a value that may be an ordinary word or address, such as "development".
	Certain bool
}

// String names the value without showing it.
func (l Leak) String() string {
	if l.Key == "" {
		return l.In + " holds a line of " + l.File
	}
	return l.In + " holds the value of " + l.Key + " in " + l.File
}

// FindLeaks reads the whole change between two commits for the included files' values and our environment's
// credentials: as they are, in UTF-16, base64 or a URL's escapes, and in the names of new files.
// A value that the first commit holds already is no secret.
func (p *Pool) FindLeaks(ctx context.Context, from, to string) (leaks []Leak, err error) {
	search := newLeakSearch(append(p.IncludedValues(), environmentSecrets()...))
	if len(search.sought) == 0 {
		return nil, nil
	}
	diff, err := p.repo.Changes(ctx, from, to, 0)
	if err != nil {
		return nil, err
	}
	for _, change := range diff.Files {
		if change.Status == git.Added {
			search.inName(change.Path)
		}
	}
	if err := p.repo.ChangedLines(ctx, from, to, search.inLine); err != nil {
		return nil, err
	}
	for _, s := range search.sought {
		if s.leak.In == "" {
			continue
		}
		// Git takes each line as a text to look for.
		known, err := p.repo.Holds(ctx, from, string(bytes.Join(append(s.encoded, s.value), []byte("\n"))))
		if err != nil {
			return nil, err
		}
		if !known {
			leaks = append(leaks, s.leak)
		}
	}
	return leaks, nil
}

// certain reports whether a line that holds the value has surely taken it from the included file.
// A value that honest work could also hold, such as a model's name or a port, is not certain.
func (s Secret) certain(line []byte) bool {
	const shortestPassphrase = 16
	ordinary := ordinaryValue().MatchString(s.Value) && !login().MatchString(s.Value)
	switch {
	case passwordName().MatchString(s.Key) && (!ordinary || !noPassword().MatchString(s.Value)):
		return !plainValue().MatchString(s.Value) || len(s.Value) >= shortestPassphrase || bytes.Contains(line, []byte(s.Key))
	case ordinary:
		return false
	case secretName().MatchString(s.Key) || strings.Contains(path.Base(s.File), ".env"):
		return true
	}
	// Other included files may be code or data, whose lines are mostly not secret.
	return token().MatchString(s.Value) && strings.ContainsAny(s.Value, "0123456789")
}

const (
	word = `(?:[A-Z]?[a-z]{1,15}|[A-Z]{1,15}|v?\d{1,6})`
	// term also admits names such as "sqlite3", "4o" and "MyShop", and numbers such as a date or a size.
	term = `(?:` + word + `\d{0,4}|\d{1,3}[a-z]{1,2}|(?:[A-Z][a-z]{1,15}){2,3}|\d{1,10})`
)

var (
	// secretName may belong to a secret, or to a setting about one, such as AUTH_URL.
	secretName = doc.Pattern(`(?i)key|token|secret|pass|pw|phrase|credential|auth|bearer|basic|private|salt`)
	// passwordName belongs to the secret itself.
	passwordName = doc.Pattern(`(?i)(?:key|token|pass|pwd?|credentials?|auth|bearer|basic|salt)[_\d]*$|secret|passw|phrase`)
	// plainValue is a few words and small numbers, as in a host's name, a path or a local address.
	plainValue = doc.Pattern(`^[./]*` + word + `(?:[ ._/:,-]+` + word + `){0,7}/?$`)
	// ordinaryValue is terms and punctuation, with nothing that looks generated. It is too wide to clear a value with a password's name.
	ordinaryValue = doc.Pattern(`^[\W_]*(?:` + term + `(?:[\W_]+|$))*$`)
	// noPassword is an address, a path, a reference to another variable, or the line around a PEM key.
	noPassword = doc.Pattern(`^(?:\w+:/|\.*)/|^\$\{?\w+\}?$|^-----[A-Z ]+-----$`)
	login      = doc.Pattern(`:[^/]+@`)
	token      = doc.Pattern(`^[\w+/=.:@~-]{16,}$`)
)

// LeakFailure is the failure of work that is certain to hold a secret, or nil.
func LeakFailure(leaks []Leak) *state.Failure {
	var certain []string
	for _, leak := range leaks {
		if leak.Certain {
			certain = append(certain, leak.String())
		}
	}
	if len(certain) == 0 {
		return nil
	}
	return &state.Failure{
		Cause: state.CauseSecret, Summary: certain[0] + ", which must never be committed",
		Output: strings.Join(certain, "\n") + "\nRead such a value from the environment, and put a made-up one in examples and tests.",
	}
}

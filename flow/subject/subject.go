// Package subject words the first line of a commit in a repository's own style,
// and finds other wordings for one that a commit-msg hook has refused.
package subject

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"flowgate/spec/doc"
)

// Subject is what a commit has to say, apart from its style.
type Subject struct {
	Written string   // as the plan or flowgate has it
	Given   bool     // Written is not ours to restyle unless a hook refuses it
	Type    string   // its type as a conventional commit, if Written names none
	Text    string   // what a restyled subject says, if not the same as Written
	Paths   []string // the files that the commit changes, which suggest a scope
}

// Form is one way to word a subject. The zero Form is the bare description.
type Form struct {
	Typed  bool     `json:"typed,omitzero"`  // it begins as in "fix: " or "fix(web): "
	Types  []string `json:"types,omitzero"`  // those that are allowed; empty if any is
	Scopes []string `json:"scopes,omitzero"` // those to choose from
	Scoped bool     `json:"scoped,omitzero"` // it has a scope even where none fits
	Area   bool     `json:"area,omitzero"`   // it begins with the part of the project, as in "net/http: "
	Ticket string   `json:"ticket,omitzero"` // what surrounds a leading ticket's id, as in "[%s] "
	Case   Case     `json:"case,omitzero"`
	Limit  int      `json:"limit,omitzero"` // in characters; 0 if there is none
}

// Case is how a description is capitalised.
type Case string

// The cases. With none, the description stays as it is.
const (
	LowerFirst Case = "lower-first"
	Lower      Case = "lower"
	UpperFirst Case = "upper-first"
)

var conventional = doc.Pattern(`^(feat|fix|docs|chore|refactor|test|perf|build|ci|style|revert)(?:\(([^()]+)\))?(!?): +(\S.*)$`)

// parts is a subject taken apart.
type parts struct{ kind, scope, breaking, text string }

func (s Subject) parts() parts {
	if m := conventional().FindStringSubmatch(s.Written); m != nil {
		return parts{m[1], m[2], m[3], cmp.Or(s.Text, m[4])}
	}
	p := parts{kind: s.Type, text: cmp.Or(s.Text, s.Written)}
	if p.kind == "" {
		first, _, _ := strings.Cut(strings.ToLower(s.Written), " ")
		p.kind = cmp.Or(map[string]string{"fix": "fix", "document": "docs", "test": "test", "refactor": "refactor"}[first], "feat")
	}
	return p
}

// Word writes a subject in a form. Ticket is the id of the work's ticket, if it has one.
func (f Form) Word(s Subject, ticket string) string {
	p, prefix := s.parts(), ""
	if f.Ticket != "" && ticket != "" && !strings.Contains(p.text, ticket) {
		prefix = strings.Replace(f.Ticket, "%s", ticket, 1)
	}
	switch area := cmp.Or(f.scope(p, s.Paths), commonFolder(s.Paths)); {
	case f.Typed:
		if prefix += f.kind(p.kind); f.scope(p, s.Paths) != "" {
			prefix += "(" + f.scope(p, s.Paths) + ")"
		}
		prefix += p.breaking + ": "
	case f.Area && area != "":
		prefix += area + ": "
	}
	return shorten(prefix+f.Case.apply(strings.TrimRight(p.text, ". ")), f.Limit)
}

func (f Form) kind(wanted string) string {
	for _, kind := range []string{wanted, "chore"} {
		if len(f.Types) == 0 || slices.Contains(f.Types, kind) {
			return kind
		}
	}
	return f.Types[0]
}

// scope picks the subject's own scope if that is allowed, or else one that names a folder of its files.
func (f Form) scope(p parts, paths []string) string {
	for _, name := range append([]string{p.scope}, folders(paths)...) {
		if slices.Contains(f.Scopes, name) {
			return name
		}
	}
	if f.Scoped && len(f.Scopes) > 0 {
		return f.Scopes[0]
	}
	return ""
}

// folders lists the names of the folders on the way to some files.
func folders(paths []string) (names []string) {
	for _, path := range paths {
		elements := strings.Split(path, "/")
		names = append(names, elements[:len(elements)-1]...)
	}
	return names
}

// commonFolder is the deepest folder that holds all the files, or "".
func commonFolder(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	common := folders(paths[:1])
	for len(common) > 0 && slices.ContainsFunc(paths, func(path string) bool { return !strings.HasPrefix(path, strings.Join(common, "/")+"/") }) {
		common = common[:len(common)-1]
	}
	return strings.Join(common, "/")
}

func (c Case) apply(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	word, _, _ := strings.Cut(text[size:], " ")
	switch {
	case c == Lower:
		return strings.ToLower(text)
	case text == "" || word != strings.ToLower(word):
		return text // it begins with a name, such as API or iOS
	case c == LowerFirst:
		return string(unicode.ToLower(first)) + text[size:]
	case c == UpperFirst:
		return string(unicode.ToUpper(first)) + text[size:]
	}
	return text
}

// shorten cuts a line to a limit, between words where it can.
func shorten(line string, limit int) string {
	letters := []rune(line)
	if limit == 0 || len(letters) <= limit {
		return line
	}
	line = string(letters[:limit])
	if space := strings.LastIndex(string(letters[:limit+1]), " "); space > len(line)/2 {
		line = line[:space]
	}
	return strings.TrimRight(line, " .,;:")
}

package experience

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"flowgate/spec/doc"
)

// Kind is what sort of thing an entry teaches.
type Kind string

// The kinds of entry. Ids start with P, A, L and, for a planning pattern, P again.
const (
	Pattern     Kind = "pattern"
	AntiPattern Kind = "anti-pattern"
	Lesson      Kind = "lesson"
	Planning    Kind = "planning"
)

var kinds = []Kind{Pattern, AntiPattern, Lesson, Planning}

func (k Kind) letter() string { return strings.ToUpper(string(k[:1])) }

// Entry is one thing that a run learned.
type Entry struct {
	ID             string   `yaml:"id" json:"id"`
	Kind           Kind     `yaml:"kind" json:"kind"`
	Title          string   `yaml:"title" json:"title"`
	Body           string   `yaml:"-" json:"body"`
	Track          string   `yaml:"track,omitempty" json:"track,omitempty"`
	Task           string   `yaml:"task,omitempty" json:"task,omitempty"`
	Tech           []string `yaml:"tech,omitempty,flow" json:"tech,omitempty"`
	Files          []string `yaml:"files,omitempty" json:"files,omitempty"`
	FailureContext string   `yaml:"failure_context,omitempty" json:"failure_context,omitempty"`
	Seen           int      `yaml:"seen" json:"seen"` // how many times it was learned
}

func (e Entry) clone() Entry {
	e.Tech, e.Files = slices.Clone(e.Tech), slices.Clone(e.Files)
	return e
}

// cleaned returns e as it would be after being written and read back.
func (e Entry) cleaned() (Entry, error) {
	if !slices.Contains(kinds, e.Kind) {
		return e, fmt.Errorf("its kind is %q: use pattern, anti-pattern, lesson or planning", e.Kind)
	}
	e.Body = strings.TrimSpace(doc.Text([]byte(e.Body)))
	firstLine, _, _ := strings.Cut(e.Body, "\n")
	e.Title = strings.Join(strings.Fields(cmp.Or(strings.TrimSpace(e.Title), firstLine)), " ")
	if e.Title == "" {
		return e, errors.New("it has neither a title nor a body")
	}
	e.Seen = max(e.Seen, 1)
	return e.clone(), nil
}

// frontMatter is an entry's front matter, with the keys that a person added.
type frontMatter struct {
	Entry `yaml:",inline"`
	Other map[string]yaml.Node `yaml:",inline"`
}

func parse(text string) (frontMatter, error) {
	var m frontMatter
	head, body, ok := doc.SplitFrontMatter(text)
	switch {
	case hasConflict(text):
		return m, errors.New("it has a merge conflict: resolve it")
	case !ok:
		return m, errors.New(`it has no front matter between "---" lines`)
	}
	err := yaml.Unmarshal([]byte(head), &m)
	if err != nil {
		return m, err
	}
	m.Body = body
	m.Entry, err = m.cleaned()
	return m, err
}

func (m frontMatter) markdown() (string, error) {
	head, err := yaml.Marshal(m)
	return strings.TrimSpace("---\n"+string(head)+"---\n\n"+m.Body) + "\n", err
}

func hasConflict(text string) bool {
	return strings.Contains("\n"+text, "\n<<<<<<< ") && strings.Contains(text, "\n>>>>>>> ")
}

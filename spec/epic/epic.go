// Package epic reads an epic: a goal too large for one spec, divided into specs
// that depend on one another.
package epic

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flowgate/spec"
	"flowgate/spec/doc"
)

// Epic is a vision and the specs that deliver it, in the file's order.
type Epic struct {
	Name   string
	Vision string
	Specs  []Spec
}

// Spec is one part of an epic.
type Spec struct {
	Name       string // fit for a folder and a branch
	Goal       string
	Boundaries string
	Interfaces string
	Depends    []string // the names of specs in this epic
	Text       string   // all that the epic says about it

	line    int
	number  int
	unknown []string // dependencies that name no spec here
	outside []string // dependencies numbered before the epic's first spec
}

// Status is how far a spec of an epic has come.
type Status string

// A spec is blocked until all that it depends on is done.
const (
	Done    Status = "done"
	Started Status = "started"
	Ready   Status = "ready"
	Blocked Status = "blocked"
)

// Statuses returns the status of each of e.Specs, in their order.
func (e Epic) Statuses(done, started func(name string) bool) []Status {
	statuses := make([]Status, len(e.Specs))
	for i, s := range e.Specs {
		switch {
		case done(s.Name):
			statuses[i] = Done
		case started(s.Name):
			statuses[i] = Started
		case len(s.Awaited(done)) > 0:
			statuses[i] = Blocked
		default:
			statuses[i] = Ready
		}
	}
	return statuses
}

// Awaited lists the dependencies that are not done, and those that never can be.
func (s Spec) Awaited(done func(name string) bool) []string {
	awaited := slices.DeleteFunc(slices.Clone(s.Depends), done)
	for _, name := range s.unknown {
		awaited = append(awaited, name+" (no spec of this epic)")
	}
	return awaited
}

// Context returns what the agents of one spec need from its epic, in under
// 20 KiB: the vision, the spec's own part, the interfaces that it builds on,
// and the goals that belong to others. It is empty for a name that the epic lacks.
func (e Epic) Context(name string) string {
	at := slices.IndexFunc(e.Specs, func(s Spec) bool { return s.Name == name })
	if at < 0 {
		return ""
	}
	own := e.Specs[at]
	var interfaces, others, out strings.Builder
	for _, s := range e.Specs {
		if s.Name != name {
			fmt.Fprintf(&others, "- %s: %s\n", s.Name, truncate(strings.Join(strings.Fields(s.Goal), " "), 240))
		}
		if s.Interfaces != "" && slices.Contains(own.Depends, s.Name) {
			fmt.Fprintf(&interfaces, "From %s:\n\n%s\n\n", s.Name, truncate(s.Interfaces, max(256, 6000/len(own.Depends))))
		}
	}
	fmt.Fprintf(&out, "This spec, %s, is one part of the epic %q.\n", name, truncate(e.Name, 200))
	part := func(title, text string, limit int) {
		if text = strings.TrimSpace(text); text != "" {
			fmt.Fprintf(&out, "\n**%s**\n\n%s\n", title, truncate(text, limit))
		}
	}
	part("The epic's vision", e.Vision, 2000)
	part("This spec", own.Text, 7000)
	part("Interfaces that it builds on", interfaces.String(), 7000)
	part("The other specs, whose work is not this one's", others.String(), 3000)
	return out.String()
}

// truncate shortens text to about limit bytes, and closes a code block that it cuts.
func truncate(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	text = strings.ToValidUTF8(text[:limit], "") + " …"
	return doc.CloseFence(text)
}

// Path returns the file of the epic with this name.
func Path(root, name string) string { return filepath.Join(spec.EpicsDir(root), name, "epic.md") }

// List returns the names of a repository's epics, sorted.
func List(root string) ([]string, error) {
	folders, err := os.ReadDir(spec.EpicsDir(root))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list epics: %w", err)
	}
	var names []string
	for _, folder := range folders {
		if _, err := os.Stat(Path(root, folder.Name())); err == nil && spec.IsName(folder.Name()) {
			names = append(names, folder.Name())
		}
	}
	return names, nil
}

// Package index keeps a summary of each spec under specs/.index, so that
// listing specs reads no document and folds no journal.
//
// The index is derived: losing any of it costs only time. Each spec has its
// own file, so coordinators never write the same one.
package index

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"flowgate/spec"
	"flowgate/spec/words"
)

// Entry is the summary of one spec.
type Entry struct {
	Name     string    `json:"name"`
	Goal     string    `json:"goal,omitzero"`
	Phase    string    `json:"phase,omitzero"`
	Branch   string    `json:"branch,omitzero"`
	Tip      string    `json:"tip,omitzero"` // of the branch, when this was true
	Epic     string    `json:"epic,omitzero"`
	Plan     string    `json:"plan,omitzero"` // absolute, or relative to the repository
	Done     int       `json:"done"`
	Total    int       `json:"total"`
	Waiting  string    `json:"waiting,omitzero"` // what a person is needed for
	Finished bool      `json:"finished"`
	Updated  time.Time `json:"updated,omitzero"`
}

// Put stores e with the present size and time of the spec's files, so call it after writing them.
func Put(root string, e Entry) error {
	if !spec.IsName(e.Name) {
		return fmt.Errorf("index a spec: %q is not a spec's name", e.Name)
	}
	if err := save(root, record{e, specStamp(root, e.Name) + planStamp(root, e.Plan)}); err != nil {
		return fmt.Errorf("index %s: %w", e.Name, err)
	}
	return nil
}

// List returns every spec that has a folder or is named in extra, most
// recently updated first. It calls derive for each whose entry is missing,
// damaged or out of date, and forgets specs that are gone. When derive fails
// for some, the rest are returned beside the error.
func List(root string, derive func(name string) (Entry, error), extra []string) ([]Entry, error) {
	names, err := spec.Names(root)
	if err != nil {
		return nil, fmt.Errorf("list specs: %w", err)
	}
	names = slices.DeleteFunc(append(names, extra...), func(name string) bool { return !spec.IsName(name) })
	slices.Sort(names)
	names = slices.Compact(names)
	prune(root, names)

	var entries []Entry
	var errs []error
	for _, name := range names {
		if e, err := current(root, name, derive); err != nil {
			errs = append(errs, fmt.Errorf("read spec %s: %w", name, err))
		} else {
			entries = append(entries, e)
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return b.Updated.Compare(a.Updated) })
	return entries, errors.Join(errs...)
}

func current(root, name string, derive func(string) (Entry, error)) (Entry, error) {
	// Stamp before deriving: an edit made meanwhile must show next time.
	stamp := specStamp(root, name)
	if r, ok := load(root, name); ok && r.Stamp == stamp+planStamp(root, r.Plan) {
		return r.Entry, nil
	}
	e, err := derive(name)
	if err != nil {
		return e, err
	}
	e.Name = name
	_ = save(root, record{e, stamp + planStamp(root, e.Plan)}) // a read-only checkout can still be listed
	return e, nil
}

// Related returns up to five specs that are about the same things as a goal,
// closest first: they share two subjects with it, or one that is in their name.
func Related(entries []Entry, goal string) []Entry {
	const most = 5
	// Half of all specs are named after what they do to their subject.
	verbs := []string{"fix", "bug", "build", "create", "implement", "refactor", "update", "remove", "support", "修复", "重构"}
	subjects := slices.DeleteFunc(words.Subjects(goal), func(word string) bool { return slices.Contains(verbs, word) })
	scores := map[string]int{}
	var related []Entry
	for _, e := range entries {
		inName := len(words.Shared(words.Subjects(e.Name), subjects))
		if score := inName + len(words.Shared(words.Subjects(e.Name+" "+e.Goal), subjects)); score >= 2 {
			scores[e.Name] = score
			related = append(related, e)
		}
	}
	slices.SortStableFunc(related, func(a, b Entry) int { return cmp.Compare(scores[b.Name], scores[a.Name]) })
	return related[:min(len(related), most)]
}

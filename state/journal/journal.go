// Package journal keeps a spec's events on disk, one JSON object a line, under
// the git directory. One Writer appends; any number of Readers follow.
package journal

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"flowgate/state"
)

// Version is the format that this program writes, and the newest that it reads.
const Version = 1

// header is a journal's first line.
type header struct {
	Version int `json:"flowgate_journal"`
}

// Dir is the folder of one spec's journal, lock and logs.
type Dir string

// In returns a spec's folder in a repository's common git directory.
func In(gitDir, name string) Dir {
	return Dir(filepath.Join(gitDir, "flowgate", url.PathEscape(name)))
}

// Names lists the specs that have a journal.
func Names(gitDir string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(gitDir, "flowgate"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		if name, err := url.PathUnescape(entry.Name()); err == nil && In(gitDir, name).Exists() {
			names = append(names, name)
		}
	}
	return names, nil
}

// File is the path of a file in the folder.
func (d Dir) File(name string) string { return filepath.Join(string(d), name) }

// Path is the journal's own path.
func (d Dir) Path() string { return d.File("journal.jsonl") }

// Exists reports whether the spec has a journal.
func (d Dir) Exists() bool {
	_, err := os.Stat(d.Path())
	return err == nil
}

// Spec reads what the journal's first event fixed.
func (d Dir) Spec() (state.Spec, error) {
	r, err := d.Read()
	if err != nil {
		return state.Spec{}, err
	}
	defer r.Close()
	events, err := r.Next(ToEnd)
	if err != nil {
		return state.Spec{}, err
	}
	s, err := state.Fold(events[:min(1, len(events))])
	return s.Spec, cmp.Or(err, begun(d, s))
}

func begun(d Dir, s *state.State) error {
	if len(s.Documents) == 0 {
		return fmt.Errorf("%s holds no spec; to resume from the documents and their ticks, move it away", d.Path())
	}
	return nil
}

// Load folds the journal as it stands.
func (d Dir) Load() (*state.State, error) {
	s, _, err := d.load()
	return s, err
}

// load also returns where the last whole event ends.
func (d Dir) load() (*state.State, int64, error) {
	r, err := d.Read()
	if err != nil {
		return nil, 0, err
	}
	defer r.Close()
	s := new(state.State)
	for {
		events, err := r.Next(ToEnd)
		if err != nil || len(events) == 0 {
			return s, r.offset, cmp.Or(err, begun(d, s))
		}
		if err := s.Apply(events...); err != nil {
			return nil, 0, fmt.Errorf("%s: %w", d.Path(), err)
		}
	}
}

// Package experience keeps what runs have learned: one Markdown file for each
// pattern, anti-pattern or lesson, listed in index.md and matched by keyword.
//
// The library is committed, and so is changed on several branches at once. Ids
// come from an entry's words and not from a counter, and file names carry the
// title, so that two branches seldom write the same file.
package experience

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"flowgate/spec/doc"
)

// Library is an experience folder, read into memory. It is safe for concurrent use.
type Library struct {
	dir string

	mu     sync.RWMutex
	byID   map[string]*record
	byTerm map[string]map[*record]bool // subject or path → its entries
	files  map[string]loaded
}

// loaded is a file as it was last read: an entry, or the reason that it is none.
type loaded struct {
	info    fs.FileInfo
	record  *record
	problem error
}

// File is one of a library's files. Name is relative to its folder.
type File struct {
	Name string
	Data []byte
}

// Open reads the library in dir; a missing folder is an empty library. It
// writes only to rebuild an index.md that a merge left conflicted.
func Open(dir string) (*Library, error) {
	l := &Library{
		dir: dir, byID: map[string]*record{}, byTerm: map[string]map[*record]bool{},
		files: map[string]loaded{},
	}
	if err := l.refresh(); err != nil {
		return nil, err
	}
	if index, err := doc.Read(filepath.Join(dir, indexFile)); err == nil && hasConflict(doc.Text(index)) {
		if err := l.writeIndex(); err != nil {
			return nil, err
		}
	}
	return l, nil
}

// Entries returns every entry, by kind and then by id.
func (l *Library) Entries() []Entry {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return entriesOf(l.sorted())
}

// Damaged names each file that could not be read as an entry, and why. Such
// files are left as they are.
func (l *Library) Damaged() []error {
	l.mu.RLock()
	defer l.mu.RUnlock()
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(l.files)) {
		if err := l.files[name].problem; err != nil {
			problems = append(problems, fmt.Errorf("%s is skipped: %w", filepath.Join(l.dir, name), err))
		}
	}
	return problems
}

// Entry finds an entry by its id.
func (l *Library) Entry(id string) (Entry, bool) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	if r := l.byID[id]; r != nil {
		return r.Entry, true
	}
	return Entry{}, false
}

// Files returns what a commit of some entries should hold: their files, and the index.
func (l *Library) Files(ids []string) ([]File, error) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	names := []string{attributesFile, indexFile}
	for _, id := range ids {
		if r := l.byID[id]; r != nil && !slices.Contains(names, r.file) {
			names = append(names, r.file)
		}
	}
	var files []File
	for _, name := range names {
		data, err := os.ReadFile(filepath.Join(l.dir, name))
		if err == nil {
			files = append(files, File{name, data})
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return files, nil
}

// refresh catches up with the folder, so that a change never undoes what a
// person or another process did since.
func (l *Library) refresh() error {
	listing, err := os.ReadDir(l.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("read the experience library: %w", err)
	}
	present := map[string]fs.FileInfo{}
	for _, file := range listing {
		if info, err := file.Info(); err == nil && isEntryFile(info) {
			present[file.Name()] = info
		}
	}
	for name, old := range l.files {
		if now := present[name]; now == nil || now.Size() != old.info.Size() || !now.ModTime().Equal(old.info.ModTime()) {
			l.forget(name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(present)) {
		if _, known := l.files[name]; !known {
			l.load(present[name])
		}
	}
	return nil
}

func isEntryFile(info fs.FileInfo) bool {
	name := info.Name()
	return info.Mode().IsRegular() && filepath.Ext(name) == ".md" && name[0] != '.' && name != indexFile && name != "README.md"
}

func (l *Library) load(info fs.FileInfo) {
	raw, err := doc.Read(filepath.Join(l.dir, info.Name()))
	var m frontMatter
	if err == nil {
		m, err = parse(doc.Text(raw))
	}
	if err != nil {
		l.files[info.Name()] = loaded{info: info, problem: err}
		return
	}
	// Two branches can pick one id. Both entries stay, the later under another.
	if m.ID == "" || l.byID[m.ID] != nil {
		m.ID = l.newID(m.Entry)
	}
	l.remember(info, m)
}

func (l *Library) remember(info fs.FileInfo, m frontMatter) {
	r := newRecord(info.Name(), m)
	l.files[r.file] = loaded{info: info, record: r}
	l.byID[r.ID] = r
	for term := range r.weights {
		if l.byTerm[term] == nil {
			l.byTerm[term] = map[*record]bool{}
		}
		l.byTerm[term][r] = true
	}
}

func (l *Library) forget(name string) {
	if r := l.files[name].record; r != nil {
		delete(l.byID, r.ID)
		for term := range r.weights {
			delete(l.byTerm[term], r)
		}
	}
	delete(l.files, name)
}

func (l *Library) sorted() []*record {
	return slices.SortedFunc(maps.Values(l.byID), func(a, b *record) int {
		if a.Kind != b.Kind {
			return slices.Index(kinds, a.Kind) - slices.Index(kinds, b.Kind)
		}
		return strings.Compare(a.ID, b.ID)
	})
}

func entriesOf(records []*record) []Entry {
	var entries []Entry
	for _, r := range records {
		entries = append(entries, r.clone())
	}
	return entries
}

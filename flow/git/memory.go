package git

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Memory is something that flowgate has learned about a repository, kept for later
// specs. It is in the git directory, so it never comes with a clone, and no lane can write it.
type Memory[T any] struct{ file string }

// MemoryOf returns the memory with a name.
func MemoryOf[T any](r *Repo, name string) Memory[T] {
	return Memory[T]{filepath.Join(r.CommonDir, "flowgate-memory", url.PathEscape(name)+".json")}
}

// Load reports false if nothing readable is stored.
func (m Memory[T]) Load() (value T, ok bool) {
	data, err := os.ReadFile(m.file)
	if err != nil || json.Unmarshal(data, &value) != nil {
		return *new(T), false
	}
	return value, true
}

// Store replaces what is stored.
func (m Memory[T]) Store(value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(m.file), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(m.file, data, 0o600)
}

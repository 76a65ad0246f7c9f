package job

import (
	"maps"
	"sync"
)

// Table is a map that is safe for concurrent use by jobs and the coordinator.
type Table[V any] struct {
	mu     sync.Mutex
	values map[string]V
}

// Set stores a value.
func (t *Table[V]) Set(key string, value V) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.values == nil {
		t.values = map[string]V{}
	}
	t.values[key] = value
}

// Take removes a value, and returns it.
func (t *Table[V]) Take(key string) (V, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	value, ok := t.values[key]
	delete(t.values, key)
	return value, ok
}

// All returns a copy of the map.
func (t *Table[V]) All() map[string]V {
	t.mu.Lock()
	defer t.mu.Unlock()
	return maps.Clone(t.values)
}

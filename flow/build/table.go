package build

import (
	"maps"
	"sync"
)

// table is a map that jobs and the coordinator share.
type table[V any] struct {
	mu     sync.Mutex
	values map[string]V
}

func (t *table[V]) set(key string, value V) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.values == nil {
		t.values = map[string]V{}
	}
	t.values[key] = value
}

func (t *table[V]) take(key string) (V, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	value, ok := t.values[key]
	delete(t.values, key)
	return value, ok
}

func (t *table[V]) all() map[string]V {
	t.mu.Lock()
	defer t.mu.Unlock()
	return maps.Clone(t.values)
}

package specfiles

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
)

// saveDelay is how long a save gets to finish: editors write in several steps.
const saveDelay = 60 * time.Millisecond

// Watch picks up a person's edits as they are saved, until ctx ends.
func (f *Files) Watch(ctx context.Context) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	defer watcher.Close()
	documents := map[string]bool{}
	for _, gate := range f.spec.Gates {
		path := Path(f.repo.Root, gate.Path)
		documents[path] = true
		// The folder is watched, because a save often replaces the file.
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := watcher.Add(filepath.Dir(path)); err != nil {
			return err
		}
	}
	saved := time.NewTimer(0)
	defer saved.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case err := <-watcher.Errors:
			return err
		case change := <-watcher.Events:
			if documents[change.Name] {
				saved.Reset(saveDelay)
			}
		case <-saved.C:
			if err := f.ReadEdits(ctx); err != nil && ctx.Err() == nil {
				_ = f.ledger.Notice("an edit could not be read: %v", err)
			}
		}
	}
}

package spec

import (
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/google/renameio/v2"

	"flowgate/spec/doc"
)

// Current returns the active spec's name, or nothing when there is none.
func Current(root string) string { return readPointer(Dir(root, currentSpec)) }

// SetCurrent makes a spec the active one; an empty name leaves none active.
func SetCurrent(root, name string) error { return writePointer(Dir(root, currentSpec), name) }

// CurrentEpic returns the active epic's name, or nothing when there is none.
func CurrentEpic(root string) string { return readPointer(Dir(root, currentEpic)) }

// SetCurrentEpic makes an epic the active one; an empty name leaves none active.
func SetCurrentEpic(root, name string) error { return writePointer(Dir(root, currentEpic), name) }

// readPointer also takes the path that other tools write in place of a name.
func readPointer(file string) string {
	raw, err := doc.Read(file)
	if name := path.Base(strings.TrimSpace(doc.Text(raw))); err == nil && IsName(name) {
		return name
	}
	return ""
}

func writePointer(file, name string) error {
	if name != "" && !IsName(name) {
		return fmt.Errorf("%q is not the name of a folder under %s/", name, Folder)
	}
	if err := os.MkdirAll(path.Dir(file), 0o755); err != nil {
		return err
	}
	// Not doc.Write: a link that a repository put here is replaced, never followed.
	return renameio.WriteFile(file, []byte(name+"\n"), 0o644, renameio.WithTempDir(path.Dir(file)))
}

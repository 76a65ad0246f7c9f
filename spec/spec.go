// Package spec knows where a repository keeps its specs. Its sub-packages read
// and write the documents themselves.
package spec

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// Folder holds every spec, at the repository's root.
const Folder = "specs"

// What a spec's folder holds.
const (
	Research     = "research.md"
	Requirements = "requirements.md"
	Design       = "design.md"
	Tasks        = "tasks.md"
	StateFile    = ".curdx-state.json"
	ProgressFile = ".progress.md"
	Cards        = "cards"
)

const (
	currentSpec = ".current-spec"
	currentEpic = ".current-epic"
	indexFolder = ".index"
)

// Documents are the four committed documents, in the order that they are written.
var Documents = []string{Research, Requirements, Design, Tasks}

// Dir returns a spec's folder. Like the other paths, it is relative to the
// repository when root is empty.
func Dir(root, name string) string { return filepath.Join(root, Folder, name) }

// Path returns a file in a spec's folder, such as Tasks.
func Path(root, name, file string) string { return filepath.Join(Dir(root, name), file) }

// ExperienceDir returns the experience library's folder.
func ExperienceDir(root string) string { return Dir(root, ".experience") }

// EpicsDir returns the folder that holds a folder for each epic.
func EpicsDir(root string) string { return Dir(root, "_epics") }

// IndexDir returns the folder of the derived index.
func IndexDir(root string) string { return Dir(root, indexFolder) }

// Excludes returns the lines for .git/info/exclude that keep working files out of commits.
func Excludes() []string {
	// [!_] leaves out the epics' folder, where "cards" could be an epic's name.
	const top, each = "/" + Folder + "/", "/" + Folder + "/[!_]*/"
	return []string{
		each + StateFile, each + ProgressFile, each + Cards + "/",
		// A document is saved through a hidden file beside it, whose name ends in a long random number.
		// Git must not see that file: it may vanish in the middle of a `git add --all`.
		".*" + strings.Repeat("[0-9]", 15),
		top + currentSpec, top + currentEpic, top + indexFolder + "/",
	}
}

// Files returns the names of the files that tell a spec's state.
func Files() []string { return slices.Concat(Documents, []string{StateFile, ProgressFile}) }

// Names lists the specs that have a folder, sorted. A folder with none of a
// spec's files is not one: many projects keep tests in specs/.
func Names(root string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(root, Folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		exists := func(file string) bool {
			_, err := os.Stat(Path(root, name, file))
			return err == nil
		}
		if IsName(name) && slices.ContainsFunc(Files(), exists) {
			names = append(names, name)
		}
	}
	return names, err
}

// IsName reports whether name can stand for a folder directly under specs/
// that is not one of our own. A name read from a file must pass before it
// becomes a path.
func IsName(name string) bool {
	return name != "" && !strings.ContainsAny(name[:1], "._") && !strings.Contains(name, "/") &&
		!strings.ContainsFunc(name, unicode.IsControl)
}

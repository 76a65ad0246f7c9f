package index

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flowgate/spec"
)

const extension = ".json"

// record is an entry, with the stamp of the files that it was derived from.
type record struct {
	Entry
	Stamp string `json:"stamp"`
}

// folder is our part of specs/.index, relative to specs/; other tools keep their own files beside it.
func folder() string { return filepath.Join(filepath.Base(spec.IndexDir("")), "flowgate") }

func specsDir(root string) string { return filepath.Join(root, spec.Folder) }

// stamp changes when a file does, also when git restores an older one.
func stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return "-;"
	}
	return fmt.Sprintf("%x.%x;", info.Size(), info.ModTime().UnixNano())
}

func specStamp(root, name string) string {
	var stamps strings.Builder
	for _, file := range spec.Files() {
		stamps.WriteString(stamp(spec.Path(root, name, file)))
	}
	return stamps.String()
}

func planStamp(root, plan string) string {
	if plan == "" {
		return ""
	}
	if !filepath.IsAbs(plan) {
		plan = filepath.Join(root, plan)
	}
	return stamp(plan)
}

func load(root, name string) (r record, ok bool) {
	file, err := os.OpenInRoot(specsDir(root), filepath.Join(folder(), name+extension))
	if err != nil {
		return r, false
	}
	defer file.Close()
	err = json.NewDecoder(file).Decode(&r)
	return r, err == nil && r.Name == name
}

// save replaces a record atomically. It doesn't sync: a record torn by a power
// cut is rebuilt. os.Root keeps a link in a repository from leading elsewhere.
func save(root string, r record) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(specsDir(root), 0o755); err != nil {
		return err
	}
	specs, err := os.OpenRoot(specsDir(root))
	if err != nil {
		return err
	}
	defer specs.Close()
	if err := prepare(specs); err != nil {
		return err
	}
	temporary := filepath.Join(folder(), "."+rand.Text())
	defer specs.Remove(temporary) //nolint:errcheck // it is gone after a rename
	if err := specs.WriteFile(temporary, data, 0o644); err != nil {
		return err
	}
	return specs.Rename(temporary, filepath.Join(folder(), r.Name+extension))
}

// prepare makes a folder that ignores itself, so that listing specs never dirties a checkout.
func prepare(specs *os.Root) error {
	ignore := filepath.Join(folder(), ".gitignore")
	if _, err := specs.Lstat(ignore); err == nil {
		return nil
	}
	if err := specs.MkdirAll(folder(), 0o755); err != nil {
		return err
	}
	return specs.WriteFile(ignore, []byte("*\n"), 0o644)
}

// prune removes the records of specs not in the sorted names. One that stays is harmless.
func prune(root string, names []string) {
	specs, err := os.OpenRoot(specsDir(root))
	if err != nil {
		return
	}
	defer specs.Close()
	files, _ := fs.ReadDir(specs.FS(), folder())
	for _, file := range files {
		name, isRecord := strings.CutSuffix(file.Name(), extension)
		if _, alive := slices.BinarySearch(names, name); isRecord && !alive {
			_ = specs.Remove(filepath.Join(folder(), file.Name()))
		}
	}
}

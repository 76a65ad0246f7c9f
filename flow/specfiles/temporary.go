package specfiles

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"flowgate/spec"
)

// RemoveTemporaryFiles removes the temporary files of writes that a kill cut short. Each
// is beside the file that it was to replace, named with a dot, that name and a number.
func (f *Files) RemoveTemporaryFiles() {
	dir := filepath.Join(f.repo.Root, f.spec.Dir)
	removeTemporary(dir, spec.StateFile)
	removeTemporary(dir, spec.ProgressFile)
	for _, gate := range f.spec.Gates {
		removeTemporary(filepath.Split(Path(f.repo.Root, gate.Path)))
	}
	removeTemporary(spec.ExperienceDir(f.repo.Root), ".md")
}

func removeTemporary(dir, nameEnd string) {
	const fewestDigits = 12 // of a random 64-bit number; a person's ".PLAN.md2" has fewer
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		_, number, _ := strings.Cut(entry.Name(), nameEnd)
		if _, err := strconv.ParseUint(number, 10, 64); err == nil && len(number) >= fewestDigits && entry.Name()[0] == '.' {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

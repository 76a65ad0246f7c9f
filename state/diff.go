package state

// PatchLimit is how much of a diff is journalled. Agents can read the rest in their lane.
const PatchLimit = 48 << 10

// Diff is what a card changed.
type Diff struct {
	Files   []Change `json:"files,omitzero"`
	Added   int      `json:"added,omitzero"`
	Removed int      `json:"removed,omitzero"`
	Patch   string   `json:"patch,omitzero"`
	Cut     bool     `json:"cut,omitzero"` // Patch is only its beginning
}

// Paths lists the changed files.
func (d Diff) Paths() []string {
	var paths []string
	for _, change := range d.Files {
		paths = append(paths, change.Path)
	}
	return paths
}

// Change is one changed file.
type Change struct {
	Path    string `json:"path"`
	New     bool   `json:"new,omitzero"`
	Removed int    `json:"removed,omitzero"` // lines
}

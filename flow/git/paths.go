package git

import (
	"path"
	"path/filepath"
	"strings"
)

// Paths is a set of files and folders, relative to the top of the tree.
type Paths map[string]bool

// NewPaths makes a set of paths, however they are spelled ("./a", "a/").
func NewPaths(paths ...string) Paths {
	set := make(Paths, len(paths))
	for _, p := range paths {
		set[path.Clean(filepath.ToSlash(p))] = true
	}
	return set
}

// Covers reports whether file is in the set, or inside a folder that is.
func (s Paths) Covers(file string) bool {
	for !s[file] {
		slash := strings.LastIndexByte(file, '/')
		if slash < 0 {
			return false
		}
		file = file[:slash]
	}
	return true
}

package lane

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"flowgate/flow/git"
)

// installDirs hold installed packages or their caches, ignored or not.
var installDirs = git.Paths{"node_modules": true, ".venv": true, "__pycache__": true}

// installRoot is the outermost such folder on the way to file, or "".
func installRoot(file string) string {
	end := 0
	for name := range strings.SplitSeq(file, "/") {
		if end += len(name); installDirs[name] {
			return file[:end]
		}
		end++
	}
	return ""
}

// local says whether a file that git doesn't track belongs to this machine and
// not to the work: a dependency, an included file, or in place anything that was
// ignored. It returns the file or the folder that makes it so, or "".
func (l *worktree) local(file string) string {
	if root := installRoot(file); root != "" {
		return root
	}
	find := l.pool.included
	if l.InPlace() {
		find = l.pool.ignored
	}
	checkouts, _ := find() // newSorter and lend report a failure
	for at := file; at != "."; at = path.Dir(at) {
		if checkouts[at] || l.install.Made[at] {
			return at
		}
	}
	return ""
}

// A sorter tells the changes that may enter a commit on base from the rest.
type sorter struct {
	lane    *worktree
	base    string
	overlay git.Paths
	tracked map[string]bool // by install folder: whether base has it
}

func (l *worktree) newSorter(base string) (*sorter, error) {
	_, err := l.pool.included()
	return &sorter{l, base, pathsOf(l.overlay), map[string]bool{}}, err
}

// barred returns the path to take back if the change must stay out, or else "".
func (s *sorter) barred(ctx context.Context, e git.Entry) string {
	if s.overlay[e.Path] || s.lane.pool.protected.Covers(e.Path) {
		return e.Path
	}
	if !e.New {
		return ""
	}
	for name := range s.lane.pool.protected {
		if !e.Folder && strings.HasPrefix(name, e.Path+"/") {
			return e.Path // a file or link in the place of a protected file's folder
		}
	}
	root := s.lane.local(e.Path)
	if !installDirs[path.Base(root)] {
		return root
	}
	// Some projects do commit such a folder, as a test's fixture for one.
	tracked, known := s.tracked[root]
	if !known {
		_, err := s.lane.git.Run(ctx, "cat-file", "-e", s.base+":"+root)
		tracked = err == nil
		s.tracked[root] = tracked
	}
	if tracked {
		return ""
	}
	return root
}

// Ignored picks those of paths that are in the lane but can be in no commit,
// because git ignores them. Dependencies and included files are left out.
func (l *worktree) Ignored(ctx context.Context, paths []string) []string {
	here := &git.Repo{Root: l.dir}
	return slices.DeleteFunc(slices.Clone(paths), func(file string) bool {
		return !filepath.IsLocal(file) || !exists(l.path(file)) || l.local(file) != "" || !here.Ignored(ctx, file)
	})
}

package lane

import (
	"context"
	"errors"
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

// filter tells the changes in a lane that may enter a commit from the rest.
type filter struct {
	folder
	work      string    // the commit that the lane was given
	protected git.Paths // the coordinator's own files
	local     git.Paths // untracked files that belong to this machine, such as .env

	tracked map[string]bool // by install folder: whether work has it
}

// drops reports whether the change to a path must stay out of commits.
func (f *filter) drops(ctx context.Context, name string, isNew bool) bool {
	if f.protected.Covers(name) {
		return true
	}
	if !isNew {
		return false
	}
	for protected := range f.protected {
		if strings.HasPrefix(protected, name+"/") && !isDir(f.path(name)) {
			return true // a file or link in the place of a protected file's folder
		}
	}
	if root := installRoot(name); root != "" {
		return !f.tracks(ctx, root)
	}
	return f.local.Covers(name)
}

// tracks is true of an install folder that the project commits, as a test's fixture for one.
func (f *filter) tracks(ctx context.Context, dir string) bool {
	if _, known := f.tracked[dir]; !known {
		if f.tracked == nil {
			f.tracked = map[string]bool{}
		}
		_, err := f.git.Run(ctx, "cat-file", "-e", f.work+":"+dir)
		f.tracked[dir] = err == nil
	}
	return f.tracked[dir]
}

// stageChanges stages every change that may be saved, and the forced files though
// git ignores them. It returns the resulting tree, and the ignored or unreadable files that it left.
func (f *filter) stageChanges(ctx context.Context, forced []string) (tree string, ignored []string, err error) {
	entries, err := f.scan(ctx)
	if err != nil {
		return "", nil, err
	}
	var paths []string
	unseen := git.Paths{}
	for _, e := range entries {
		switch {
		case f.drops(ctx, e.Path, e.New):
		case e.Ignored:
			unseen[e.Path], ignored = true, append(ignored, e.Path)
		case e.Folder:
			inner, err := f.nestedFiles(ctx, e.Path)
			if err != nil {
				return "", nil, err
			}
			paths = append(paths, inner...)
		case !e.Unstaged && !e.Untracked:
		case f.unreadable(e.Path):
			ignored = append(ignored, e.Path)
		default:
			paths = append(paths, e.Path)
		}
	}
	for _, name := range forced {
		if unseen.Covers(name) && !f.drops(ctx, name, true) {
			paths, ignored = append(paths, name), slices.DeleteFunc(ignored, func(left string) bool { return left == name })
		}
	}
	if err := f.stage(ctx, paths); err != nil {
		return "", nil, err
	}
	tree, err = f.git.Run(ctx, "write-tree")
	return tree, ignored, err
}

// nestedFiles lists the files of a repository that was made inside the lane, as
// `cargo new` does. Git would save a pointer to it, and none of its files.
func (f *filter) nestedFiles(ctx context.Context, dir string) ([]string, error) {
	// Git looks inside a folder once the index has an entry there. This one names
	// no file, so stage removes it again.
	placeholder := dir + "/.flowgate-placeholder"
	empty, err := f.git.Run(ctx, "hash-object", "-w", "--stdin")
	if err == nil {
		_, err = f.git.Run(ctx, "update-index", "--add", "--replace", "--cacheinfo", "100644,"+empty+","+placeholder)
	}
	if err != nil {
		return nil, err
	}
	names, err := f.git.List(ctx, "ls-files", "-z", "--others", "--exclude-standard", "--", dir)
	paths := []string{placeholder}
	for _, name := range names {
		name, nested := strings.CutSuffix(name, "/")
		switch {
		case f.drops(ctx, name, true):
		case nested:
			inner, innerErr := f.nestedFiles(ctx, name)
			paths, err = append(paths, inner...), errors.Join(err, innerErr)
		default:
			paths = append(paths, name)
		}
	}
	return paths, err
}

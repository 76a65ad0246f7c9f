package lane

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"flowgate/flow/git"
)

// folder is a lane's files as flowgate's own git commands see them: through an
// index that is outside the folder, where no agent can reach it.
type folder struct {
	repo   *git.Repo
	dir    string
	gitDir string
	git    git.Runner
}

func newFolder(repo *git.Repo, dir, gitDir string) folder {
	return folder{repo: repo, dir: dir, gitDir: gitDir, git: repo.Private(gitDir, dir)}
}

// Dir is the top of the lane's tree.
func (f folder) Dir() string { return f.dir }

func (f folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f folder) indexFile() string { return filepath.Join(f.gitDir, "index") }

// setHead notes the commit whose tree the index holds.
func (f folder) setHead(commit string) error {
	os.Remove(f.indexFile() + ".lock") // the index is ours alone, so a lock on it is a killed command's
	return f.repo.MakePrivate(f.gitDir, commit)
}

// readIndex makes the index hold a commit, and leaves the files alone.
func (f folder) readIndex(ctx context.Context, commit string) error {
	if err := f.setHead(commit); err != nil {
		return err
	}
	_, err := f.git.Run(ctx, "read-tree", "--reset", commit)
	return err
}

// checkOut makes the index and the tracked files hold a commit.
func (f folder) checkOut(ctx context.Context, commit string) error {
	if !isDir(f.dir) {
		if err := errors.Join(os.RemoveAll(f.dir), os.MkdirAll(filepath.Dir(f.dir), 0o700), os.Mkdir(f.dir, 0o777)); err != nil {
			return err
		}
	}
	if err := f.setHead(commit); err != nil {
		return err
	}
	_, err := f.git.Run(ctx, "read-tree", "--reset", "-u", commit)
	return err
}

// scan lists how the files differ from the index. It never runs git inside a
// submodule, as that would read settings which an agent could have written.
func (f folder) scan(ctx context.Context) ([]git.Entry, error) {
	return f.git.Status(ctx, "--untracked-files=all", "--ignored=matching", "--ignore-submodules=all")
}

// stage makes the index agree with the disk on paths.
func (f folder) stage(ctx context.Context, paths []string) error {
	// Deletions go first, and by force: a deleted file's folder may be a link now.
	var gone, present []string
	for _, name := range paths {
		if f.holdsFile(name) {
			present = append(present, name)
		} else {
			gone = append(gone, name)
		}
	}
	if err := f.git.Each(ctx, gone, "update-index", "--force-remove", "-z", "--stdin"); err != nil {
		return err
	}
	return f.git.Each(ctx, present, "update-index", "--add", "--replace", "-z", "--stdin")
}

// unreadable reports whether name is something that git cannot store: a pipe, a socket, or a file that we may not read.
func (f folder) unreadable(name string) bool {
	info, err := os.Lstat(f.path(name))
	if err != nil || info.IsDir() || info.Mode()&os.ModeSymlink != 0 {
		return false
	}
	return !info.Mode().IsRegular() || unix.Access(f.path(name), unix.R_OK) != nil
}

// holdsFile reports whether name is a file or a link that is in real folders all the way.
func (f folder) holdsFile(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if !isDir(f.path(dir)) {
			return false
		}
	}
	return exists(f.path(name)) && !isDir(f.path(name))
}

// removeUntracked removes what the index lacks, apart from the paths in kept and
// any folder that declares itself a cache, as Cargo's target does.
func (f folder) removeUntracked(ctx context.Context, keep Keep, kept git.Paths) error {
	args := []string{"ls-files", "-z", "--others", "--directory"}
	switch keep {
	case KeepAll:
		return nil
	case KeepIgnored:
		args = append(args, "--exclude-standard", "--no-empty-directory")
	case KeepNothing:
	}
	names, err := f.git.List(ctx, args...)
	parents := git.Paths{}
	for name := range kept {
		for dir := path.Dir(name); dir != "." && !parents[dir]; dir = path.Dir(dir) {
			parents[dir] = true
		}
	}
	for len(names) > 0 && err == nil {
		name := strings.TrimSuffix(names[0], "/")
		switch names = names[1:]; {
		case kept.Covers(name), f.isCache(name):
		case parents[name] && isDir(f.path(name)):
			entries, _ := os.ReadDir(f.path(name))
			for _, e := range entries {
				names = append(names, name+"/"+e.Name())
			}
		default:
			err = removeAll(f.path(name))
		}
	}
	return err
}

// isCache reports whether a path is, or is directly in, a folder that declares itself a cache.
func (f folder) isCache(name string) bool {
	return exists(f.path(name+"/CACHEDIR.TAG")) || path.Dir(name) != "." && exists(f.path(path.Dir(name)+"/CACHEDIR.TAG"))
}

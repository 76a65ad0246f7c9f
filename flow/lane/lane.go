package lane

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"flowgate/flow/git"
)

// Lane is a place for one agent at a time to work. It is not safe for
// concurrent use, and its methods are called only while no agent runs in it.
type Lane interface {
	Dir() string
	Env() []string
	InPlace() bool
	Reset(ctx context.Context, t Tree) error
	Rest(ctx context.Context, commit string) error
	Prepare(ctx context.Context, setup string, timeout time.Duration) error
	Save(ctx context.Context, base, ref string) (string, error)
	Ignored(ctx context.Context, paths []string) []string
	Rebase(ctx context.Context, base, work, tip, ref string) (commit string, conflicts []string, err error)
	Revert(ctx context.Context, commit, tip, ref string) (revert string, conflicts []string, err error)
	Commit(ctx context.Context, c Commit) (Committed, error)
}

// worktree is a lane that is one of git's worktrees.
type worktree struct {
	dir string

	pool    *Pool
	gitDir  string
	git     git.Runner
	overlay []File
	install install
	asked   git.Paths // submodules that we have tried to fetch from their origin

	// While the index file is still the one in stamp, it holds the tree of the
	// commit in holds, and needs neither reading in nor distrust.
	holds string
	stamp fs.FileInfo

	rested time.Time // when Rest ended, if nothing has been done here since
}

// File is a file's path from the top of the tree, and its content.
type File struct {
	Path string
	Data []byte
}

// Tree is a state for a lane to be in.
type Tree struct {
	Base    string // where HEAD is
	Work    string // what the index and the files hold; "" means Base
	Overlay []File // written on top, and never saved or committed
}

// laneConfig makes a lane whole and quick, whatever suits the user's checkout.
var laneConfig = []string{
	"core.sparseCheckout=false", "core.ignoreStat=false", "core.fsmonitor=", "core.splitIndex=false",
	"core.safecrlf=false", "submodule.recurse=false", "checkout.workers=0",
}

// InPlace reports whether the lane is the user's checkout.
func (l *worktree) InPlace() bool { return l.pool.opts.InPlace }

func (l *worktree) path(name string) string { return filepath.Join(l.dir, name) }

func (l *worktree) indexFile() string { return filepath.Join(l.gitDir, "index") }

// remember notes that the index, as it is now, holds commit's tree.
func (l *worktree) remember(commit string) {
	l.holds = commit
	l.stamp, _ = os.Stat(l.indexFile())
}

func (l *worktree) indexUntouched() bool {
	now, err := os.Stat(l.indexFile())
	return err == nil && l.stamp != nil && os.SameFile(now, l.stamp) && alike(now, l.stamp)
}

func alike(a, b fs.FileInfo) bool { return a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()) }

// write puts files on disk, and deletes those with nil Data. No link that an
// agent has left can lead it out of the lane.
func (l *worktree) write(files []File) error {
	if len(files) == 0 {
		return nil
	}
	root, err := os.OpenRoot(l.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, f := range files {
		if info, err := root.Lstat(f.Path); err == nil && (f.Data == nil || !info.Mode().IsRegular()) {
			if err := root.RemoveAll(f.Path); err != nil {
				return err
			}
		}
		if f.Data == nil {
			continue
		}
		if err := errors.Join(root.MkdirAll(filepath.Dir(f.Path), 0o777), root.WriteFile(f.Path, f.Data, 0o666)); err != nil {
			return err
		}
	}
	return nil
}

func pathsOf(files []File) git.Paths {
	names := make([]string, len(files))
	for i, f := range files {
		names[i] = f.Path
	}
	return git.NewPaths(names...)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// removeAll also removes read-only folders, such as Go's module cache.
func removeAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(dir string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() {
			_ = os.Chmod(dir, 0o700) // the removal below reports what this couldn't cure
		}
		return nil
	})
	return os.RemoveAll(path)
}

func (l *worktree) Dir() string { return l.dir }

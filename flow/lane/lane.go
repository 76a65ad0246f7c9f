// Package lane gives agents and checks somewhere to work that is not the user's
// checkout, and takes out of it only what an agent may produce.
//
// A lane is a private clone, or with --in-place, the checkout itself.
package lane

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"flowgate/flow/git"
)

// Lane is a folder of the project's files, for one agent or one set of checks at
// a time. It is not safe for concurrent use.
type Lane interface {
	Dir() string
	// Env is what to add to the environment of agents and checks, so that they run the lane's code.
	Env() []string
	// Private is false for the user's own checkout, whose files are not ours to discard.
	Private() bool
	// Reset puts the lane in a state, whatever was done in it.
	Reset(ctx context.Context, t Tree) error
	// Prepare makes a lane that was just reset ready for the project's commands.
	Prepare(ctx context.Context, p Preparation) error
	// Changed reports whether a file that git doesn't ignore has changed since the last reset.
	// In a Fresh lane, whose verdict is the last, a new ignored file counts too.
	Changed(ctx context.Context) (bool, error)
	// Save stores the lane's files under ref, as one commit on base. It fails with ErrVoid
	// if they are no longer a change to that commit.
	Save(ctx context.Context, base, ref string) (Saved, error)
	// RunHooks has the user's hooks see a commit of the work that the lane was reset to.
	RunHooks(ctx context.Context, h Hooks) (Hooked, error)
}

// ErrVoid means that a lane's files can't be taken as a change to the commit that it was given.
var ErrVoid = errors.New("the lane no longer holds the commit that it was given")

// ErrWiped is ErrVoid for a lane that was deleted, as happens when the cache is cleared.
var ErrWiped = fmt.Errorf("%w: its files were deleted", ErrVoid)

// File is a file's path from the top of the tree, and its content.
type File struct {
	Path string
	Data []byte
}

// Tree is a state for a lane to be in.
type Tree struct {
	Base    string // the commit that its branch is at
	Work    string // the commit whose files it holds; "" means Base
	Overlay []File // written on top, and never saved
	Keep    Keep
}

// Keep says which untracked files outlast a reset, besides the included files and
// what set-up and the build made.
type Keep int

// The choices.
const (
	KeepNothing Keep = iota
	KeepIgnored      // for a builder who continues with the same task
	KeepAll          // for checks that share a running server
)

// Preparation is the project's own way to prepare a fresh clone.
type Preparation struct {
	Setup string // runs once, and again when the dependencies change
	Build string // runs whenever the files have changed
	Run   func(command string) error
}

// Saved is the work that was taken from a lane, and what had to stay behind.
type Saved struct {
	Commit     string
	Ignored    []string // new files and folders that git ignores, and those that it cannot read
	Submodules []string // those with edits, which no commit of this repository can hold
}

// writeFiles puts files below dir. No link that an agent has left can lead it outside.
func writeFiles(dir string, files []File) error {
	if len(files) == 0 {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, f := range files {
		// Removing it first also breaks a hard link.
		if err := errors.Join(root.MkdirAll(filepath.Dir(f.Path), 0o777), root.RemoveAll(f.Path), root.WriteFile(f.Path, f.Data, 0o666)); err != nil {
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

// isDir is false for a link to a folder.
func isDir(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// text is a file's content, or "" if it can't be read.
func text(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

// removeAll also removes read-only folders, such as Go's module cache.
func removeAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(dir string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() {
			_ = os.Chmod(dir, 0o700) // the removal below reports what this couldn't fix
		}
		return nil
	})
	return os.RemoveAll(path)
}

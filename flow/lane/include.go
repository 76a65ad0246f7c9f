package lane

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"flowgate/flow/git"
)

// includeFile names, in .gitignore's syntax, the ignored files that lanes get.
const includeFile = ".worktreeinclude"

// findIgnored lists what the checkout ignores; a whole folder is one entry.
func (p *Pool) findIgnored() (git.Paths, error) {
	entries, err := git.Runner{Dir: p.repo.Root}.Status(context.Background(), "--ignored=matching", "--untracked-files=all", "--ignore-submodules=all")
	ignored := git.Paths{}
	for _, e := range entries {
		if e.Ignored {
			ignored[e.Path] = true
		}
	}
	return ignored, err
}

func (p *Pool) findIncluded() (git.Paths, error) {
	ignored, err := p.ignored()
	if err != nil {
		return nil, err
	}
	var names []string
	if exists(filepath.Join(p.repo.Root, includeFile)) {
		names, err = git.Runner{Dir: p.repo.Root}.List(context.Background(), "ls-files", "-z", "--others", "--ignored", "--exclude-from="+includeFile)
	} else {
		names = envFiles(ignored)
	}
	included := git.Paths{}
	for _, name := range names {
		if info, err := os.Lstat(filepath.Join(p.repo.Root, name)); err == nil && !info.IsDir() && ignored.Covers(name) {
			included[name] = true
		}
	}
	return included, err
}

// Includes reports whether lanes get a copy of an ignored file, named from the repository's root.
func (p *Pool) Includes(name string) bool {
	included, _ := p.included() // Reset reports a failure
	return included[name]
}

func envFiles(paths git.Paths) []string {
	return slices.DeleteFunc(slices.Collect(maps.Keys(paths)), func(name string) bool {
		return path.Base(name) != ".env" && !strings.HasPrefix(path.Base(name), ".env.")
	})
}

// CopyIncluded gives a new worktree a checkout's included files, so that its lanes get them too.
// It leaves out those that the worktree does not ignore, which could be committed there.
func CopyIncluded(ctx context.Context, checkout, worktree *git.Repo) error {
	included, err := NewPool(checkout, Options{}).included()
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(worktree.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	for name := range included {
		if installRoot(name) == "" && worktree.Ignored(ctx, name) {
			err = errors.Join(err, copyInto(root, name, filepath.Join(checkout.Root, name)))
		}
	}
	return err
}

// copyIncluded brings the lane's copies of the included files up to date.
func (l *clone) copyIncluded() error {
	included, err := l.pool.included()
	if err != nil || len(included) == 0 {
		return err
	}
	l.pool.IncludedValues() // so that it remembers what this lane is given
	root, err := os.OpenRoot(l.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for name := range included {
		if err := copyInto(root, name, filepath.Join(l.pool.repo.Root, name)); err != nil {
			return err
		}
	}
	return nil
}

// copyInto copies what a link points at, so that no agent writes through it to
// the user's file. Only among installed packages does a link stay one.
func copyInto(root *os.Root, name, source string) error {
	if target, err := os.Readlink(source); err == nil && installRoot(name) != "" {
		return errors.Join(root.MkdirAll(path.Dir(name), 0o777), root.RemoveAll(name), root.Symlink(target, name))
	}
	info, err := os.Stat(source)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return nil
	}
	if err != nil {
		return err
	}
	if have, err := root.Lstat(name); err == nil && have.Size() == info.Size() && have.ModTime().Equal(info.ModTime()) {
		return nil
	}
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	if err := errors.Join(root.MkdirAll(path.Dir(name), 0o777), root.RemoveAll(name)); err != nil {
		return err
	}
	out, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close(), root.Chtimes(name, info.ModTime(), info.ModTime()))
}

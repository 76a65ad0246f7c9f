package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Repo is the user's checkout. It is safe for concurrent use.
type Repo struct {
	Root      string // the top of the checkout
	GitDir    string // the checkout's own git directory, with its HEAD and index
	CommonDir string // the git directory that all worktrees share
}

// ErrNoRepository is Open's answer for a folder outside any checkout.
var ErrNoRepository = errors.New("not in a git repository")

// Open finds the checkout that contains dir.
func Open(ctx context.Context, dir string) (*Repo, error) {
	out, err := Runner{Dir: dir}.Run(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir")
	if err != nil {
		if text := err.Error(); strings.Contains(text, "not a git repository") || strings.Contains(text, "in a work tree") {
			return nil, fmt.Errorf("%w: go to your project's folder, or run `git init` here", ErrNoRepository)
		}
		return nil, err
	}
	lines := strings.Split(out, "\n")
	if len(lines) != 3 {
		return nil, errors.New("cannot read the repository's location: git 2.31 or later is needed, and a path without line breaks")
	}
	return &Repo{Root: lines[0], GitDir: lines[1], CommonDir: lines[2]}, nil
}

// Moved reports whether the checkout is no longer where it was opened.
func (r *Repo) Moved() bool {
	_, err := os.Lstat(filepath.Join(r.Root, ".git"))
	if err == nil {
		_, err = os.Lstat(filepath.Join(r.GitDir, "HEAD"))
	}
	return errors.Is(err, fs.ErrNotExist)
}

func (r *Repo) git() Runner             { return Runner{Dir: r.Root} }
func (r *Repo) uninterruptible() Runner { return Runner{Dir: r.Root, Uninterruptible: true} }

// Ready says what must be done before work can be committed here, or is nil.
func (r *Repo) Ready(ctx context.Context) error {
	if op, ok := underWay(r.GitDir); ok {
		return errors.New(op.String())
	}
	born, err := r.git().holds(ctx, "rev-parse", "--quiet", "--verify", "HEAD")
	if err != nil {
		return err
	}
	if !born {
		return ErrNoCommits
	}
	_, err = Identity(ctx, r.Root)
	return err
}

// ErrNoIdentity means that the user has not told git who they are.
var ErrNoIdentity = errors.New(`git has no identity to commit with: run git config --global user.name "Your Name" and git config --global user.email you@example.com`)

// Identity is the name and address that commits made in dir would carry.
func Identity(ctx context.Context, dir string) (ident string, err error) {
	// Left to guess, git would sign the work with the machine's host name.
	strict := Runner{Dir: dir}
	if os.Getenv("EMAIL") == "" {
		strict.Config = []string{"user.useConfigOnly=true"}
	}
	for _, who := range []string{"GIT_COMMITTER_IDENT", "GIT_AUTHOR_IDENT"} {
		if ident, err = strict.Run(ctx, "var", who); ExitCode(err) != 0 {
			return "", ErrNoIdentity
		}
	}
	return ident[:strings.LastIndex(ident, ">")+1], err
}

// Config is the value of one of git's settings, or "" when it is not set.
func (r *Repo) Config(ctx context.Context, key string) string {
	value, _ := r.git().plain(ctx, "config", "--type=path", "--get", key)
	return value
}

// UserName is the name that the user commits under, or "".
func (r *Repo) UserName(ctx context.Context) string {
	ident, _ := r.git().Run(ctx, "var", "GIT_AUTHOR_IDENT")
	name, _, _ := strings.Cut(ident, " <")
	return name
}

// Uncommitted lists the checkout's staged, unstaged and untracked paths. A
// wholly untracked folder is one entry, with a final slash.
func (r *Repo) Uncommitted(ctx context.Context) ([]string, error) {
	entries, err := r.git().Status(ctx, "--untracked-files=normal")
	var paths []string
	for _, e := range entries {
		if e.Folder {
			e.Path += "/"
		}
		paths = append(paths, e.Path)
	}
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// Exclude has git ignore the patterns in this clone alone, through
// .git/info/exclude. A pattern that is there already is not added again.
func (r *Repo) Exclude(patterns ...string) error {
	file := filepath.Join(r.CommonDir, "info", "exclude")
	old, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	have := strings.Split(strings.ReplaceAll(string(old), "\r\n", "\n"), "\n")
	var missing []string
	for _, pattern := range patterns {
		if !slices.Contains(have, pattern) && !slices.Contains(missing, pattern) {
			missing = append(missing, pattern)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	if have[len(have)-1] != "" {
		missing = slices.Insert(missing, 0, "")
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString(strings.Join(missing, "\n") + "\n")
	return errors.Join(err, f.Close())
}

// Ignored reports whether git ignores path. A tracked file is never ignored.
func (r *Repo) Ignored(ctx context.Context, path string) bool {
	// check-ignore refuses literal pathspecs; "./" keeps a leading colon plain.
	if !filepath.IsAbs(path) {
		path = "./" + path
	}
	ignored, _ := Runner{Dir: r.Root, Env: []string{magicPathspecs}}.holds(ctx, "check-ignore", "--quiet", "--", path)
	return ignored
}

const magicPathspecs = "GIT_LITERAL_PATHSPECS=0"

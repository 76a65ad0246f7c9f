// Package gittest makes scratch repositories for tests, out of reach of the
// real HOME, git settings and cache.
package gittest

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Repo is a folder in which a test runs git and handles files. Any failure
// ends the test.
type Repo struct {
	Dir string
	t   testing.TB
}

// Isolate gives the test a fresh HOME, with a git identity and nothing else.
// It sets the environment, so the test cannot be parallel.
func Isolate(t testing.TB) {
	t.Helper()
	const mark = "FLOWGATE_GITTEST"
	if os.Getenv(mark) == t.Name() {
		return
	}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "GIT_") || strings.HasPrefix(name, "XDG_") || name == "EMAIL" {
			t.Setenv(name, "") // restores it afterwards
			os.Unsetenv(name)
		}
	}
	home := At(t, tempDir(t))
	home.Write(".gitconfig", "[user]\n\tname = Test\n\temail = test@example.com\n[init]\n\tdefaultBranch = main\n")
	t.Setenv("HOME", home.Dir)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv(mark, t.Name())
}

// Empty isolates the test and makes a repository on main with no commits. Its
// path has a space and Chinese in it, as users' paths do.
func Empty(t testing.TB) *Repo {
	t.Helper()
	Isolate(t)
	parent := At(t, tempDir(t))
	parent.Git("init", "--quiet", "--template=", "my 项目")
	return At(t, parent.Path("my 项目"))
}

// New is Empty with a first commit of README.md and the files given, as pairs
// of path and content.
func New(t testing.TB, files ...string) *Repo {
	t.Helper()
	r := Empty(t)
	r.Commit("Start", append([]string{"README.md", "# Scratch\n"}, files...)...)
	return r
}

// At handles a folder that exists already, such as a lane.
func At(t testing.TB, dir string) *Repo { return &Repo{Dir: dir, t: t} }

func tempDir(t testing.TB) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	At(t, dir).must(err)
	return dir
}

func (r *Repo) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// Path is the absolute path of a file in the folder.
func (r *Repo) Path(name string) string { return filepath.Join(r.Dir, name) }

// Git runs git and returns its output, without the final newline.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	return r.run("git", args...)
}

// Sh runs a shell script, which stops at its first failure, and returns its
// output as Git does.
func (r *Repo) Sh(script string) string {
	r.t.Helper()
	return r.run("sh", "-ec", script)
}

func (r *Repo) run(program string, args ...string) string {
	r.t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = r.Dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("%s %q: %v\n%s%s", program, args, err, out, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// Write writes files, given as pairs of path and content, and their folders.
// One that starts with #! is executable.
func (r *Repo) Write(files ...string) {
	r.t.Helper()
	for i := 0; i < len(files); i += 2 {
		path, content, mode := r.Path(files[i]), files[i+1], fs.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			mode = 0o755
		}
		r.must(os.MkdirAll(filepath.Dir(path), 0o755))
		r.must(os.WriteFile(path, []byte(content), mode))
	}
}

// Read returns a file's content.
func (r *Repo) Read(name string) string {
	r.t.Helper()
	data, err := os.ReadFile(r.Path(name))
	r.must(err)
	return string(data)
}

// Has reports whether a file or folder exists.
func (r *Repo) Has(name string) bool {
	_, err := os.Lstat(r.Path(name))
	return !errors.Is(err, fs.ErrNotExist)
}

// Commit writes the files, commits all that has changed with no hooks, and
// returns the commit.
func (r *Repo) Commit(message string, files ...string) string {
	r.t.Helper()
	r.Write(files...)
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--no-verify", "--allow-empty", "--message", message)
	return r.Git("rev-parse", "HEAD")
}

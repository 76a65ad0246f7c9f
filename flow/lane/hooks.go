package lane

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"flowgate/flow/git"
	"flowgate/flow/proc"
)

// Hooks asks for the user's commit hooks to be run.
type Hooks struct {
	Dir     string // where they are
	Message string
	Own     []string // the coordinator's files in the commit, which a hook may reformat
	// Probe only asks whether they would accept: no commit is made, and post-commit doesn't run.
	Probe bool
	// Run runs a program in the lane, and lets it write in gitDir too.
	Run func(cmd proc.Cmd, gitDir string) (proc.Result, error)
	// Mask hides the secrets in what they print.
	Mask func(string) string
}

// Hooked is a commit as the hooks left it.
type Hooked struct {
	Message string
	Tree    string // empty if they changed no file
}

// HookRefused means that one of the repository's hooks refused a commit.
type HookRefused struct{ Output string }

func (e *HookRefused) Error() string { return "a git hook refused the commit\n" + e.Output }

const commitLimit = 10 * time.Minute

// commit runs `git commit` in the lane's own repository, where hooks find the
// spec's branch and can move none of the user's refs. That commit is thrown away:
// only its message and its files are kept, to be signed outside any confinement.
func (h Hooks) commit(ctx context.Context, f *filter, t *template, gitDir string) (Hooked, error) {
	err := h.try(f.dir, gitDir)
	if h.Probe {
		return Hooked{}, err
	}
	// Some hooks fix files and then refuse, so that the fixes get a second look.
	if _, refused := errors.AsType[*HookRefused](err); refused && h.stageFixes(ctx, f, t, gitDir) {
		err = h.try(f.dir, gitDir)
	}
	if err != nil {
		return Hooked{}, err
	}
	own, err := t.open(gitDir, f.dir)
	if err != nil {
		return Hooked{}, err
	}
	var hooked Hooked
	if hooked.Message, err = own.Run(ctx, "log", "-1", "--no-show-signature", "--format=%B", "HEAD", "--"); err != nil {
		return Hooked{}, err
	}
	records, err := own.List(ctx, "diff-tree", "-r", "-z", "--no-renames", "--name-status", f.work, "HEAD", "--")
	var paths []string
	for change := range slices.Chunk(records, 2) {
		if !f.drops(ctx, change[1], git.Status(change[0]) == git.Added) {
			paths = append(paths, change[1])
		}
	}
	if err != nil || len(paths) == 0 {
		return hooked, err
	}
	if err := f.stage(ctx, paths); err != nil {
		return Hooked{}, err
	}
	hooked.Tree, err = f.git.Run(ctx, "write-tree")
	return hooked, err
}

func (h Hooks) try(dir, gitDir string) error {
	args := []string{"git", "-c", "core.hooksPath=" + h.Dir}
	if gitDir != filepath.Join(dir, ".git") {
		args = append(args, "--git-dir="+gitDir, "--work-tree="+dir)
	}
	sign := "--no-gpg-sign"
	if h.Probe {
		// Signing that fails stops git after the hooks, and before there is a commit.
		args, sign = append(args, "-c", "gpg.format=openpgp", "-c", "gpg.openpgp.program=false"), "--gpg-sign"
	}
	var output proc.Excerpt
	result, err := h.Run(proc.Cmd{
		Args:  append(args, "commit", "--quiet", "--allow-empty", "--cleanup=verbatim", "--file=-", sign),
		Stdin: strings.NewReader(git.Message(h.Message)), Stdout: &output, Stderr: &output, Timeout: commitLimit,
	}, gitDir)
	switch said := h.Mask(strings.TrimSpace(output.String())); {
	case err != nil:
		return err
	case result.TimedOut:
		return fmt.Errorf("git commit took over %v: a hook is stuck, perhaps asking for input\n%s", commitLimit, said)
	case result.Exit == 1:
		return &HookRefused{Output: said}
	case result.Exit != 0 && !h.Probe:
		return fmt.Errorf("git commit: %s", said)
	}
	return nil
}

// stageFixes stages what a refusing hook changed, and reports whether it changed anything.
func (h Hooks) stageFixes(ctx context.Context, f *filter, t *template, gitDir string) bool {
	entries, _ := f.scan(ctx) // with no list, the refusal stands
	var fixed []string
	for _, e := range entries {
		if e.Unstaged && !f.drops(ctx, e.Path, false) {
			fixed = append(fixed, e.Path)
		}
	}
	own, err := t.open(gitDir, f.dir)
	return len(fixed) > 0 && err == nil && own.Each(ctx, fixed, "update-index", "--remove", "-z", "--stdin") == nil
}

package lane

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"flowgate/flow/git"
	"flowgate/flow/proc"
)

// SetupFailed means that the set-up command failed, or ran out of time.
type SetupFailed struct{ Output string }

func (e *SetupFailed) Error() string {
	return "the lane's set-up failed: correct the `setup` setting, or run with --in-place\n" + e.Output
}

// An install is the last set-up that succeeded in a lane. It is kept on disk,
// for the next coordinator.
type install struct {
	Command   string
	Lockfiles string    // their digest at the time
	Made      git.Paths // what set-up has made here, and git doesn't track
}

func (l *worktree) loadInstall() {
	if json.Unmarshal([]byte(text(l.dir+installSuffix)), &l.install) != nil {
		l.install = install{}
	}
}

func (l *worktree) saveInstall() error {
	data, err := json.Marshal(l.install)
	if err != nil {
		return err
	}
	return renameio.WriteFile(l.dir+installSuffix, data, 0o600)
}

// Prepare makes a lane that was just Reset able to build. It copies the
// included files, and runs setup unless that has run here already, for the same
// lockfiles, and all that it made is still there. In place it does nothing.
func (l *worktree) Prepare(ctx context.Context, setup string, timeout time.Duration) error {
	if l.InPlace() {
		return nil
	}
	if err := l.copyIncluded(); err != nil {
		return fmt.Errorf("copy the files that %s names: %w", includeFile, err)
	}
	if strings.TrimSpace(setup) == "" || l.installed(setup) {
		return nil
	}
	before, err := l.untracked(ctx)
	if err != nil {
		return err
	}
	l.install.Command = ""
	if err := l.saveInstall(); err != nil {
		return err
	}
	if err := l.runSetup(ctx, setup, timeout); err != nil {
		return err
	}
	if err := l.relocateVenv(); err != nil {
		return err
	}
	made, err := l.untracked(ctx)
	if err != nil {
		return err
	}
	for name := range before {
		if !l.install.Made[name] && installRoot(name) == "" {
			delete(made, name)
		}
	}
	l.install.Made = made
	// What set-up changed among tracked files is no part of the agent's work.
	if _, err := l.tidy(ctx); err != nil {
		return err
	}
	l.install.Command, l.install.Lockfiles = setup, l.lockfiles()
	return l.saveInstall()
}

func (l *worktree) runSetup(ctx context.Context, setup string, timeout time.Duration) error {
	// Left on, husky's install script would write to the user's git settings.
	env := slices.Concat(git.Environ(), l.Env(), []string{"HUSKY=0", checkoutVar + "=" + l.pool.repo.Root})
	result, err := proc.Shell(ctx, setup, proc.Cmd{Dir: l.dir, Env: env, Timeout: timeout, Owner: l.pool.opts.Owner})
	switch {
	case err != nil:
		return err
	case result.TimedOut:
		return &SetupFailed{fmt.Sprintf("%s\n(stopped after %v)", result.Output, timeout)}
	case result.Exit != 0:
		return &SetupFailed{result.Output}
	}
	return nil
}

func (l *worktree) installed(setup string) bool {
	for name := range l.install.Made {
		if !exists(l.path(name)) {
			return false
		}
	}
	return l.install.Command == setup && l.install.Lockfiles == l.lockfiles()
}

// noticeLockfiles voids the install when an agent has changed a lockfile: it
// will have installed to match, which resetting the file doesn't take back.
func (l *worktree) noticeLockfiles() error {
	if l.install.Command == "" || l.install.Lockfiles == l.lockfiles() {
		return nil
	}
	l.install.Command = ""
	return l.saveInstall()
}

// untracked lists all in the lane that git doesn't track, ignored or not.
func (l *worktree) untracked(ctx context.Context) (git.Paths, error) {
	entries, err := l.scan(ctx, "--ignored=matching")
	found := git.Paths{}
	for _, e := range entries {
		if !e.Ignored && !e.Untracked {
			continue
		}
		if root := installRoot(e.Path); root == "" {
			found[e.Path] = true
		} else if !strings.HasSuffix(root, "__pycache__") {
			found[root] = true
		}
	}
	return found, err
}

// lockfiles is a digest of the files that say which dependencies to install.
func (l *worktree) lockfiles() string {
	sum := sha256.New()
	entries, _ := os.ReadDir(l.dir)
	for _, e := range entries {
		if !pinsDependencies(e.Name()) {
			continue
		}
		if f, err := os.Open(l.path(e.Name())); err == nil {
			fmt.Fprintln(sum, e.Name())
			_, _ = io.Copy(sum, f) // a short read only means another set-up
			f.Close()
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

package lane

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"flowgate/flow/git"
)

// installSuffix names the file beside a clone that records its set-up, for the next coordinator.
const installSuffix = ".install"

// install is the last set-up that succeeded in a lane.
type install struct {
	Command   string
	Lockfiles string    // their digest at the time
	Pinning   []string  // the tracked files, in any folder, that say which dependencies to install
	Made      git.Paths // what set-up has made here, and git doesn't track
	Built     git.Paths // and what the build command has
}

// made is all that set-up and the build command have made.
func (l *clone) made() git.Paths {
	all := git.Paths{}
	maps.Copy(all, l.install.Made)
	maps.Copy(all, l.install.Built)
	return all
}

// Prepare copies the included files, and runs set-up and the build where they are out of date.
func (l *clone) Prepare(ctx context.Context, p Preparation) error {
	if err := l.copyIncluded(); err != nil {
		return fmt.Errorf("copy the files that %s names: %w", includeFile, err)
	}
	if err := l.setUp(ctx, p); err != nil {
		return err
	}
	if strings.TrimSpace(p.Build) == "" || l.built == l.tree.Work+p.Build && l.allPresent(l.install.Built) {
		return nil
	}
	l.built = ""
	err := l.record(ctx, &l.install.Built, func() error { return p.Run(p.Build) })
	if err == nil {
		l.built = l.tree.Work + p.Build
	}
	return errors.Join(err, l.saveInstall())
}

func (l *clone) setUp(ctx context.Context, p Preparation) error {
	if strings.TrimSpace(p.Setup) == "" {
		return nil
	}
	tracked, err := l.git.List(ctx, "ls-files", "-z")
	if err != nil {
		return err
	}
	l.install.Pinning = slices.DeleteFunc(tracked, func(name string) bool { return !PinsDependencies(name) })
	if l.installed(p.Setup) {
		return nil
	}
	l.install.Command, l.built = "", ""
	if err := l.saveInstall(); err != nil {
		return err
	}
	if err := l.record(ctx, &l.install.Made, func() error { return p.Run(p.Setup) }); err != nil {
		return err
	}
	for _, venv := range l.venvs() {
		if err := l.relocateVenv(venv); err != nil {
			return err
		}
	}
	l.install.Command, l.install.Lockfiles = p.Setup, l.lockfiles()
	return l.saveInstall()
}

// record runs a command, and adds the untracked files that it makes to a set. What
// it changes among tracked files is put back, as that is no part of any task's work.
func (l *clone) record(ctx context.Context, made *git.Paths, run func() error) error {
	before, err := l.untracked(ctx)
	if err != nil {
		return err
	}
	failed := run()
	if l.wiped() {
		return ErrWiped
	}
	after, err := l.untracked(ctx)
	if err != nil {
		return cmp.Or(failed, err)
	}
	maps.DeleteFunc(after, func(name string, _ bool) bool { return before[name] && !(*made)[name] })
	*made = after
	return cmp.Or(l.restore(ctx, KeepAll), failed)
}

func (l *clone) installed(setup string) bool {
	return l.install.Command == setup && l.allPresent(l.install.Made) && l.install.Lockfiles == l.lockfiles()
}

func (l *clone) allPresent(paths git.Paths) bool {
	for name := range paths {
		if !exists(l.path(name)) {
			return false
		}
	}
	return true
}

// untracked lists all in the lane that git doesn't track, ignored or not.
func (l *clone) untracked(ctx context.Context) (git.Paths, error) {
	entries, err := l.scan(ctx)
	found := git.Paths{}
	for _, e := range entries {
		if root := installRoot(e.Path); (e.Ignored || e.Untracked) && !strings.HasSuffix(root, "__pycache__") {
			found[cmp.Or(root, e.Path)] = true
		}
	}
	return found, err
}

// lockfiles is a digest of the files that say which dependencies to install.
func (l *clone) lockfiles() string {
	sum := sha256.New()
	for _, name := range l.install.Pinning {
		// An agent may have left a pipe or a link in a file's place.
		if info, err := os.Lstat(l.path(name)); err == nil && info.Mode().IsRegular() {
			fmt.Fprintf(sum, "%s\x00%s\x00", name, text(l.path(name)))
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// noticeLockfiles voids the install when an agent has changed a lockfile: it
// will have installed to match, which resetting the file doesn't take back.
func (l *clone) noticeLockfiles() error {
	if l.install.Command == "" || l.install.Lockfiles == l.lockfiles() {
		return nil
	}
	l.install.Command = ""
	return l.saveInstall()
}

func (l *clone) saveInstall() error {
	data, err := json.Marshal(l.install)
	if err != nil {
		return err
	}
	return renameio.WriteFile(l.dir+installSuffix, data, 0o600)
}

func (l *clone) loadInstall() {
	if json.Unmarshal([]byte(text(l.dir+installSuffix)), &l.install) != nil {
		l.install = install{}
	}
}

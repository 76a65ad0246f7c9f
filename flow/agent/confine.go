package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"flowgate/flow/proc"
)

// Where a known program has no sandbox of its own, flowgate gives it a shell that confines
// each command. The program itself stays outside, as it does with its own sandbox. It
// has to replace files beside its settings to renew a login, and a command that could
// do the same could add a hook to the user's next session. Its file tools are kept to
// the lane by its permission rules.
//
// A program that the user names may run commands in any way, so it is confined as a whole.

// confined reports whether flowgate's own confinement is wanted and available. The
// user's own program may need any folder, so it is confined only on request.
func (p program) confined() bool {
	return (p.Sandbox == sandboxOn || p.Sandbox != sandboxOff && !p.usersOwn()) && proc.CanConfine()
}

// describeConfinement says what limits a builder when the program's own sandbox is not in use.
func (p program) describeConfinement() (sentence string, confined bool) {
	switch {
	case p.confined() && p.usersOwn():
		return "flowgate confines the agent command: it can write only to its lane, temporary folders and package caches.", true
	case p.confined():
		return "flowgate confines builders' commands: they can write only to their lane, temporary folders and package caches.", true
	case p.Sandbox == sandboxOff:
		return sandboxOffWarning, false
	}
	return "No sandbox: builders' commands run with your rights.", false
}

// SharedWritable lists the folders besides its lane that a confined command may write:
// temporary folders, package caches, and those that the user allows. A nil env means ours.
func SharedWritable(env, allowed []string) []string {
	makeFolders(allowed)
	dirs := []string{"/tmp", proc.Getenv(env, "TMPDIR")}
	return slices.DeleteFunc(slices.Concat(dirs, WritableCaches(env), allowed), func(dir string) bool { return !filepath.IsAbs(dir) })
}

// makeFolders creates folders that are to be writable, because a sandbox can only open one that exists.
func makeFolders(dirs []string) {
	for _, dir := range dirs {
		_ = os.MkdirAll(dir, 0o755) // if this fails, the command that needs it says so
	}
}

// ConfinedEnv returns the variables that keep build tools to the folders of SharedWritable.
func ConfinedEnv(env []string, lane string) []string {
	// Without this one, nyc makes a temporary folder in the user's home.
	return append(pnpmStoreEnv(env, lane), "SPAWN_WRAP_SHIM_ROOT="+os.TempDir())
}

// programWritable returns proc.Cmd.Writable for the call's whole program.
func (p program) programWritable(c Call) []string {
	if !p.usersOwn() || !p.confined() {
		return nil
	}
	dirs := SharedWritable(p.Env, p.Writable)
	if c.access() != reads || !c.inPlace() { // a script may keep notes in a lane, whatever its role
		dirs = append(dirs, c.Dir)
	}
	return dirs
}

// confinedShell is a script that takes the place of a shell, and runs that shell confined.
type confinedShell struct {
	shell  string   // the real one's name or path
	exempt string   // a pattern of sh: if the arguments match it, they are the program's own business
	more   []string // folders that the program's commands need, besides the usual ones
}

// The script takes itself out of SHELL and PATH. A second confinement inside the first
// would add nothing, and macOS refuses it.
const confinedShellScript = `#!/bin/sh
export SHELL=%[1]s
case "$*" in %[2]s) exec "$SHELL" "$@";; esac
PATH=${PATH#%[3]s:}
exec %[4]s "$SHELL" "$@"
`

// install writes the script for a call, and returns its path. The caller removes its folder.
func (s confinedShell) install(t *turn) (path string, err error) {
	env := t.program.Env
	writable := append(SharedWritable(env, t.program.Writable), s.more...)
	if t.access() == builds {
		writable = append(writable, t.Dir)
	}
	shell, missing := proc.LookPath(s.shell, env)
	prefix, err := proc.ConfinePrefix(writable)
	// No command may write in flowgate's own cache, so none can change the script.
	parent := filepath.Join(userCache(env), "flowgate", "shells")
	if !filepath.IsAbs(parent) {
		return "", errors.New("HOME is not set")
	}
	if err := errors.Join(missing, err, os.MkdirAll(parent, 0o700)); err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(parent, "")
	if err != nil {
		return "", err
	}
	// The programs tell the kind of shell by its name.
	path = filepath.Join(dir, filepath.Base(shell))
	for i, word := range prefix {
		prefix[i] = proc.Quote(word)
	}
	script := fmt.Sprintf(confinedShellScript, proc.Quote(shell), s.exempt, proc.Quote(dir), strings.Join(prefix, " "))
	if err = os.WriteFile(path, []byte(script), 0o700); err == nil {
		// On a noexec file system, the programs would silently choose another shell.
		_, err = exec.LookPath(path)
	}
	if err != nil {
		_ = os.RemoveAll(dir)
	}
	return path, err
}

// notConfined ends a call whose commands would otherwise run with the user's rights.
func (p program) notConfined(ctx context.Context, err error) Result {
	err = cmp.Or(p.checkInstalled(ctx), fmt.Errorf("the commands of %s could not be confined: %w", p.name, err))
	return Result{Outcome: Missing, Silent: true, Detail: err.Error()}
}

// usersShell returns the first shell that these variables name and that is bash or zsh, or nothing.
func usersShell(env []string, variables ...string) string {
	for _, name := range variables {
		shell := proc.Getenv(env, name)
		if kind := filepath.Base(shell); (kind == "bash" || kind == "zsh") && filepath.IsAbs(shell) && exists(shell) {
			return shell
		}
	}
	return ""
}

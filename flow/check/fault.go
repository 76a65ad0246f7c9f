package check

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"flowgate/flow/proc"
	"flowgate/spec/doc"
	"flowgate/state"
	"flowgate/state/config"
)

var (
	portTaken = doc.Pattern(`(?i)(address|port)\b.{0,20}\b(in use|already allocated)|EADDRINUSE`)
	lockTaken = doc.Pattern(`(?i)is locked|file exists|(could not|cannot|unable to|failed to) (get|obtain|acquire)\b.{0,20}\block`)
	port      = doc.Pattern(`(?i)(?::|port )(\d{2,5})\b`)
	// notFound is how bash, dash, env and make name a program that they can't find.
	notFound = doc.Pattern(`(?m)(?:^|: )([\w.+-]+): (?:command )?not found$|^(?:/usr/bin/env|env|make(?:\[\d+\])?): [‘']?([\w.+-]+)[’']?: No such file or directory$`)
	refusal  = doc.Pattern(`(?i)permission denied|operation not permitted|read-only file system|EACCES|EPERM|AccessDenied`)
	absolute = doc.Pattern(`(?:^|[\s'"‘\x60(=])(/[^\s'"’\x60:,)]+)`)
)

// blamesPortOrLock reports whether a command's output blames a port or a lock that something else held.
func blamesPortOrLock(output string) bool {
	return portTaken().MatchString(output) || lockTaken().MatchString(output)
}

// Fault returns the failure of the environment that explains a red result, or nil
// if the failure may be the work's own. The output only says where to look: each
// fault is confirmed on this machine. Patch is the change that was checked.
func (w *Workspace) Fault(result *state.CheckResult, patch string) *state.Failure {
	fault := func(summary, remedy string) *state.Failure {
		return &state.Failure{Cause: state.CauseEnvironment, Summary: summary, Remedy: remedy, Output: "$ " + result.Command + "\n" + result.Output}
	}
	// A program that the work has begun to call, or should have installed, is the builder's to deal with.
	if name := w.missingProgram(result.Output); name != "" && (strings.Contains(result.Command, name) || !strings.Contains(patch, name)) {
		return fault("`"+name+"` is not installed", "Install `"+name+"`, or have the `setup` setting install it")
	}
	if dir := w.refusedFolder(result.Output); dir != "" {
		return fault("`"+result.Command+"` was refused a write in "+dir,
			fmt.Sprintf("If it may write there, add sandbox_writable = [%q] to %s", dir, filepath.Join(config.UserDir(), "config.toml")))
	}
	if number, held := heldPort(result.Output); held {
		return fault("another program holds "+number+", which `"+result.Command+"` needs", "Stop that program")
	}
	return nil
}

// PrepareFailure describes a command that failed to prepare a lane which holds no unproven work.
func (w *Workspace) PrepareFailure(failed *PrepareFailed) *state.Failure {
	if fault := w.Fault(failed.Result, ""); fault != nil {
		return fault
	}
	failure := failed.Result.Failure(failed.Step())
	failure.Cause, failure.Remedy = state.CauseEnvironment, setupRemedy
	return failure
}

func (w *Workspace) missingProgram(output string) string {
	for _, found := range notFound().FindAllStringSubmatch(output, 10) {
		if name := found[1] + found[2]; !w.hasProgram(name) {
			return name
		}
	}
	return ""
}

func (w *Workspace) hasProgram(name string) bool {
	_, err := proc.LookPath(name, proc.Environ(nil, w.Lane.Env()...))
	return err == nil
}

// LacksProgram reports whether a command names a program that is not on the lane's PATH.
// That is only a reason to run it: the command may test for the program, or set a PATH of its own.
func (w *Workspace) LacksProgram(line string) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return false
	}
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			if name := call.Args[0].Lit(); name != "" && !interp.IsBuiltin(name) && !w.hasProgram(name) {
				return true
			}
		}
	}
	return false
}

// refusedPaths lists the absolute paths on the lines of an output that speak of a refusal.
func refusedPaths(output string) (paths []string) {
	for line := range strings.Lines(output) {
		if refusal().MatchString(line) {
			for _, found := range absolute().FindAllStringSubmatch(line, -1) {
				paths = append(paths, filepath.Clean(found[1]))
			}
		}
	}
	return paths
}

// refusedFolder is a folder that the user can write in and a confined command cannot.
func (w *Workspace) refusedFolder(output string) string {
	writable := w.runner.writable(w.Lane.Dir())
	// The program that complains names itself first, and the file last.
	for _, path := range slices.Backward(refusedPaths(output)) {
		if writable == nil || slices.ContainsFunc(writable, func(dir string) bool { return path == dir || strings.HasPrefix(path, dir+"/") }) {
			return ""
		}
		dir := filepath.Dir(path)
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			dir = path
		}
		existing := dir
		for unix.Access(existing, unix.F_OK) != nil {
			existing = filepath.Dir(existing)
		}
		if unix.Access(existing, unix.W_OK) == nil {
			return dir
		}
	}
	return ""
}

// heldPort reports whether the output blames a port that is still taken, now that the
// command has ended. If it names no port, there is nothing to test, and the output is believed.
func heldPort(output string) (name string, held bool) {
	for line := range strings.Lines(output) {
		if !portTaken().MatchString(line) {
			continue
		}
		found := port().FindStringSubmatch(line)
		if found == nil {
			name, held = "a port", true
			continue
		}
		listener, err := net.Listen("tcp", "127.0.0.1:"+found[1])
		if err != nil {
			return "port " + found[1], true
		}
		return "", listener.Close() != nil
	}
	return name, held
}

package proc

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
)

const sandboxExec = "/usr/bin/sandbox-exec"

// Inside another sandbox, sandbox-exec refuses to start anything.
var sandboxWorks = sync.OnceValue(func() bool {
	return exec.Command(sandboxExec, "-p", "(version 1)(allow default)", "/usr/bin/true").Run() == nil
})

// CanConfine reports whether this system can enforce Cmd.Writable.
func CanConfine() bool { return sandboxWorks() }

// startConfined starts cmd so that it can write only in some folders, or with nil, anywhere.
func startConfined(cmd *exec.Cmd, writable []string) error {
	if writable == nil {
		return cmd.Start()
	}
	prefix, _ := ConfinePrefix(writable) // it cannot fail on macOS
	cmd.Path, cmd.Args = sandboxExec, slices.Concat(prefix, []string{cmd.Path}, cmd.Args[1:])
	return cmd.Start()
}

// ConfinePrefix returns the start of a command line that limits the rest of it as
// Cmd.Writable does. It is for a command that another program starts.
func ConfinePrefix(writable []string) ([]string, error) {
	profile, args := `(version 1)(allow default)(deny file-write*)(allow file-write* (subpath "/dev"))`, []string{sandboxExec}
	for i, dir := range writable {
		// The sandbox compares real paths, and /tmp and $TMPDIR are links. As a
		// parameter, a folder's name cannot be read as part of the profile.
		if target, err := filepath.EvalSymlinks(dir); err == nil {
			args = append(args, "-D", fmt.Sprintf("DIR%d=%s", i, target))
			profile += fmt.Sprintf(`(allow file-write* (subpath (param "DIR%d")))`, i)
		}
	}
	return append(args, "-p", profile, "--"), nil
}

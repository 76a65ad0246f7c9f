package proc

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// confineFlag starts the command line on which this program only confines another.
const confineFlag = "--confine-writes-to"

// ConfinePrefix returns the start of a command line that limits the rest of it as
// Cmd.Writable does. It is for a command that another program starts. The next
// argument must be the absolute path of a program.
//
// Linux has no standard tool that applies Landlock, so the prefix runs our own executable.
func ConfinePrefix(writable []string) ([]string, error) {
	self, err := os.Executable()
	if err == nil {
		_, err = os.Stat(self) // it may have been removed since we started
	}
	return slices.Concat([]string{self, confineFlag}, writable, []string{"--"}), err
}

// This is not in main, so that the prefix works from every executable that can return it, tests included.
func init() {
	end := slices.Index(os.Args, "--")
	if end < 2 || end == len(os.Args)-1 || os.Args[1] != confineFlag {
		return
	}
	writable, command := os.Args[2:end], os.Args[end+1:]
	runtime.LockOSThread()
	// The environment as we were given it: another package's init may have changed ours.
	environ, err := os.ReadFile("/proc/self/environ")
	if err = errors.Join(err, restrictThread(writable)); err == nil {
		err = syscall.Exec(command[0], command, strings.FieldsFunc(string(environ), func(r rune) bool { return r == 0 }))
	}
	fmt.Fprintf(os.Stderr, "flowgate could not confine %s: %v\n", command[0], err)
	os.Exit(126)
}

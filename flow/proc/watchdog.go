package proc

import (
	"os"
	"os/exec"
	"syscall"
)

// watchdogVar makes this program end the processes that carry a mark, and do nothing else.
const watchdogVar = "FLOWGATE_WATCHDOG"

// This is in init so that every program which can start a watchdog, a test's included, can also be one.
func init() {
	if mark := os.Getenv(watchdogVar); mark != "" {
		(&processTree{mark: mark}).end()
		os.Exit(0)
	}
}

// StartWatchdog arranges that, if this process dies, all that it started for owner is
// ended. Otherwise agents would keep working and spending with nobody to stop them.
//
// The watchdog is a shell that waits on a pipe, which the system closes however we die.
// Only then does it start this program. Call stop before a normal exit.
func StartWatchdog(owner string) (stop func(), err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// With our name in no argument, `pkill -f flowgate` spares the watchdog.
	cmd := exec.Command("/bin/sh", "-c", `read -r line || exec "$PROGRAM"`)
	cmd.Dir, cmd.Env = "/", Environ(nil, "PROGRAM="+self, watchdogVar+"="+processMark(owner))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return func() {
		// Both fail only if the watchdog has gone already.
		_, _ = pipe.Write([]byte("\n"))
		_ = cmd.Wait()
	}, nil
}

package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"

	"flowgate/state/journal"
)

// logLimit is the size past which a coordinator's log is truncated. It gets
// only the error or panic that ended a coordinator.
const logLimit = 256 << 10

// startup is the one line that a detached coordinator prints.
type startup struct {
	Failure string        `json:"failure,omitzero"`
	Busy    *journal.Busy `json:"busy,omitzero"`
}

// Detach starts a coordinator that outlives this process and its terminal. The
// program must call Serve and then Announce, and Detach returns what it announced.
func Detach(ctx context.Context, dir journal.Dir, program *exec.Cmd) error {
	log, err := openLog(dir)
	if err != nil {
		return err
	}
	defer log.Close()
	program.Stderr = log
	program.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	stdout, err := program.StdoutPipe()
	if err != nil {
		return err
	}
	if err := program.Start(); err != nil {
		return fmt.Errorf("start the coordinator: %w", err)
	}
	defer context.AfterFunc(ctx, func() { _ = program.Process.Signal(syscall.SIGTERM) })()
	var said startup
	err = json.NewDecoder(stdout).Decode(&said)
	go func() { _ = program.Wait() }()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return fmt.Errorf("the coordinator died as it started; %s says why", log.Name())
	case said.Busy != nil:
		return said.Busy
	case said.Failure != "":
		return errors.New(said.Failure)
	}
	return nil
}

// Announce tells the process that called Detach how the start went.
func Announce(stdout io.Writer, err error) {
	var said startup
	if err != nil {
		said.Failure = err.Error()
		said.Busy, _ = errors.AsType[*journal.Busy](err)
	}
	_ = json.NewEncoder(stdout).Encode(said) // the run doesn't need its starter
}

func openLog(dir journal.Dir) (*os.File, error) {
	path := dir.File(logFile)
	if file, err := os.Stat(path); err == nil && file.Size() > logLimit {
		if err := os.Rename(path, path+".old"); err != nil {
			return nil, err
		}
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}

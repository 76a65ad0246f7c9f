// Package proc runs programs within time limits and leaves no descendant behind.
//
// Every child starts a session of its own, so it has no terminal to prompt on or
// to spoil. It carries a mark in its environment, by which it and its descendants
// are found again: when the call ends, when a [Scope] closes, or by [Sweep] in a
// later process.
package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// interruptGrace is how long a program has to act on SIGINT. Agents need about 1.5 s.
const interruptGrace = 3 * time.Second

// Cmd is a program to run.
type Cmd struct {
	Args []string // the program, looked up in Env's PATH, and its arguments
	Dir  string
	Env  []string // the whole environment; nil means ours. The last of two settings wins.

	Stdin io.Reader
	// Stdout and Stderr get output as it comes, and none after Run returns. Given
	// the same writer, they share a pipe and keep their order.
	Stdout, Stderr io.Writer

	Timeout time.Duration // in all; zero means no limit
	Idle    time.Duration // with neither output nor CPU use; zero means no limit
	// IdleLimit, if set, replaces Idle. It is asked after each piece of output,
	// from another goroutine than the one that writes it.
	IdleLimit func() time.Duration

	// Writable, if not nil, lists the only folders in which the program and its
	// descendants may write. Set it only where CanConfine says so.
	Writable []string

	Owner string // what Sweep finds the processes by; a Scope has its own
	Scope *Scope // lets descendants outlive a call that ends by itself
}

// Result is how a program ended.
type Result struct {
	Exit     int  // as a shell reports it: 128 plus the number of a fatal signal
	TimedOut bool // it was stopped at either time limit
	Idled    bool // that limit was the idle one
	Took     time.Duration
}

// Run runs a program to its end. A non-zero exit or a time-out is no error: the
// error says that it could not start, or is ctx's when ctx stopped it.
func Run(ctx context.Context, c Cmd) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{Exit: -1}, err
	}
	scope := c.Scope
	if scope == nil {
		scope = NewScope(c.Owner)
	}
	tree := &processTree{mark: scope.nextMark(), since: time.Now()}
	cmd, err := command(c, tree.mark)
	if err != nil {
		return Result{Exit: -1}, err
	}
	pipes, err := start(cmd, c)
	if err != nil {
		return Result{Exit: -1}, err
	}
	tree.leader = cmd.Process.Pid
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // ProcessState has the outcome
		close(exited)
	}()

	res, err := watch(ctx, c, tree, exited, pipes.output)
	stopped := res.TimedOut || err != nil
	if stopped {
		tree.interrupt(exited)
	}
	if stopped || c.Scope == nil {
		tree.end()
	}
	<-exited
	pipes.drain()
	res.Exit, res.Took = exitCode(cmd.ProcessState), time.Since(tree.since)
	return res, err
}

func command(c Cmd, mark string) (*exec.Cmd, error) {
	if len(c.Args) == 0 {
		return nil, errors.New("no program to run")
	}
	path, err := LookPath(c.Args[0], c.Env)
	if err != nil {
		return nil, err
	}
	if c.Dir != "" {
		// A failed chdir would be reported as a missing program.
		if _, err := os.Stat(c.Dir); err != nil {
			return nil, err
		}
	}
	return &exec.Cmd{
		Path: path, Args: c.Args, Dir: c.Dir, Env: environment(c, mark),
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}, nil
}

// watch waits until the program exits or has to be stopped.
func watch(ctx context.Context, c Cmd, tree *processTree, exited, output <-chan struct{}) (Result, error) {
	var deadline <-chan time.Time
	if c.Timeout > 0 {
		deadline = time.After(c.Timeout)
	}
	quiet := idleTimer{tree: tree}
	quiet.restart(c.Idle)
	for {
		select {
		case <-exited:
			return Result{}, nil
		case <-ctx.Done():
			return Result{}, ctx.Err()
		case <-deadline:
			return Result{TimedOut: true}, nil
		case <-output:
			if c.IdleLimit != nil {
				c.Idle = c.IdleLimit()
			}
			quiet.restart(c.Idle)
		case <-quiet.tick:
			if quiet.tooLong() {
				return Result{TimedOut: true, Idled: true}, nil
			}
		}
	}
}

func exitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

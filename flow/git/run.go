// Package git drives the user's own git program: it reads the repository, and
// moves the run's branch without touching anything of the user's. Commits are
// plain object names, and paths are slash-separated from the top of the tree.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"flowgate/flow/proc"
)

// Environ is our environment without what would lead git away from the folder
// it is started in. It suits any program that may itself run git.
func Environ() []string { return append(proc.WithoutGitVars(nil), "GIT_TERMINAL_PROMPT=0") }

// Runner runs git in one folder: with no terminal to prompt on, no hooks,
// literal pathspecs and untranslated messages.
type Runner struct {
	Dir    string
	Env    []string // added to the environment
	Config []string // key=value, for these calls alone
	// Uninterruptible commands run to their end, even if ctx is cancelled or we die.
	Uninterruptible bool
}

// With returns a runner with more settings.
func (r Runner) With(settings ...string) Runner {
	r.Config = slices.Concat(r.Config, settings)
	return r
}

// Run returns git's output without its final newline.
func (r Runner) Run(ctx context.Context, args ...string) (string, error) {
	return r.Feed(ctx, "", args...)
}

// Feed is like Run, with input on git's stdin.
func (r Runner) Feed(ctx context.Context, input string, args ...string) (string, error) {
	out, err := r.output(ctx, input, args[0], r.argv(args))
	return strings.TrimSuffix(string(out), "\n"), err
}

// plain is like Run, without the settings that a Runner adds, which would hide the user's own.
func (r Runner) plain(ctx context.Context, args ...string) (string, error) {
	out, err := r.output(ctx, "", args[0], append([]string{"git"}, args...))
	return strings.TrimSuffix(string(out), "\n"), err
}

// List runs a command that prints NUL-terminated records, and returns them.
func (r Runner) List(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.Run(ctx, args...)
	if err != nil || out == "" {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00"), nil
}

// Each gives a command NUL-terminated records, and runs nothing for none.
func (r Runner) Each(ctx context.Context, records []string, args ...string) error {
	if len(records) == 0 {
		return nil
	}
	_, err := r.Feed(ctx, terminated(records), args...)
	return err
}

func terminated(records []string) string {
	if len(records) == 0 {
		return ""
	}
	return strings.Join(records, "\x00") + "\x00"
}

// holds runs a command that answers no with exit status 1.
func (r Runner) holds(ctx context.Context, args ...string) (bool, error) {
	_, err := r.Run(ctx, args...)
	if ExitCode(err) == 1 {
		return false, nil
	}
	return err == nil, err
}

func (r Runner) argv(args []string) []string {
	// By default git flushes neither new objects nor refs. After a power cut the journal
	// would then name lost commits, and the user's branch could point at an empty file.
	argv := []string{"git", "-c", "core.hooksPath=" + os.DevNull, "-c", "core.quotePath=false", "-c", "core.fsync=committed,reference"}
	for _, setting := range r.Config {
		argv = append(argv, "-c", setting)
	}
	return append(argv, args...)
}

func (r Runner) command(ctx context.Context, argv []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = r.Dir
	cmd.Env = slices.Concat(Environ(), []string{"LC_ALL=C", "GIT_LITERAL_PATHSPECS=1", "GIT_OPTIONAL_LOCKS=0", proc.Mark(startedBy(os.Getpid()))}, r.Env)
	// In a session of its own, ssh finds no terminal and Ctrl-C doesn't arrive.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	// On SIGTERM git removes its lock files.
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 2 * time.Second
	return cmd
}

// WaitForCommandsOf waits for the git commands that a killed process left running. To end
// them could leave a landing half made, and to continue beside them could repeat it.
func WaitForCommandsOf(pid int) {
	// The limit is for a daemon that one of them started, such as ssh's master.
	proc.WaitForOwner(startedBy(pid), 30*time.Second)
}

func startedBy(pid int) string { return fmt.Sprint("git of ", pid) }

func (r Runner) output(ctx context.Context, input, name string, argv []string) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if r.Uninterruptible {
		return runToCompletion(r.command(context.WithoutCancel(ctx), argv), input, name)
	}
	var stdout, stderr bytes.Buffer
	cmd := r.command(ctx, argv)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	err := cmd.Run()
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return stdout.Bytes(), failure(name, err, stderr.String())
}

// runToCompletion connects cmd to files: were we to die, a pipe would cut its input
// short, or kill it at its next write.
func runToCompletion(cmd *exec.Cmd, input, name string) ([]byte, error) {
	var files [3]*os.File
	for i := range files {
		f, err := os.CreateTemp("", "flowgate-git-")
		if err != nil {
			return nil, err
		}
		defer f.Close()
		os.Remove(f.Name())
		files[i] = f
	}
	if _, err := files[0].WriteAt([]byte(input), 0); err != nil {
		return nil, err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = files[0], files[1], files[2]
	ran := cmd.Run()
	stdout, outErr := io.ReadAll(io.NewSectionReader(files[1], 0, 1<<62))
	stderr, errErr := io.ReadAll(io.NewSectionReader(files[2], 0, 1<<62))
	return stdout, errors.Join(failure(name, ran, string(stderr)), outErr, errErr)
}

// exitError is a git command that ran and failed.
type exitError struct {
	name, stderr string
	code         int
}

func (e *exitError) Error() string {
	if e.stderr == "" {
		return fmt.Sprintf("git %s: exit status %d", e.name, e.code)
	}
	return fmt.Sprintf("git %s: %s", e.name, e.stderr)
}

func failure(name string, err error, stderr string) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return &exitError{name, strings.TrimSpace(stderr), exit.ExitCode()}
	}
	if errors.Is(err, exec.ErrNotFound) {
		return errors.New("git is not installed, or not on PATH: install git 2.31 or later")
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil // git succeeded, and a helper that it started holds the pipe
	}
	return err
}

// ExitCode is the status of the git command that failed with err, or 0 when
// err is anything else.
func ExitCode(err error) int {
	if exit, ok := errors.AsType[*exitError](err); ok {
		return exit.code
	}
	return 0
}

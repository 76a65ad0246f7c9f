package flowtest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/host"
	"flowgate/state"
)

const childVar = "FLOWTEST_CHILD"

// Child is a coordinator, or a viewer, in a process of its own.
type Child struct {
	Linger    bool
	Viewer    string // if set, it only watches, and then prints its last event's number and its heap's size
	FileLimit uint64 // the size past which it can write no file
	Env       []string
}

type childConfig struct {
	Child
	Dir, Name string
}

// Serve plays the Child that Spawn asked for, and exits. In any other process
// it does nothing. A package that spawns calls it from a test named TestProcess.
func Serve() {
	var o childConfig
	if json.Unmarshal([]byte(os.Getenv(childVar)), &o) != nil {
		return
	}
	if err := o.coordinate(context.Background()); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	syscall.Exit(0) // in os.Exit, the race detector lingers for a second
}

func (o childConfig) coordinate(ctx context.Context) error {
	if o.FileLimit > 0 {
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: o.FileLimit, Max: o.FileLimit}); err != nil {
			return err
		}
	}
	p, err := flow.Open(ctx, o.Dir)
	if err != nil {
		return err
	}
	if o.Viewer != "" {
		return o.watch(ctx, p)
	}
	if _, err := p.Resume(ctx, o.Name, control.Options{}); err != nil {
		return err
	}
	c, server, err := host.Serve(ctx, p.Journal(o.Name), func() (*flow.Coordinator, error) {
		return p.Coordinate(ctx, o.Name, flow.Mode{Yes: true, Resume: true, Linger: o.Linger})
	})
	if err != nil {
		return err
	}
	defer server.Close()
	fmt.Println()
	_, err = c.Run(ctx)
	return err
}

func (o childConfig) watch(ctx context.Context, p *flow.Project) error {
	client, err := host.Attach(ctx, p.Journal(o.Name), host.Viewer{Name: o.Viewer})
	if err != nil {
		return err
	}
	defer client.Close()
	fmt.Println()
	s := new(state.State)
	for err == nil {
		var events []state.Event
		if events, err = client.Since(ctx, s.Seq); err == nil {
			err = s.Apply(events...)
		}
	}
	if !errors.Is(err, control.ErrGone) {
		return err
	}
	heap := Heap()
	fmt.Println(s.Seq, heap)
	return nil
}

// Heap is the size of all that this process can still reach.
func Heap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // pools give their contents up only now
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// Process is a running Child.
type Process struct {
	*os.Process
	project *Project
	said    childOutput
	ended   chan struct{}
	err     error
}

// childOutput is a child's output. Its first line says that it has started.
type childOutput struct {
	text  bytes.Buffer
	begun chan struct{}
}

func (s *childOutput) Write(p []byte) (int, error) {
	if s.text.Len() == 0 {
		close(s.begun)
	}
	return s.text.Write(p)
}

// Spawn runs the test binary again as a child, and returns once that has the
// spec or has attached to it, or has failed to.
func (p *Project) Spawn(child Child) *Process {
	p.t.Helper()
	self, err := os.Executable()
	p.must(err)
	told, err := json.Marshal(childConfig{child, p.Dir, p.Name})
	p.must(err)
	c := &Process{project: p, said: childOutput{begun: make(chan struct{})}, ended: make(chan struct{})}
	cmd := exec.CommandContext(p.t.Context(), self, "-test.run=^TestProcess$")
	cmd.Env = append(append(os.Environ(), childVar+"="+string(told)), child.Env...)
	cmd.Stdout, cmd.Stderr = &c.said, &c.said
	// A stopped process in a group that loses its shell is hung up on, with the whole group.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p.must(cmd.Start())
	c.Process = cmd.Process
	go func() {
		defer close(c.ended)
		c.err = cmd.Wait()
	}()
	p.t.Cleanup(func() {
		<-c.ended
		p.sweep()
	})
	select {
	case <-c.said.begun:
	case <-c.ended:
	}
	return c
}

// Wait waits for the child's exit, and returns what it printed.
func (c *Process) Wait() (string, error) {
	<-c.ended
	return string(bytes.TrimSpace(c.said.text.Bytes())), c.err
}

// Kill sends SIGKILL, and reports whether that is what ended the child. Had it
// failed before, so does the test.
func (c *Process) Kill() bool {
	c.project.t.Helper()
	_ = c.Signal(syscall.SIGKILL) // it may have exited
	said, err := c.Wait()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		c.project.t.Fatalf("the child had failed: %s", said)
	}
	return err != nil
}

// Do sends the coordinator a command that must be accepted.
func (c *Process) Do(command control.Command) {
	p := c.project
	p.t.Helper()
	p.must(host.Send(p.t.Context(), p.Flow.Journal(p.Name), host.Viewer{Name: "ada"}, command))
}

// Until watches the coordinator until the state is as wanted, or reports that it exited first.
func (c *Process) Until(wanted func(*state.State) bool) bool {
	p := c.project
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), waitLimit)
	defer cancel()
	client, err := host.Attach(ctx, p.Flow.Journal(p.Name), host.Viewer{Name: "ada"})
	if err == nil {
		defer client.Close()
	}
	for s := new(state.State); err == nil; {
		var events []state.Event
		events, err = client.Since(ctx, s.Seq)
		if p.must(s.Apply(events...)); err == nil && wanted(s) {
			return true
		}
	}
	if !errors.Is(err, host.ErrNotRunning) && !errors.Is(err, control.ErrGone) {
		p.t.Fatalf("%v; needs %+v", err, p.State().Needs())
	}
	if said, err := c.Wait(); err != nil {
		p.t.Fatalf("%v: %s", err, said)
	}
	return false
}

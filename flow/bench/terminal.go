package main

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"flowgate/spec/doc"

	"github.com/creack/pty"
)

// waitLimit only bounds a wait that has gone wrong.
const waitLimit = 15 * time.Second

// terminal is a program on a real pty, which answers no query.
type terminal struct {
	file    *os.File
	program *exec.Cmd
	grown   chan struct{} // closed when the program has gone

	mu     sync.Mutex
	since  time.Time // the start, or the last key
	output []byte    // from then on
}

func (p *project) open(args ...string) *terminal {
	t := &terminal{program: p.command(args...), grown: make(chan struct{}, 1), since: time.Now()}
	t.file = must(pty.StartWithSize(t.program, &pty.Winsize{Cols: 120, Rows: 40}))
	go t.read()
	return t
}

func (t *terminal) read() {
	defer close(t.grown)
	for chunk := make([]byte, 1<<16); ; {
		n, err := t.file.Read(chunk)
		if err != nil {
			return
		}
		t.mu.Lock()
		t.output = append(t.output, chunk[:n]...)
		t.mu.Unlock()
		select {
		case t.grown <- struct{}{}:
		default:
		}
	}
}

// sees waits for text to be drawn, and returns the seconds since the start or the last key.
func (t *terminal) sees(want string) float64 {
	for timeout, open := time.After(waitLimit), true; ; {
		t.mu.Lock()
		took, drawn := time.Since(t.since), string(t.output)
		t.mu.Unlock()
		if drawn = doc.StripEscapes(drawn); strings.Contains(drawn, want) {
			return took.Seconds()
		}
		if !open {
			fail("%s never showed %q:\n%s", t.program, want, drawn[max(0, len(drawn)-6000):])
		}
		select {
		case _, open = <-t.grown:
		case <-timeout:
			open = false
		}
	}
}

func (t *terminal) press(key string) *terminal {
	t.mu.Lock()
	t.since, t.output = time.Now(), nil
	t.mu.Unlock()
	must(t.file.WriteString(key))
	return t
}

// close ends the program and its process group, but not a detached coordinator.
func (t *terminal) close() {
	_ = syscall.Kill(-t.program.Process.Pid, syscall.SIGKILL)
	_ = t.program.Wait()
	t.file.Close()
}

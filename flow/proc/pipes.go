package proc

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// pipeCapacity is the most that a pipe holds without privileges.
const pipeCapacity = 1 << 20

// pipes carries a child's streams. Unlike os/exec's own copying, it never waits
// for an end of file, which a descendant can put off forever.
type pipes struct {
	output  chan struct{} // signalled after output is delivered
	stdin   io.WriteCloser
	outputs []*os.File
	copying sync.WaitGroup
}

// start starts cmd with c's streams.
func start(cmd *exec.Cmd, c Cmd) (*pipes, error) {
	p := &pipes{output: make(chan struct{}, 1)}
	stdout, err := p.open(c.Stdout)
	if err != nil {
		return nil, err
	}
	defer stdout.Close()
	cmd.Stdout, cmd.Stderr = stdout, stdout
	if c.Stderr != c.Stdout {
		stderr, err := p.open(c.Stderr)
		if err != nil {
			return nil, err
		}
		defer stderr.Close()
		cmd.Stderr = stderr
	}
	if c.Stdin != nil {
		if p.stdin, err = cmd.StdinPipe(); err != nil {
			return nil, err
		}
	}
	if err := startConfined(cmd, c.Writable); err != nil {
		return nil, err
	}
	if c.Stdin != nil {
		go func() {
			_, _ = io.Copy(p.stdin, c.Stdin) // a program need not read its input
			p.stdin.Close()
		}()
	}
	return p, nil
}

// open returns the writing end of a pipe that flows into to.
func (p *pipes) open(to io.Writer) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	if to == nil {
		to = io.Discard
	}
	p.outputs = append(p.outputs, r)
	p.copying.Add(1)
	go func() {
		defer r.Close()
		p.deliver(r, to)
		p.copying.Done()
		// A server left in a Scope would die of SIGPIPE if nobody read on.
		_, _ = io.Copy(io.Discard, r)
	}()
	return w, nil
}

func (p *pipes) deliver(from *os.File, to io.Writer) {
	buf := make([]byte, 64<<10)
	for {
		n, err := from.Read(buf)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			deliverRest(from, to, buf)
		}
		if err != nil {
			return
		}
		_, _ = to.Write(buf[:n]) // a failing writer must not block the child
		select {
		case p.output <- struct{}{}:
		default:
		}
	}
}

// deliverRest passes on what is in the pipe now, without waiting for more.
func deliverRest(from *os.File, to io.Writer, buf []byte) {
	_ = from.SetReadDeadline(time.Time{})
	raw, err := from.SyscallConn()
	if err != nil {
		return
	}
	_ = raw.Read(func(fd uintptr) bool {
		for left := pipeCapacity; left > 0; {
			n, _ := syscall.Read(int(fd), buf)
			if n <= 0 {
				break
			}
			_, _ = to.Write(buf[:n])
			left -= n
		}
		return true
	})
}

// drain returns once all that the exited program wrote has been delivered.
func (p *pipes) drain() {
	for _, r := range p.outputs {
		_ = r.SetReadDeadline(time.Now()) // fails if it has ended already
	}
	p.copying.Wait()
}

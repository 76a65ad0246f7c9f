package flowtest

import (
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// Latching defines `latch NAME` for an agent's script. It does nothing unless
// the test has set a latch of that name.
const Latching = `latch() { [ ! -p "$SCRATCH/$1.latch" ] || cat "$SCRATCH/$1.latch"; }` + "\n"

// Latch sets a latch. The function that it returns waits for an agent to reach
// it, and holds that agent while meanwhile runs.
func (p *Project) Latch(name string) func(meanwhile func()) {
	p.t.Helper()
	path := filepath.Join(p.Scratch, name+".latch")
	p.must(syscall.Mkfifo(path, 0o600))
	return func(meanwhile func()) {
		p.t.Helper()
		reached := make(chan *os.File, 1)
		go func() {
			if pipe, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil {
				reached <- pipe
			}
		}()
		select {
		case pipe := <-reached:
			defer pipe.Close()
			p.must(os.Remove(path))
			meanwhile()
		case <-time.After(waitLimit):
			p.t.Fatalf("no agent reached the latch %s; needs %+v", name, p.State().Needs())
		}
	}
}

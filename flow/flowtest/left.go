package flowtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"flowgate/flow/lane"
	"flowgate/flow/proc"
)

// Hold defines `hold NAME` for a script: it becomes a process that never ends.
const Hold = `
hold() { exec sh -c 'echo $$ >"$0.new"; mv "$0.new" "$0"; exec sleep 600' "$SCRATCH/$1.held"; }
`

// Held waits until a script has reached `hold name`, and returns that process's id.
func (p *Project) Held(name string) int {
	p.t.Helper()
	for began := time.Now(); time.Since(began) < waitLimit; time.Sleep(5 * time.Millisecond) {
		if text, err := os.ReadFile(filepath.Join(p.Scratch, name+".held")); err == nil {
			pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
			p.must(err)
			return pid
		}
	}
	p.t.Fatalf("nothing reached `hold %s`; needs %+v", name, p.State().Needs())
	return 0
}

// Alive reports whether a process still runs. One that only waits to be reaped does not.
func Alive(pid int) bool {
	status, err := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output()
	return err == nil && !strings.HasPrefix(strings.TrimSpace(string(status)), "Z")
}

// Adopt prepares a plan to be run, and starts no coordinator.
func (p *Project) Adopt(plan string) {
	p.t.Helper()
	var err error
	p.Name, err = p.Flow.Resume(p.t.Context(), plan, p.Options)
	p.must(err)
}

// Configure writes the user's own settings.
func (p *Project) Configure(settings string) {
	p.t.Helper()
	dir := filepath.Join(os.Getenv("HOME"), ".config", "flowgate")
	p.must(os.MkdirAll(dir, 0o755))
	p.must(os.WriteFile(filepath.Join(dir, "config.toml"), []byte(settings), 0o644))
}

// Leftovers lists what a complete run must not leave: processes, lanes, refs,
// git's locks and changes in the checkout. It ends those processes.
func (p *Project) Leftovers() []string {
	p.t.Helper()
	var left []string
	if n := p.sweep(); n > 0 {
		left = append(left, fmt.Sprint(n, " processes"))
	}
	lanes, _ := os.ReadDir(lane.DefaultDir(p.Flow.Repo, p.Name))
	for _, entry := range lanes {
		left = append(left, entry.Name())
	}
	for line := range strings.Lines(p.Sh("git status --short; git for-each-ref refs/flowgate; git worktree list | sed 1d; find .git -name '*.lock'")) {
		left = append(left, line)
	}
	return left
}

func (p *Project) sweep() int { return proc.Sweep(string(p.Flow.Journal(p.Name))) }

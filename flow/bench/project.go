package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"flowgate/state/journal"
)

//go:embed agent.sh
var standIn string

// specName is what flowgate calls the spec of PLAN.md.
const specName = "plan"

// Garbage collection would run on in the background, into the next measurement.
const gitConfig = "[user]\nname = Bench\nemail = bench@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"

// project is a scratch repository in a home of its own.
type project struct {
	*bench
	home, repo, checkLog string
	env                  []string
}

// project makes one whose first commit has so many files. Settings are NAME=VALUE.
func (b *bench) project(files int, settings ...string) *project {
	home := must(filepath.EvalSymlinks(must(os.MkdirTemp(b.dir, ""))))
	checkLog := filepath.Join(home, "checks")
	p := &project{b, home, filepath.Join(home, "repo"), checkLog, append([]string{
		"CHECK_LOG=" + checkLog, "TMPDIR=" + b.dir,
		"HOME=" + home, "PATH=" + b.program("") + ":/usr/bin:/bin:/usr/sbin:/sbin", "GIT_CONFIG_NOSYSTEM=1", "TERM=xterm-256color", "LANG=C.UTF-8",
	}, settings...)}
	write(filepath.Join(home, ".gitconfig"), gitConfig)
	write(filepath.Join(home, ".config", "flowgate", "config.toml"), "agent_command = \"agent\"\n")
	check(os.Mkdir(p.repo, 0o755))
	p.run("git", "init")

	// Importing gives packed objects, as a clone has.
	var stream strings.Builder
	stream.WriteString("commit refs/heads/main\ncommitter Bench <bench@example.com> 1700000000 +0000\ndata 5\nBegin\n")
	for i := range files {
		fmt.Fprintf(&stream, "M 644 inline src/%d/%d.txt\ndata <<END\nfile %[2]d\nEND\n", i/100, i)
	}
	load := p.command("git", "fast-import")
	load.Stdin = strings.NewReader(stream.String())
	timed(load)
	p.run("git", "reset", "--hard")
	return p
}

func (p *project) remove() { _ = os.RemoveAll(p.home) } // the benchmark's folder goes at the end anyway

func write(path, text string) {
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, []byte(text), 0o644))
}

func (p *project) write(name, text string) { write(filepath.Join(p.repo, name), text) }

func (p *project) commit() {
	p.run("git", "add", "-A")
	p.run("git", "commit", "--allow-empty", "-m", "Prepare")
}

func (p *project) journal() journal.Dir { return journal.In(filepath.Join(p.repo, ".git"), specName) }

// command runs a program of the project's PATH, with nothing of the caller's environment.
func (p *project) command(args ...string) *exec.Cmd {
	program := p.program(args[0])
	if _, err := os.Stat(program); err != nil {
		program = args[0]
	}
	cmd := exec.CommandContext(p.ctx, program, args[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = p.repo, p.env, 5*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	return cmd
}

// result is what a run took and left.
type result struct {
	seconds float64
	memory  float64 // the peak of its largest process, in bytes
	output  string  // the end of it
}

func (p *project) run(args ...string) result { return timed(p.command(args...)) }

// timed runs a command that must succeed.
func timed(cmd *exec.Cmd) result {
	var output tail
	cmd.Stdout, cmd.Stderr = &output, &output
	began := time.Now()
	if err := cmd.Run(); err != nil {
		fail("%s: %w\n%s", cmd, err, output)
	}
	r := result{seconds: time.Since(began).Seconds(), output: strings.TrimSpace(string(output))}
	if r.memory = float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss); runtime.GOOS != "darwin" {
		r.memory *= 1024
	}
	return r
}

// tail is a writer that keeps only the end.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const kept = 2000
	*t = append(*t, p[max(0, len(p)-kept):]...)
	*t = (*t)[max(0, len(*t)-kept):]
	return len(p), nil
}

// stop ends the detached coordinator, if there is one, and waits for its exit.
func (p *project) stop() {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(p.ctx), waitLimit)
	defer cancel()
	late := *p
	late.bench = &bench{ctx: ctx, dir: p.dir}
	if p.journal().Running() {
		_ = late.command("flowgate", "cancel", "--spec", specName).Run() // it may have gone by itself
	}
	late.awaitExit()
}

func (p *project) awaitExit() {
	for deadline := time.Now().Add(waitLimit); p.journal().Running(); p.pause(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			fail("the coordinator in %s does not exit", p.repo)
		}
	}
}

package proc_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"flowgate/flow/proc"
)

// TestMain lets the test binary play a coordinator, or a process in a session of its own.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "detach":
		child := exec.Command("sleep", "300")
		child.Stdout, child.SysProcAttr = os.Stdout, &syscall.SysProcAttr{Setsid: true}
		if child.Start() == nil {
			fmt.Println(child.Process.Pid)
		}
	case "coordinate":
		_, _ = proc.Shell(context.Background(), stubborn+"; echo ready; wait", proc.Cmd{Owner: os.Getenv("OWNER"), Stdout: os.Stdout})
	case "sweep":
		fmt.Println(proc.Sweep(os.Getenv("OWNER")))
	default:
		os.Setenv("SELF", os.Args[0])
		os.Setenv("GORACE", "atexit_sleep_ms=0")
		os.Exit(m.Run())
	}
}

// stubborn leaves three processes that hold stdout, and prints their pids: one deaf
// to signals, one in its own session, one with no environment.
const stubborn = `trap '' INT TERM HUP; sleep 300 & echo $!; "$SELF" detach; env -i sleep 300 & echo $!`

func running(pid string) bool {
	state, _ := exec.Command("ps", "-o", "stat=", "-p", pid).Output()
	return len(state) > 0 && !strings.Contains(string(state), "Z")
}

func expectRunning(t *testing.T, output string, want bool) {
	t.Helper()
	pids := strings.Fields(strings.TrimSuffix(output, "ready\n"))
	if len(pids) != 3 {
		t.Fatalf("want three pids, got %q", output)
	}
	for i, pid := range pids {
		if running(pid) != want {
			t.Errorf("process %d running: %v", i, !want)
		}
	}
}

func shell(t testing.TB, line string, c proc.Cmd) proc.ShellResult {
	t.Helper()
	res, err := proc.Shell(t.Context(), line, c)
	if err != nil {
		t.Fatal(err)
	}
	return res
}

// onReady is a writer that calls back with the output so far, once that ends with "ready".
type onReady struct {
	text string
	then func(output string)
}

func (w *onReady) Write(p []byte) (int, error) {
	if w.text += string(p); strings.HasSuffix(w.text, "ready\n") {
		w.then(w.text)
	}
	return len(p), nil
}

func TestShellReportsOutputInOrderAndTheExitStatus(t *testing.T) {
	dir := t.TempDir()
	res := shell(t, `cat; echo two >&2; [[ $PWD == "$WANT" ]] && echo "three$GIT_DIR$GIT_INDEX_FILE"; exit 3`, proc.Cmd{
		Dir: dir, Stdin: strings.NewReader("one\n"), Env: proc.Environ(nil, "WANT="+dir, "GIT_DIR=/x", "GIT_INDEX_FILE=/y"),
	})
	if res.Output != "one\ntwo\nthree\n" || res.Exit != 3 || res.TimedOut {
		t.Errorf("got %+v", res)
	}
	if res := shell(t, "kill -KILL $$", proc.Cmd{}); res.Exit != 137 {
		t.Errorf("got %+v", res)
	}
}

func TestAProgramIsFoundInItsOwnPathAndNeverInItsDirectory(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "tool"), []byte("#!/bin/sh\nexit 7"), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	if res, err := proc.Run(t.Context(), proc.Cmd{Args: []string{"tool"}, Env: []string{"PATH=" + dir}}); res.Exit != 7 {
		t.Errorf("got %+v, %v", res, err)
	}
	if _, err := proc.Run(t.Context(), proc.Cmd{Args: []string{"tool"}, Env: []string{"PATH=.:"}}); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}

func TestExitIsEnoughThoughChildrenHoldStdoutAndStdinIsUnread(t *testing.T) {
	t.Parallel()
	res := shell(t, stubborn, proc.Cmd{Stdin: strings.NewReader(strings.Repeat("x", 1<<20))})
	expectRunning(t, res.Output, false)
}

func TestACommandIsStoppedAtItsTimeLimits(t *testing.T) {
	const limit = 600 * time.Millisecond
	for name, c := range map[string]struct {
		line  string
		idled bool
	}{
		"a hung program idles out":           {"sleep 300", true},
		"a quiet but working one lives on":   {"while :; do :; done", false},
		"so does one whose child is working": {"sh -c 'while :; do :; done'; true", false},
		"and one that keeps talking":         {"while :; do echo; sleep 0.05; done", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			limits := proc.Cmd{Idle: limit, Timeout: 2 * limit}
			if c.idled {
				limits.Timeout = time.Minute // a busy machine is late to notice silence
			}
			if res := shell(t, c.line, limits); !res.TimedOut || res.Idled != c.idled {
				t.Errorf("got %+v", res.Result)
			}
		})
	}
}

func TestStopEndsEveryDescendant(t *testing.T) {
	t.Parallel()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	res, err := proc.Shell(ctx, stubborn+"; echo ready; wait", proc.Cmd{Stdout: &onReady{then: func(string) { stop() }}})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	expectRunning(t, res.Output, false)
}

func TestStopBeginsWithAnInterrupt(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	res, _ := proc.Shell(ctx, "trap 'echo tidied; exit' INT; echo ready; while :; do sleep 0.05; done",
		proc.Cmd{Stdout: &onReady{then: func(string) { stop() }}})
	if !strings.Contains(res.Output, "tidied") {
		t.Errorf("got %+v", res)
	}
}

func TestAChildLeadsASessionWithNoTerminal(t *testing.T) {
	if res := shell(t, `(: </dev/tty) 2>/dev/null && exit 1; test $(ps -o pgid= -p $$) = $$`, proc.Cmd{}); res.Exit != 0 {
		t.Errorf("got %+v", res)
	}
}

func TestAServerOutlivesItsCallUntilTheScopeCloses(t *testing.T) {
	t.Parallel()
	scope, dir := proc.NewScope(t.TempDir()), t.TempDir()
	defer scope.Close()
	in := proc.Cmd{Scope: scope, Dir: dir}
	// The server prints more than a pipe holds after its call has returned.
	server := shell(t, `mkfifo ask answer; (read <ask; seq 100000 && echo up >answer; sleep 300) & echo $!`, in)
	in.Timeout = 50 * time.Millisecond
	shell(t, "sleep 300", in)
	in.Timeout = time.Minute
	if res := shell(t, "echo >ask; cat answer", in); res.Output != "up\n" {
		t.Errorf("got %+v", res)
	}
	scope.Close()
	if running(strings.TrimSpace(server.Output)) {
		t.Error("the server outlived its scope")
	}
}

func TestSweepEndsWhatAKilledCoordinatorLeft(t *testing.T) {
	t.Parallel()
	owner, other := t.TempDir(), proc.NewScope(t.TempDir())
	defer other.Close()
	bystander := strings.TrimSpace(shell(t, "sleep 300 & echo $!", proc.Cmd{Scope: other}).Output)

	coordinator := exec.Command(os.Args[0], "coordinate")
	coordinator.Env = proc.Environ(nil, "OWNER="+owner)
	output := &onReady{then: func(string) { _ = coordinator.Process.Kill() }}
	coordinator.Stdout = output
	_ = coordinator.Run() // it is killed
	expectRunning(t, output.text, true)
	if ended := proc.Sweep(owner); ended != 4 {
		t.Errorf("ended %d, want the shell and its three", ended)
	}
	expectRunning(t, output.text, false)
	if !running(bystander) {
		t.Error("another owner's process was ended")
	}
}

func TestAFlowgateInsideACheck(t *testing.T) {
	t.Parallel()
	owner := t.TempDir()
	check := proc.Cmd{Owner: owner, Env: proc.Environ(nil, "OWNER="+owner)}
	if res := shell(t, `"$SELF" sweep; echo survived`, check); res.Output != "0\nsurvived\n" {
		t.Errorf("its sweep reached the check around it: %+v", res)
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	check.Stdout = &onReady{then: func(string) { stop() }}
	res, _ := proc.Shell(ctx, `OWNER=inner "$SELF" coordinate`, check)
	expectRunning(t, res.Output, false)
}

func TestLongOutputKeepsItsStartAndEnd(t *testing.T) {
	res := shell(t, `printf 'first\377'; head -c 20000000 /dev/zero | tr '\0' x; echo last`, proc.Cmd{})
	out := res.Output
	if !strings.HasPrefix(out, "first\uFFFDx") || !strings.HasSuffix(out, "xlast\n") || !strings.Contains(out, "bytes left out") || len(out) > 33<<10 {
		t.Errorf("got %d bytes: %.40q", len(out), out)
	}
}

func BenchmarkRun(b *testing.B) {
	for _, others := range []int{0, 500} {
		b.Run(fmt.Sprint(others, " other processes"), func(b *testing.B) {
			desktop := proc.NewScope(b.TempDir())
			defer desktop.Close()
			shell(b, fmt.Sprintf("for ((i = 0; i < %d; i++)); do sleep 300 & done", others), proc.Cmd{Scope: desktop})
			for b.Loop() {
				if _, err := proc.Run(b.Context(), proc.Cmd{Args: []string{"true"}, Stdout: io.Discard}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

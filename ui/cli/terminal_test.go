package cli

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"github.com/gofrs/flock"

	"flowgate/state/journal"
)

// user has the home and the repository that a script has.
type user struct {
	t    *testing.T
	work string
	env  []string
}

func newUser(t *testing.T) user {
	t.Parallel()
	work := t.TempDir()
	env, err := setUpWorkDir(work)
	if err != nil {
		t.Fatal(err)
	}
	return user{t, work, append(env, "TERM=xterm-256color")}
}

func (u user) command(name string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(u.t.Context(), 30*time.Second)
	u.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Env = filepath.Join(u.work, "repo"), u.env
	return cmd
}

func (u user) sh(script string) string {
	u.t.Helper()
	out, err := u.command("sh", "-ec", script).CombinedOutput()
	if err != nil {
		u.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// awaitsExit waits until no coordinator has the spec.
func (u user) awaitsExit(name string) {
	lock := flock.New(journal.In(filepath.Join(u.work, "repo", ".git"), name).File("lock"))
	defer lock.Close()
	if err := lock.RLock(); err != nil {
		u.t.Fatal(err)
	}
}

// terminal is a real pty that answers no query.
type terminal struct {
	*os.File
	t       *testing.T
	program *exec.Cmd
	output  strings.Builder
}

func (u user) opens(args ...string) *terminal {
	program := u.command("flowgate", args...)
	file, err := pty.StartWithSize(program, &pty.Winsize{Cols: 120, Rows: 30})
	if err != nil {
		u.t.Fatal(err)
	}
	u.t.Cleanup(func() { file.Close(); _ = program.Wait() })
	return &terminal{File: file, t: u.t, program: program}
}

func (term *terminal) sees(want string) *terminal {
	term.t.Helper()
	for chunk := make([]byte, 1<<16); !strings.Contains(ansi.Strip(term.output.String()), want); {
		n, err := term.Read(chunk)
		if term.output.Write(chunk[:n]); n == 0 && err != nil {
			term.t.Fatalf("never saw %q in:\n%s", want, ansi.Strip(term.output.String()))
		}
	}
	return term
}

func (term *terminal) types(keys string) *terminal {
	if _, err := io.WriteString(term, keys); err != nil {
		term.t.Fatal(err)
	}
	return term
}

func TestPrintingCommandsNeverQueryTheTerminal(t *testing.T) {
	u := newUser(t)
	for command, want := range map[string]string{"--version": "flowgate", "status": "no specs here yet"} {
		if output := u.opens(command).sees(want).output.String(); strings.Contains(output, "\x1b") {
			t.Errorf("%s wrote %q", command, output)
		}
	}
}

func TestARunOutlivesItsTerminalAndIsAttachedToAgain(t *testing.T) {
	u := newUser(t)
	u.sh(`mkfifo "$WORK/hold" "$WORK/go"`)
	first := u.opens("run", "PLAN.md", "--yes").sees("Say hello")
	u.sh(`cat "$WORK/hold"`)
	// What a closing terminal does to all that ran in it.
	if err := syscall.Kill(-first.program.Process.Pid, syscall.SIGHUP); err != nil {
		t.Fatal(err)
	}
	first.Close()

	second := u.opens("attach", "--as", "Sam", "--read-only").sees("Say hello")
	if status := u.sh("flowgate status plan --json"); !strings.Contains(status, `"Sam"`) || !strings.Contains(status, `"read_only": true`) {
		t.Errorf("Sam is not among the viewers: %s", status)
	}
	second.types("\x03").sees("continues in the background")

	u.sh(`echo >"$WORK/go"`)
	u.awaitsExit("plan")
	if story := u.sh("flowgate attach"); !strings.HasSuffix(story, allDone+"\n") || strings.Count(u.sh(`cat "$WORK/calls"`), "builder") != 2 {
		t.Errorf("the run did not simply go on:\n%s", story)
	}
}

func TestTwoTerminalsShareOneCoordinatorWhichLeavesWithThem(t *testing.T) {
	u := newUser(t)
	first, second := u.opens("run", "PLAN.md"), u.opens("run", "PLAN.md")
	first.sees("2 watching")
	second.sees("2 watching")
	u.sh("flowgate approve")
	for _, term := range []*terminal{first, second} {
		term.sees("is complete").types("\x03").sees("flowgate report plan --pr")
	}
	u.awaitsExit("plan")
	if n := strings.Count(u.sh("flowgate attach --json"), `"coordinator_started"`); n != 1 {
		t.Errorf("%d coordinators started", n)
	}
}

func TestHomeTakesAGoalToItsInterview(t *testing.T) {
	u := newUser(t)
	u.opens("start", "--name", "crash").sees("? ").types("fix the crash").sees("Bug fix").types("\r").
		sees("question 1").types("\x03")
	u.awaitsExit("crash")
	u.opens().sees("fix the crash")
}

func TestHomeGivesItsAgentFlagsToASpecThatItStarts(t *testing.T) {
	newUser(t).opens("--agent", "command", "--agent-command", "no-such-agent").sees("type a goal").
		types("fix the crash").sees("Bug fix").types("\r").sees("no-such-agent")
}

func TestAttachingToAStoppedSpecStillRunsItsPreflight(t *testing.T) {
	u := newUser(t)
	u.sh(`flowgate run PLAN.md || [ $? = 3 ]
		echo 'agent_command = "no-such-agent"' >"$HOME/.config/flowgate/config.toml"`)
	u.opens("attach").sees("no-such-agent is missing")
}

func TestANewPlansFirstFrameDoesNotWaitForItsPreflight(t *testing.T) {
	u := newUser(t)
	// While this is held, no plan can be taken up.
	turn := flock.New(filepath.Join(u.work, "repo", ".git", "flowgate-start.flock"))
	if err := turn.Lock(); err != nil {
		t.Fatal(err)
	}
	term := u.opens("run", "PLAN.md", "--agent-command", "no-such-agent").sees("Opening plan")
	turn.Close()

	term.sees("no-such-agent is missing")
	if _ = term.program.Wait(); term.program.ProcessState.ExitCode() != 2 || u.sh("git branch --show-current") != "main\n" {
		t.Errorf("the refusal ended with %v", term.program.ProcessState)
	}
}

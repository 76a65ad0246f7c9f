package tui

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"flowgate/flow/control"
	"flowgate/ui/hush"
	"flowgate/ui/uitest"
)

// TestMain makes this binary the app when a test starts it on a terminal.
func TestMain(m *testing.M) {
	hush.Restore()
	if os.Getenv("FLOWGATE_TEST_APP") == "" {
		os.Exit(m.Run())
	}
	_, err := Run(context.Background(), Options{Project: &project{Repository: uitest.Busy()}, Start: &control.Start{}})
	fmt.Println("ended:", err, os.Getenv("TERM"))
}

// terminal is a real pty that answers nothing by itself.
type terminal struct {
	*os.File
	t      *testing.T
	output strings.Builder
}

func onTerminal(t *testing.T, typedAhead string, env ...string) *terminal {
	near, far, err := pty.Open()
	if err == nil {
		err = pty.Setsize(near, &pty.Winsize{Cols: 80, Rows: 24})
	}
	if err != nil {
		t.Fatal(err)
	}
	defer far.Close()
	term := &terminal{File: near, t: t}
	term.types(typedAhead)

	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	app := exec.CommandContext(ctx, os.Args[0])
	app.Env = append([]string{"FLOWGATE_TEST_APP=1", "TERM=xterm-256color", "COLORTERM=truecolor", "GORACE=atexit_sleep_ms=0"}, env...)
	app.Stdin, app.Stdout, app.Stderr = far, far, far
	app.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := app.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { cancel(); near.Close(); _ = app.Wait() })
	return term
}

func (term *terminal) types(keys string) *terminal {
	if _, err := io.WriteString(term, keys); err != nil {
		term.t.Fatal(err)
	}
	return term
}

func (term *terminal) sees(want string) *terminal {
	term.t.Helper()
	for chunk := make([]byte, 4096); !strings.Contains(term.output.String(), want); {
		n, err := term.Read(chunk)
		if term.output.Write(chunk[:n]); n == 0 && err != nil {
			term.t.Fatalf("never saw %q in %q", want, term.output.String())
		}
	}
	return term
}

func TestSilentTerminalStallsNothingAndKeepsTypedAheadKeys(t *testing.T) {
	term := onTerminal(t, "fix the crash").sees("Bug fix").types("\x03").sees("ended: <nil> xterm-256color")
	// The query that blocks ends by asking where the cursor is.
	if strings.Contains(term.output.String(), "\x1b[6n") {
		t.Error("the terminal was queried before main")
	}
}

func TestLightTerminalsAnswerSwitchesTheThemeAndIsNeverTyped(t *testing.T) {
	const lightAccent = "38;2;97;65;"
	for _, end := range []string{"\a", "\x1b\\"} {
		term := onTerminal(t, "").sees("\x1b]11;?").types("fi\x1b]11;rgb:ffff/ffff/ffff" + end + "x typo").sees("Small change").sees(lightAccent)
		if strings.Contains(term.output.String(), "ffff") {
			t.Error("the answer was taken for keys")
		}
	}
}

func TestNoColorDrawsNoColour(t *testing.T) {
	if output := onTerminal(t, "fix it", "NO_COLOR=1").sees("Bug fix").output.String(); strings.Contains(output, "38;") || strings.Contains(output, "48;") {
		t.Errorf("colour in %q", output)
	}
}

package kit

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"flowgate/ui/text"
)

// EscapeSequence is an escape sequence of our own, which the app writes to the terminal
// between frames.
type EscapeSequence string

// Copy puts text on the clipboard of the terminal's machine, also over SSH.
func Copy(s string) tea.Cmd {
	return tea.Batch(Emit(EscapeSequence(ansi.SetSystemClipboard(text.Clean(s)))), Say("Copied "+text.Plural(len(text.Lines(s)), "line")))
}

// ProgramExited says that the editor or the shell has ended. The app shows an error.
type ProgramExited struct{ Err error }

// Edit gives the terminal to the user's editor, at a line of the file at an absolute path.
func Edit(path string, line int) tea.Cmd {
	editor := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")), "vi")
	return tea.ExecProcess(editorCommand(editor, path, line), func(err error) tea.Msg {
		if err != nil {
			err = fmt.Errorf("the editor %q failed (%w): set $EDITOR to one that works", editor, err)
		}
		return ProgramExited{err}
	})
}

// editorCommand treats the editor as shell text, as git does, and the path only as an argument.
func editorCommand(editor, path string, line int) *exec.Cmd {
	return exec.Command("sh", append([]string{"-c", editor + ` "$@"`, "sh"}, openAt(editor, path, line)...)...)
}

// openAt returns the arguments that open a file at a line in an editor. One that is not known gets
// only the path, since it might take a line for another file.
func openAt(editor, path string, line int) []string {
	switch filepath.Base(strings.Fields(editor)[0]) {
	case "vi", "vim", "nvim", "gvim", "mvim", "nano", "pico", "emacs", "emacsclient", "micro", "kak", "joe", "gedit":
		return []string{fmt.Sprintf("+%d", line), path}
	case "code", "code-insiders", "codium", "cursor", "windsurf":
		return []string{"--goto", fmt.Sprintf("%s:%d", path, line)}
	case "hx", "helix", "subl", "zed":
		return []string{fmt.Sprintf("%s:%d", path, line)}
	}
	return []string{path}
}

// Shell gives the terminal to the user's shell, in a folder, under a few
// lines that say why they are there.
func Shell(dir string, greeting ...string) tea.Cmd {
	shell := exec.Command(cmp.Or(os.Getenv("SHELL"), "sh"))
	shell.Dir = dir
	return tea.Exec(withGreeting{shell, greeting}, func(err error) tea.Msg {
		// A shell's exit status is only that of the last command typed.
		if err != nil && shell.ProcessState == nil {
			return ProgramExited{fmt.Errorf("no shell could start in %s (%w): check $SHELL", dir, err)}
		}
		return ProgramExited{}
	})
}

// withGreeting is a program that runs under a greeting.
type withGreeting struct {
	*exec.Cmd
	lines []string
}

func (g withGreeting) SetStdin(r io.Reader)  { g.Stdin = r }
func (g withGreeting) SetStdout(w io.Writer) { g.Stdout = w }
func (g withGreeting) SetStderr(w io.Writer) { g.Stderr = w }

func (g withGreeting) Run() error {
	for _, line := range g.lines {
		fmt.Fprintln(g.Stdout, text.Line(line))
	}
	return g.Cmd.Run()
}

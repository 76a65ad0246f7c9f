package kit

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"flowgate/ui/text"
)

// Signal is an escape sequence of our own, which the app writes to the terminal
// between frames.
type Signal string

// Copy puts text on the clipboard of the terminal's machine, also over SSH.
func Copy(s string) tea.Cmd {
	return tea.Batch(Emit(Signal(ansi.SetSystemClipboard(text.Clean(s)))), Say("Copied "+text.Plural(len(text.Lines(s)), "line")))
}

// Returned says that the editor or the shell has ended. The app shows an error.
type Returned struct{ Err error }

// Edit gives the terminal to the user's editor, on the file at an absolute path.
func Edit(path string) tea.Cmd {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	// As for git, the editor is shell text and the path only an argument.
	return tea.ExecProcess(exec.Command("sh", "-c", editor+` "$1"`, "sh", path), func(err error) tea.Msg {
		if err != nil {
			err = fmt.Errorf("the editor %q failed (%w): set $EDITOR to one that works", editor, err)
		}
		return Returned{err}
	})
}

// Shell gives the terminal to the user's shell, in a folder.
func Shell(dir string) tea.Cmd {
	shell := exec.Command(cmp.Or(os.Getenv("SHELL"), "sh"))
	shell.Dir = dir
	return tea.ExecProcess(shell, func(err error) tea.Msg {
		// A shell's exit status is only that of the last command typed.
		if err != nil && shell.ProcessState == nil {
			return Returned{fmt.Errorf("no shell could start in %s (%w): check $SHELL", dir, err)}
		}
		return Returned{}
	})
}

package gate

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/ui/kit"
)

// edit gives the terminal to the editor. The saved text comes back as a revision.
func (s *Screen) edit() tea.Cmd {
	editor := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")), "vi")
	return tea.ExecProcess(s.editorCommand(editor), func(err error) tea.Msg {
		if err != nil {
			err = fmt.Errorf("the editor %q failed (%w): set $EDITOR to one that works", editor, err)
		}
		return kit.Returned{Err: err}
	})
}

// editorCommand treats the editor as shell text, as git does, and the path only as an argument.
func (s *Screen) editorCommand(editor string) *exec.Cmd {
	path, line := s.document().Path, s.page.lineOf(s.form, s.pager.cursor)
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.c.State.Spec.Root, path)
	}
	if s.briefed {
		line = s.page.lineOf(rendered, max(0, s.block()))
	}
	return exec.Command("sh", append([]string{"-c", editor + ` "$@"`, "sh"}, openAt(editor, path, line+1)...)...)
}

// openAt spells a place in a file for an editor. One that is not known gets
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

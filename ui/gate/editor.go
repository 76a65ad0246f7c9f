package gate

import (
	"path/filepath"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/ui/kit"
)

// edit gives the terminal to the editor. The saved text comes back as a revision.
func (s *Screen) edit() tea.Cmd { return kit.Edit(s.inFile()) }

// inFile is where the cursor's block lies on disk.
func (s *Screen) inFile() (path string, line int) {
	path, line = s.document().Path, s.page.lineOf(s.form, s.pager.cursor)
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.c.State.Spec.Root, path)
	}
	if s.briefed {
		line = s.page.lineOf(rendered, max(0, s.block()))
	}
	return path, line + 1
}

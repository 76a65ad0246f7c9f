package gate

import (
	tea "github.com/charmbracelet/bubbletea"

	"flowgate/ui/kit"
)

// edit gives the terminal to the editor. The saved text comes back as a revision.
func (s *Screen) edit() tea.Cmd { return kit.Edit(s.fileLine()) }

// fileLine is where the cursor's block lies on disk.
func (s *Screen) fileLine() (path string, line int) {
	path, line = s.c.File(s.document()), s.page.lineOf(s.viewMode, s.pager.Cursor)
	if s.onBriefing {
		line = s.page.lineOf(rendered, max(0, s.block()))
	}
	return path, line + 1
}

package tui

import (
	"io"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"flowgate/ui/text"
)

// painter draws each of the app's frames the moment that it exists. Bubble Tea
// draws on a timer, which is either too slow for a key or too busy for an idle
// night, so it keeps the terminal's modes and is given only the top row.
type painter struct {
	*app
	sized bool
	drawn []string // what each row of the terminal holds, as far as is known
}

func (p *painter) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	// A size also comes when another program hands the terminal back.
	if _, ok := msg.(tea.WindowSizeMsg); ok {
		p.sized, p.drawn = true, nil
	}
	_, cmd := p.app.Update(msg)
	return p, cmd
}

func (p *painter) View() string {
	if !p.sized {
		return ""
	}
	rows := make([]string, p.height)
	copy(rows, strings.Split(p.app.View(), "\n"))
	var changes strings.Builder
	for y, row := range rows {
		if y < len(p.drawn) && row == p.drawn[y] {
			continue
		}
		changes.WriteString(ansi.CursorPosition(1, y+1) + ansi.Truncate(row, p.width, ""))
		if text.Width(row) < p.width {
			changes.WriteString(ansi.EraseLineRight)
		}
	}
	if p.drawn = rows; changes.Len() > 0 {
		_, _ = io.WriteString(p.terminal, changes.String()) // a terminal that is gone ends the app anyway
	}
	return rows[0]
}

package gate

import (
	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/control"
	"flowgate/state"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

func (s *Screen) canTry() bool {
	return s.open() && s.onBriefing && s.briefing.selected().command != ""
}

func (s *Screen) try() tea.Cmd {
	return s.send(control.Command{Verb: control.Try, Text: s.briefing.selected().command})
}

// trying reports whether the briefing shows a command that is running.
func (s *Screen) trying() bool {
	if !s.onBriefing || s.c.Gone {
		return false
	}
	for _, tried := range s.briefing.Tried {
		if tried.Result == nil {
			return true
		}
	}
	return false
}

func (b *briefing) tryRows(tried *state.CommandTried, width int) []string {
	const tail = 8
	t, result := b.c.Theme, tried.Result
	if result == nil {
		if b.c.Gone {
			return []string{t.Say(theme.Skipped, "interrupted")}
		}
		if b.began[tried].IsZero() {
			b.began[tried] = b.c.Now
		}
		return []string{b.c.Working(t.Dim.Render("trying it in a lane"), b.began[tried])}
	}
	mark := theme.Failed
	if result.Green() {
		mark = theme.Done
	}
	rows := []string{t.Join(t.Say(mark, result.Ending()), t.Dim.Render(text.Took(result.Took)))}
	output := text.Lines(result.Output)
	for _, line := range output[max(0, len(output)-tail):] {
		rows = append(rows, t.Faint.Render("│ ")+t.Dim.Render(text.Truncate(line, width-2)))
	}
	return rows
}

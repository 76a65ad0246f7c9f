package kit

import (
	"fmt"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/sahilm/fuzzy"

	"flowgate/ui/text"
)

// Choice is one row of a picker.
type Choice struct {
	Label string
	Note  string // at the right, and not searched
	Do    func() tea.Cmd
}

// Pick opens a list of choices under a fuzzy filter.
func (c *Context) Pick(title string, choices []Choice) tea.Cmd {
	p := &picker{c: c, title: title, choices: choices, input: NewInput("type to filter", false)}
	for _, choice := range choices {
		p.labels = append(p.labels, text.Clean(choice.Label))
	}
	p.matches = Filter("", p.labels)
	c.Dialog = p
	return nil
}

type picker struct {
	c       *Context
	title   string
	choices []Choice
	labels  []string
	matches fuzzy.Matches
	input   *Input
	list    List
}

func (p *picker) Press(key tea.KeyMsg) tea.Cmd {
	switch key.Type {
	case tea.KeyEsc:
		p.c.Dialog = nil
	case tea.KeyEnter:
		if len(p.matches) > 0 {
			p.c.Dialog = nil
			return p.choices[p.matches[p.list.Cursor].Index].Do()
		}
	case tea.KeyUp, tea.KeyCtrlP, tea.KeyShiftTab:
		p.list.Move(-1, len(p.matches))
	case tea.KeyDown, tea.KeyCtrlN, tea.KeyTab:
		p.list.Move(1, len(p.matches))
	default:
		p.input.Press(key)
		p.matches, p.list = Filter(p.input.Value(), p.labels), List{}
	}
	return nil
}

func (p *picker) View() []string {
	t, width := p.c.Theme, Inner(p.c.Width)
	height := max(1, min(len(p.choices), 12, p.c.Height-3))
	rows := p.list.View(height, len(p.matches), func(i int, selected bool) string {
		match := p.matches[i]
		row := text.Spread(t.Point(selected)+Matched(t, match), t.Dim.Render(text.Line(p.choices[match.Index].Note)), width)
		if selected {
			return t.Highlight(row)
		}
		return row
	})
	if len(rows) == 0 {
		rows = Empty(t, "  Nothing matches.", width)
	}
	return Stack(t, p.c.Width, Pane{
		Title: text.Line(p.title), Note: t.Dim.Render(fmt.Sprintf("%d/%d", len(p.matches), len(p.choices))),
		Lines:  append(text.Hang(t.Accent.Render("› "), p.input.View(t, width-2, 1, true)), rows...),
		Height: height + 1, Focused: true,
	})
}

func (*picker) Hints() []Action {
	return []Action{Hint("enter", "choose"), Hint("↑↓", "move"), Hint("esc", "cancel")}
}

package gate

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/control"
	"flowgate/spec/plan"
	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/text"
)

// skip offers the plan's open tasks, beginning with the one under the cursor.
// Choosing one skips it, or if it is skipped already, restores it.
func (s *Screen) skip() tea.Cmd {
	p, err := plan.Parse(s.document().Latest().Bytes())
	if err != nil {
		return nil
	}
	var choices []kit.Choice
	first, line := 0, s.page.lineOf(rendered, max(0, s.block()))
	for _, task := range p.Tasks {
		if task.Ticked {
			continue
		}
		if task.Line <= line {
			first = len(choices)
		}
		command, note := control.Command{Verb: control.Skip, Card: task.Key}, ""
		if slices.ContainsFunc(s.briefing.Skipped, func(n state.TaskNote) bool { return n.Task == task.Key }) {
			command.Verb, note = control.Retry, "skipped: restore it"
		}
		choices = append(choices, kit.Choice{Label: text.Line(task.Key + " " + task.Title), Note: note, Do: func() tea.Cmd { return s.send(command) }})
	}
	return s.c.Pick("Skip which task?", slices.Concat(choices[first:], choices[:first]))
}

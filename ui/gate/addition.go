package gate

import (
	"fmt"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/control"
	"flowgate/spec/plan"
	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/markdown"
	"flowgate/ui/narrate"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// additions lists what the plan's own text lacks, one field to an item, so that each can be changed.
func (b *briefing) additions() {
	b.firstAdded = len(b.items)
	var items []item
	count := 0
	list := func(task, title string, lines []plan.Line) {
		if len(lines) > 0 {
			items, count = append(items, item{label: task, words: title, task: task}), count+len(lines)
		}
		for _, line := range lines {
			items = append(items, item{task: task, added: line, words: line.Value})
		}
	}
	list("", "The project's commands", narrate.ProposedCommands(b.Briefing))
	for _, addition := range b.Additions {
		list(addition.Task, b.Titles[addition.Task], addition.Lines())
	}
	if len(items) > 0 {
		lead := item{words: "Your file stays as it is. Press e to change a line, or x to drop it."}
		b.section(fmt.Sprintf("Added to the plan (%d)", count), append([]item{lead}, items...))
	}
	b.section("The planner's lines that were not used", mapped(b.Refused, func(n state.TaskNote) item {
		return item{mark: theme.Warning, label: n.Task, words: n.Text, task: n.Task}
	}))
}

// additionActions are the keys of a selected addition. They come before the same keys' other meanings.
func (s *Screen) additionActions() []kit.Action {
	selected := func() bool {
		return s.open() && s.onBriefing && s.focus == mainPane && s.briefing.selected().added.Field != ""
	}
	return []kit.Action{
		{Keys: kit.Keys("e"), Short: "change", Help: "Change the selected addition to the plan", When: selected, Do: s.changeAddition},
		{Keys: kit.Keys("x"), Short: "drop", Help: "Drop the selected addition to the plan", When: selected, Do: s.dropAddition},
	}
}

// amend returns what sends a new value for the selected addition, and a name for that addition.
func (s *Screen) amend() (send func(value string) tea.Cmd, name string) {
	it, hash := s.briefing.selected(), s.document().GateHash()
	if name = "the project's " + string(it.added.Field); it.task != "" {
		name = "the " + string(it.added.Field) + " of " + text.Line(it.task)
	}
	return func(value string) tea.Cmd {
		return s.send(control.Command{Verb: control.Amend, Card: it.task, Field: it.added.Field, Text: value, Hash: hash})
	}, name
}

func (s *Screen) changeAddition() tea.Cmd {
	send, name := s.amend()
	line := s.briefing.selected().added
	several := line.Field == plan.AddedCriteria || line.Field == plan.AddedQuality || strings.Contains(line.Value, "\n")
	return s.c.Ask(kit.Prompt{Title: "Change " + name, Value: line.Value, Multiline: several, Submit: send})
}

func (s *Screen) dropAddition() tea.Cmd {
	send, name := s.amend()
	return s.c.Confirm("Drop "+name+"?", text.Line(s.briefing.selected().added.Value), func() tea.Cmd { return send("") })
}

func (b *briefing) additionRows(it item, width int) []string {
	t := b.c.Theme
	prefix := "  " + t.Accent.Render(text.Pad("+ "+string(it.added.Field), 11))
	var rows []string
	for line := range strings.SplitSeq(markdown.Reveal(it.added.Value), "\n") {
		rows = append(rows, text.Wrap(line, width-text.Width(prefix))...)
	}
	return text.Hang(prefix, rows)
}

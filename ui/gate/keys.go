package gate

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/control"
	"flowgate/state"
	"flowgate/ui/kit"
)

// Actions implements kit.Screen.
func (s *Screen) Actions() []kit.Action {
	changing := kit.Changing(append(s.additionActions(), s.changeActions()...))
	motions := kit.Motions(s.move, func() int { return s.layout().Height - kit.PagerMargin })
	// Any action may bring blocks into view that have no styles yet.
	return kit.AfterEach(slices.Concat(changing, s.readActions(), motions), s.paint)
}

func (s *Screen) changeActions() []kit.Action {
	d := s.document()
	revise := "revise"
	if n := len(d.OpenComments()); n > 0 {
		revise = fmt.Sprintf("revise (%d)", n)
	}
	approve, waive := "", "" // the key line offers them only once they work
	if s.approvable() {
		approve, waive = "approve", "approve up to tasks"
	}
	actions := []kit.Action{
		{Keys: kit.Keys("a"), Short: approve, Help: "Approve the document as shown", When: s.open, Do: func() tea.Cmd { return s.approve(control.Approve) }},
		{Keys: kit.Keys("A"), Short: waive, Help: "Approve this and every gate before the tasks gate (trivial goals)",
			When: func() bool { return s.open() && s.canWaiveGates() }, Do: func() tea.Cmd { return s.approve(control.Waive) }},
		{Keys: kit.Keys("t"), Short: "try", Help: "Try the selected command in a lane", When: s.canTry, Do: s.try},
		{Keys: kit.Keys("S"), Help: "Skip a task of the plan, or restore a skipped one", When: func() bool { return s.open() && s.briefing != nil }, Do: s.skip},
		{Keys: kit.Keys("c"), Short: "comment", Help: "Comment on the selected block", When: s.open, Do: func() tea.Cmd { return s.comment(s.block()) }},
		{Keys: kit.Keys("C"), Help: "Comment on the whole document", When: s.open, Do: func() tea.Cmd { return s.comment(-1) }},
		{Keys: kit.Keys("r"), Short: revise, Help: "Ask for a revision from the open comments", When: s.open, Do: s.revise},
	}
	return slices.Concat(actions, s.threadActions(), []kit.Action{
		{Keys: kit.Keys("F"), Short: "make it full", Help: "Make this small job a full one, with research, requirements and a design",
			When: func() bool { return s.open() && s.c.State.Small() }, Do: s.makeFull},
		{Keys: kit.Keys("x"), Short: "withdraw", Help: "Withdraw the selected comment",
			When: func() bool { return s.open() && len(s.withdrawable()) > 0 }, Do: s.withdraw},
		{Keys: kit.Keys("e"), Short: "edit", Help: "Edit by hand in $EDITOR, at the selected block", When: s.open, Do: s.edit},
		{Keys: kit.Keys("v"), Help: "Ask an agent to review the document", When: func() bool { return s.open() && !d.Asking },
			Do: func() tea.Cmd { return s.send(control.Command{Verb: control.Opinion}) }},
		{Keys: kit.Keys("b"), Short: "reopen", Help: "Reopen this approved document",
			When: func() bool { return d.Status == state.DocumentIsApproved }, Do: func() tea.Cmd { return s.reopen(d) }},
		{Keys: kit.Keys("b"), Help: "Go back a phase",
			When: func() bool { return d.Status != state.DocumentIsApproved && s.earlier() != nil }, Do: func() tea.Cmd { return s.reopen(s.earlier()) }},
	})
}

func (s *Screen) readActions() []kit.Action {
	searching := func() bool { return s.query != "" }
	return []kit.Action{
		{Keys: kit.Keys("enter"), Short: "go there", Help: "Go to the selected heading, comment, problem or task",
			When: func() bool { return s.focus != mainPane || s.onBriefing && s.block() >= 0 }, Do: kit.Do(s.goToSelected)},
		{Keys: kit.Keys("n"), Short: "next", Help: "Go to the next match", When: searching, Do: func() tea.Cmd { return s.nextMatch(1) }},
		{Keys: kit.Keys("N"), Help: "Go to the previous match", When: searching, Do: func() tea.Cmd { return s.nextMatch(-1) }},
		{Keys: kit.Keys("d"), Short: "diff", Help: "Show or hide what changed since you last looked",
			When: func() bool { return s.page.since > 0 }, Do: kit.Do(func() { s.toggle(changes) })},
		{Keys: kit.Keys("tab", "right", "l"), Short: "pane", Help: "Go to the next pane", When: s.written, Do: kit.Do(func() { s.cycle(1) })},
		{Keys: kit.Keys("shift+tab", "left", "h"), Help: "Go to the previous pane", When: s.written, Do: kit.Do(func() { s.cycle(-1) })},
		{Keys: kit.Keys("/"), Short: "search", Help: "Search the text", When: s.written, Do: s.search},
		{Keys: kit.Keys("o"), Short: "jump", Help: "Jump to a heading or a task", When: s.written, Do: s.pickHeading},
		{Keys: kit.Keys("s"), Short: "source", Help: "Show or hide the source", When: s.written, Do: kit.Do(func() { s.toggle(source) })},
		{Keys: kit.Keys("}"), Help: "Go to the next comment, problem or change", When: s.written, Do: func() tea.Cmd { return s.nextMark(1) }},
		{Keys: kit.Keys("{"), Help: "Go to the previous comment, problem or change", When: s.written, Do: func() tea.Cmd { return s.nextMark(-1) }},
		{Keys: kit.Keys("esc"), Help: "Clear the search, or return to the document",
			When: func() bool { return searching() || s.focus != mainPane || s.viewMode != rendered }, Do: kit.Do(s.escape)},
	}
}

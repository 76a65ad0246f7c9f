package interview

import (
	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/control"
	"flowgate/interview"
	"flowgate/state"
	"flowgate/ui/kit"
)

func (s *screen) Actions() []kit.Action {
	asking := func() bool { return s.question() != nil }
	choosing := func() bool { return asking() && !s.Typing() }
	offered := func() bool { return asking() && len(s.question().Options) > 0 }
	move := func(by int) func() tea.Cmd { return kit.Do(func() { s.choose(s.draft(s.question()).choice + by) }) }
	page := func(by int) func() tea.Cmd { return kit.Do(func() { s.scroll(by * s.c.Height / 2) }) }
	step := func(by int) func() tea.Cmd { return kit.Do(func() { s.show(s.neighbour(by)) }) }
	return []kit.Action{
		{Keys: kit.Keys("enter"), Short: "choose", Help: "Answer with the selected option", When: choosing, Changes: true, Do: s.submit},
		{Keys: kit.Keys("enter"), Short: "skip", Help: "Skip this question", When: func() bool { return s.Typing() && s.Blank() }, Changes: true, Do: s.submit},
		{Keys: kit.Keys("enter"), Short: "answer", Help: "Answer with your own words", When: func() bool { return s.Typing() && !s.Blank() }, Changes: true, Do: s.submit},
		{Keys: kit.Keys("shift+tab"), Short: "back", Help: "Go back to an earlier question", When: func() bool { return s.interviewing() && s.neighbour(-1) != 0 }, Do: step(-1)},
		{Keys: kit.Keys("tab"), Short: "forward", Help: "Go forward and keep this answer", When: s.wentBack, Do: step(1)},
		{Keys: kit.Keys("esc"), Help: "Return to the open question", When: s.wentBack, Do: kit.Do(func() { s.show(0) })},
		{Keys: kit.Keys("esc"), Help: "Leave the interview, and what you were typing", When: func() bool { return s.Typing() && !s.Blank() }, Do: s.leave},
		{Keys: kit.Keys("ctrl+d"), Short: "enough", Help: "Stop asking, and continue with these answers", When: s.canEndEarly, Changes: true, Do: s.endEarly},
		{Keys: kit.Keys("ctrl+t"), Short: "change intent", Help: "Change the intent", When: s.interviewing, Changes: true, Do: s.pickIntent},
		{Keys: kit.Keys("ctrl+j"), Help: "Break the line in your answer", When: s.Typing, Motion: true, Do: s.key(tea.KeyMsg{Type: tea.KeyCtrlJ})},
		{Keys: kit.Keys("up", "k"), Help: "Select the option above", When: offered, Motion: true, Do: move(-1)},
		{Keys: kit.Keys("down", "j"), Help: "Select the option below", When: offered, Motion: true, Do: move(1)},
		{Keys: kit.Keys("pgup"), Help: "Scroll up", Motion: true, Do: page(-1)},
		{Keys: kit.Keys("pgdown"), Help: "Scroll down", Motion: true, Do: page(1)},
	}
}

func (s *screen) key(key tea.KeyMsg) func() tea.Cmd { return func() tea.Cmd { return s.typeKey(key) } }

func (s *screen) wentBack() bool {
	q := s.question()
	return q != nil && q.ID == s.back
}

func (s *screen) leave() tea.Cmd {
	return s.c.Confirm("Leave this answer unsent?", "Your earlier answers are kept.", func() tea.Cmd { return kit.Emit(kit.Home{}) })
}

func (s *screen) canEndEarly() bool {
	st := s.c.State
	return s.interviewing() && !st.Interview.Enough && st.LastQuestion(state.QuestionApproach) == nil
}

// endEarly first sends what was typed, which would otherwise be lost with its question.
func (s *screen) endEarly() tea.Cmd {
	var answer tea.Cmd
	if s.Typing() && !s.Blank() {
		answer = s.submit()
	}
	s.show(0)
	return tea.Batch(answer, s.c.Send(control.Command{Verb: control.Enough}))
}

func (s *screen) pickIntent() tea.Cmd {
	var choices []kit.Choice
	for _, intent := range interview.Intents {
		choices = append(choices, kit.Choice{
			Label: intent.Label(),
			Note:  expected(intent) + " questions · " + intent.Workflow().Label(),
			Do:    func() tea.Cmd { return s.c.Send(control.Command{Verb: control.SetIntent, Text: string(intent)}) },
		})
	}
	return s.c.Pick("What kind of work is this?", choices)
}

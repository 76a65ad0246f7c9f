package changes

import (
	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/control"
	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/text"
)

// thread is the questions about the new tasks that are at their gate.
func (s *Screen) thread() []*state.Inquiry { return s.c.State.Thread(s.proposal.Subject()) }

// withThread adds each question and its answer to the end of the proposal's sheet.
func (s *Screen) withThread(sheet kit.Sheet, width int) kit.Sheet {
	own, thread := sheet, s.thread()
	sheet.Count += len(thread)
	sheet.Rows = func(i int, selected bool) []string {
		if i < own.Count {
			return own.Rows(i, selected)
		}
		return append([]string{""}, text.Hang(" ", s.c.InquiryRows(thread[i-own.Count], "", width))...)
	}
	sheet.Text = func(i int) string {
		if i < own.Count {
			return own.Text(i)
		}
		return thread[i-own.Count].Text
	}
	return sheet
}

// followThread keeps the latest question in view while its answer grows.
func (s *Screen) followThread(events []state.Event) {
	if !s.atGate() || len(s.thread()) == 0 {
		return
	}
	last := s.thread()[len(s.thread())-1]
	for _, e := range events {
		if answered, ok := e.Body.(*state.InquiryAnswered); last.By == s.c.Viewer && (last.Reply == nil || ok && answered == last.Reply) {
			s.proposal.pager.Jump(s.proposalSheet().Count - 1)
			return
		}
	}
}

func (s *Screen) threadActions() []kit.Action {
	revise := func() tea.Cmd {
		words := "Revise the new tasks in the light of this exchange.\n" + s.c.Transcript(s.thread())
		return s.c.Send(control.Command{Verb: control.ReviseChanges, Hash: s.proposal.Hash, Text: words})
	}
	return []kit.Action{
		{Keys: kit.Keys("M"), Short: "revise from it", Help: "Send the new tasks back to the planner, with their thread", Changes: true,
			When: func() bool { return s.atGate() && s.c.Transcript(s.thread()) != "" }, Do: revise},
		{Keys: kit.Keys("@"), Short: "ask", Help: "Ask a question about the new tasks; it changes nothing", Changes: true,
			When: s.atGate, Do: func() tea.Cmd { return s.c.AskAgent("Ask about the new tasks", "", s.proposal.Subject()) }},
	}
}

package board

import (
	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/control"
	"flowgate/state"
	"flowgate/ui/kit"
)

func threadOf(s *state.State, card *state.Card) []*state.Inquiry {
	return s.Thread(state.Subject{Card: card.Key})
}

// writeThread fills the Ask tab. Each entry is drawn anew for each frame, as its answer may be growing.
func writeThread(w *textBuilder, card *state.Card) {
	c := w.run.c
	for _, inquiry := range threadOf(c.State, card) {
		source := inquiry.Text
		if inquiry.Answered() {
			source = inquiry.Transcript()
		}
		w.gap()
		w.entries = append(w.entries, entry{source, func(width int) []string { return c.InquiryRows(inquiry, "", width) }})
		if c.State.Forwarded(inquiry) {
			w.subtext("Passed on to the agents.")
		}
	}
	if len(w.entries) == 0 {
		w.hint("Press @ to ask a question about this task. The answer appears here, and nothing is changed.")
	}
}

// threadActions ask about the selected task, and turn its thread into a note or a change request. They call open to show the thread.
func (ct *controls) threadActions(open func()) []kit.Action {
	transcript := func(card *state.Card) string { return ct.c.Transcript(threadOf(ct.c.State, card)) }
	ask := func(card *state.Card) tea.Cmd {
		open()
		return ct.c.AskAgent("Ask about task "+card.Key, card.Title, state.Subject{Card: card.Key})
	}
	toNote := func(card *state.Card) tea.Cmd {
		return ct.c.Send(control.Command{Verb: control.Note, Card: card.Key, Text: transcript(card)})
	}
	toChange := func(card *state.Card) tea.Cmd {
		words := "Change the work of task " + card.Key + " in the light of this exchange.\n" + transcript(card)
		return ct.c.Send(control.Command{Verb: control.RequestChange, Text: words})
	}
	return []kit.Action{
		ct.onCard("M", "make it a note", "Turn this task's thread into a note for its next attempt",
			func(card *state.Card) bool { return !card.Settled() && transcript(card) != "" }, toNote),
		ct.onCard("M", "request this change", "Turn this landed task's thread into a change request",
			func(card *state.Card) bool { return card.Status == state.Done && transcript(card) != "" }, toChange),
		ct.onCard("@", "ask", "Ask a question about this task; it changes nothing", func(*state.Card) bool { return true }, ask),
	}
}

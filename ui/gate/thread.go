package gate

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/control"
	"flowgate/state"
	"flowgate/ui/kit"
)

// inquiries are the questions about this document that have not become comments.
func (s *Screen) inquiries() []*state.Inquiry {
	return slices.DeleteFunc(slices.Clone(s.c.State.Inquiries), func(i *state.Inquiry) bool {
		return i.Document != s.phase || s.c.State.Forwarded(i)
	})
}

// threadAt is the thread on a block, or with -1, the one on the whole document.
// The latter is drawn under the first block, and so counts as its thread if it has none.
func (s *Screen) threadAt(block int) []*state.Inquiry {
	here := s.page.inquiries[max(0, block)]
	own := slices.DeleteFunc(slices.Clone(here), func(i *state.Inquiry) bool { return s.page.anchor(i.ID, i.Quote) != block })
	if len(own) == 0 && block == 0 {
		return here
	}
	return own
}

// askQuestion asks about the selected block, and continues its thread if it has one.
func (s *Screen) askQuestion() tea.Cmd {
	block := s.block()
	title, about, subject := "Ask about "+s.name(), "", state.Subject{Document: s.phase}
	if block >= 0 {
		b := s.page.Blocks[block]
		title, about, subject.Quote = fmt.Sprintf("Ask about line %d", b.Line+1), b.Source, s.page.quote(block)
	}
	if thread := s.threadAt(block); len(thread) > 0 {
		subject = thread[len(thread)-1].Subject
	}
	s.showBlock(block) // where the answer will appear
	s.focus, s.awaitsAnswer = mainPane, true
	return s.c.AskAgent(title, about, subject)
}

// keepAnswerInView holds the block that this viewer asked about at the top while
// its answer grows, until they move.
func (s *Screen) keepAnswerInView() {
	if s.awaitsAnswer = s.awaitsAnswer && !s.onBriefing && s.viewMode == rendered; s.awaitsAnswer && len(s.threadAt(s.block())) > 0 {
		// A thread that is taller than the pane shows its end, where the latest answer is.
		sheet := s.sheet()
		s.pager.Y = min(kit.PagerMargin, sheet.Height-len(sheet.Rows(min(s.pager.Cursor, sheet.Count-1), true)))
	}
}

func (s *Screen) threadActions() []kit.Action {
	transcript := func() string { return s.c.Transcript(s.threadAt(s.block())) }
	toComment := func() tea.Cmd {
		quote := s.threadAt(s.block())[0].Quote
		return s.send(control.Command{Verb: control.Comment, Quote: quote, Text: "Revise the text in the light of this exchange.\n" + transcript()})
	}
	return []kit.Action{
		{Keys: kit.Keys("M"), Short: "make it a comment", Help: "Turn the selected block's thread into a comment",
			When: func() bool { return s.open() && transcript() != "" }, Do: toComment},
		{Keys: kit.Keys("@"), Short: "ask", Help: "Ask a question about the selected block; it changes nothing",
			When: func() bool { return s.written() && !s.c.Gone }, Do: s.askQuestion},
	}
}

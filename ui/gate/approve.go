package gate

import (
	"fmt"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/control"
	"flowgate/interview"
	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/text"
)

// firstDrawn records when a text and its briefing were first drawn at their gate.
type firstDrawn struct {
	page     *page
	briefing *briefing
	at       time.Time
}

func (s *Screen) isDrawn() bool {
	return s.firstDrawn.page == s.page && s.firstDrawn.briefing == s.briefing
}

// noteFirstDrawn is called by View, because the reading time starts when the text is really on screen.
func (s *Screen) noteFirstDrawn() {
	switch {
	case !s.open():
		s.firstDrawn = firstDrawn{}
	case !s.isDrawn() && s.mainInView():
		s.firstDrawn = firstDrawn{s.page, s.briefing, s.c.Now}
	}
}

func (s *Screen) approvable() bool {
	return s.open() && s.isDrawn() && s.c.Now.Sub(s.firstDrawn.at) >= kit.MinReadTime
}

// tooSoon restarts the minimum reading time, so that a key held down never approves.
func (s *Screen) tooSoon() tea.Cmd {
	s.firstDrawn, s.focus = firstDrawn{}, mainPane
	return kit.Say(fmt.Sprintf("Not approved: revision %d just appeared. Read it first.", s.page.number))
}

// approve sends the hash of the text on show now, which the coordinator
// refuses if another has replaced it by then.
func (s *Screen) approve(verb control.Verb) tea.Cmd {
	if !s.approvable() {
		return s.tooSoon()
	}
	hash := s.document().GateHash()
	send := func() tea.Cmd { return s.send(control.Command{Verb: verb, Hash: hash}) }
	if n := len(s.document().OpenComments()); n > 0 {
		return s.c.Confirm("Approve with "+text.Plural(n, "open comment")+"?", "The text is approved as it stands. To have comments dealt with, press n and then r.", send)
	}
	return send()
}

func (s *Screen) canWaiveGates() bool {
	return s.c.State.Interview.Intent == string(interview.Trivial) && s.phase != state.PhaseTasks && s.phase != state.PhaseEpic
}

func (s *Screen) makeFull() tea.Cmd {
	const detail = "It gets research, requirements and a design, each with its gate. This plan and its comments are kept, and it is rewritten from them."
	hash := s.page.hash
	return s.c.Confirm("Make this a full job?", detail, func() tea.Cmd { return s.send(control.Command{Verb: control.MakeFull, Hash: hash}) })
}

// earlier is the approved document before this one, or nil.
func (s *Screen) earlier() *state.Document {
	documents := s.c.State.Documents
	if i := slices.Index(documents, s.document()); i > 0 && documents[i-1].Status == state.DocumentIsApproved {
		return documents[i-1]
	}
	return nil
}

func (s *Screen) reopen(d *state.Document) tea.Cmd {
	const detail = "It will need approval again. Later documents are stale until then, and are amended if it changes. Finished tasks are kept."
	return s.c.Confirm(fmt.Sprintf("Go back to the %s gate?", d.Phase), detail, func() tea.Cmd {
		return s.c.Send(control.Command{Verb: control.Reopen, Document: d.Phase})
	})
}

package gate

import (
	"cmp"
	"path"
	"slices"

	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// statusLine is the line under the panes: what is being done about the document, or what last became of it.
type statusLine struct {
	gateOf
	revisionFailure string // why the revision that was last asked for never came
}

// working reports whether the coordinator is working on this document.
func (s *statusLine) working() bool {
	d := s.document()
	busy := d.Asking || d.Status != state.DocumentOpen && d.Status != state.DocumentFailed
	return busy && d == s.c.State.Current() && s.c.State.Busy && !s.c.Gone
}

// calls are the agents at work on this document.
func (s *statusLine) calls() []*state.Call {
	return slices.DeleteFunc(s.c.State.Running(), func(c *state.Call) bool { return c.Phase != s.phase || c.Card != "" || c.Review != 0 || c.Inquiry != 0 })
}

// line is empty while there is only reading to do.
func (s *statusLine) line() string {
	t, d := s.c.Theme, s.document()
	switch {
	case s.working():
		return s.progress(d)
	case d.Latest() == nil:
		return ""
	case s.c.State.Stale(d):
		return t.Say(theme.Retrying, "Stale, and read-only: an earlier document was reopened or changed.")
	case d.Status == state.DocumentIsApproved:
		return t.Join(t.Say(theme.Done, "Approved by "+text.Line(d.Approval.By)), t.Dim.Render(text.Ago(s.c.Now.Sub(d.Approval.At))), t.Dim.Render("read-only"))
	case !s.open():
		return t.Say(theme.Pending, "Read-only until it is back at its gate.")
	}
	if inquiry := s.c.Answering(); inquiry != nil && inquiry.By != s.c.Viewer {
		return s.c.Working(text.Line(inquiry.By+" asks: "+inquiry.Text), inquiry.At)
	}
	return cmp.Or(s.outcome(d), s.nextDocument(d))
}

// draftingAhead is the call that drafts the next document while this one is at its gate, or nil.
func (s *statusLine) draftingAhead() *state.Call {
	if !s.open() || s.c.Gone {
		return nil
	}
	for _, call := range s.c.State.Running() {
		if call.Ahead != "" {
			return call
		}
	}
	return nil
}

// nextDocument says how far the draft of the next document is, and nothing of its text.
func (s *statusLine) nextDocument(d *state.Document) string {
	t, next := s.c.Theme, s.c.State.Next(d)
	if next == nil {
		return ""
	}
	name := text.Line(path.Base(next.Path))
	if call := s.draftingAhead(); call != nil {
		return s.c.Working(t.Dim.Render(name+" is being drafted while you read"), call.Started)
	}
	if ahead := s.c.State.UpToDateAhead(next); ahead != nil && ahead.Draft != nil {
		return t.Dim.Render(string(theme.Done) + " " + name + " is drafted, and appears once you approve")
	}
	return ""
}

func (s *statusLine) progress(d *state.Document) string {
	t, doing := s.c.Theme, "Getting the gate ready"
	switch {
	case d.Asking:
		doing = "An agent is reviewing"
	case d.Status == state.DocumentRevising:
		doing = "Revising"
	case d.Latest() == nil:
		doing = "Writing"
	}
	if limit := s.c.RateLimit(); limit != "" {
		return limit
	}
	if calls := s.calls(); len(calls) > 0 {
		call := calls[len(calls)-1]
		return t.Join(s.c.Working(doing, call.Started), t.Dim.Render(kit.LastActivity(call)))
	}
	return s.c.Working(doing, s.c.State.Updated)
}

// outcome reports what an agent last did with the text at the gate.
func (s *statusLine) outcome(d *state.Document) string {
	t := s.c.Theme
	if n := len(d.Opinions); n > 0 && d.Opinions[n-1].Hash == d.Latest().Hash {
		switch d.Opinions[n-1].Verdict {
		case state.Pass:
			return t.Say(theme.Done, "An agent reviewed this revision, and passed it.")
		case state.Fail:
			return t.Say(theme.Warning, "An agent reviewed this revision: its findings are comments.")
		case state.Silent:
			return t.Say(theme.Warning, "The agent gave no verdict, so this is unreviewed. Press v to ask again.")
		}
	}
	if s.revisionFailure != "" {
		return t.Say(theme.Failed, "The revision failed. Press r to ask again.") + " " + t.Dim.Render(text.Line(s.revisionFailure))
	}
	return ""
}

// noteFailure keeps why a revision failed, until the next is asked for or
// arrives. The state returns such a document to its gate, and never clears the reason, so it cannot be used here.
func (s *statusLine) noteFailure(events []state.Event) {
	for _, e := range events {
		switch body := e.Body.(type) {
		case *state.WriterFailed:
			if body.Document == s.phase {
				s.revisionFailure = body.Why
			}
		case *state.RevisionRequested, *state.DocumentWritten:
			s.revisionFailure = ""
		}
	}
}

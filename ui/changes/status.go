package changes

import (
	"fmt"
	"slices"

	"flowgate/state"
	"flowgate/ui/narrate"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// status is the line under the panes: what the requests wait for, and the size of the diff.
func (s *Screen) status() string {
	return text.Spread(s.requestStatus(), s.size(), s.c.Width-2)
}

func (s *Screen) size() string {
	t := s.c.Theme
	if s.diff == nil || s.atGate() {
		return ""
	}
	files, seen := text.Plural(len(s.diff.Files), "file"), 0
	for i := range s.diff.Files {
		if s.seen(&s.diff.Files[i]) {
			seen++
		}
	}
	if seen > 0 {
		files = fmt.Sprintf("%d of %s seen", seen, files)
	}
	if s.sinceLastRound {
		files = "last round: " + files
	}
	return t.Dim.Render(files) + " " + t.Delta(s.diff.Added, s.diff.Removed)
}

func (s *Screen) requestStatus() string {
	t, st := s.c.Theme, s.c.State
	working := st.Busy && !s.c.Gone
	switch {
	case s.atGate():
		return t.Say(theme.NeedsPerson, "Nothing runs for these tasks until they are approved.")
	case s.proposal.Proposal != nil:
		return t.Say(theme.NeedsPerson, "New tasks wait at the gate: shift+tab shows them.")
	case s.c.RateLimit() != "":
		return s.c.RateLimit()
	case s.offersComment():
		return t.Say(theme.Pointer, s.c.Guide().CommentHint)
	case len(st.Changes.Drafts()) > 0:
		return t.Say(theme.NeedsPerson, text.Plural(len(st.Changes.Drafts()), "comment")+" to send with r")
	case working:
		return s.work()
	}
	verdict := narrate.Sections(st)[0]
	if verdict.Tone == narrate.Good {
		return t.Say(theme.Done, "Every task has landed and is reviewed.")
	}
	return t.Say(theme.Warning, verdict.Title)
}

// work says what the coordinator is doing, the requested changes first.
func (s *Screen) work() string {
	st := s.c.State
	running := st.Running()
	if i := slices.IndexFunc(running, func(c *state.Call) bool { return c.Role == "planner" && c.Card == "" }); i >= 0 {
		return s.c.Working("Planning "+text.Plural(len(st.Changes.Waiting()), "change"), running[i].Started)
	}
	for _, card := range slices.Backward(st.Cards) {
		if card.Step != "" {
			return s.c.Working(text.Line(fmt.Sprintf("Task %s: %s", card.Key, card.Step)), card.Since)
		}
	}
	for _, review := range st.Reviews {
		if review.Status == state.ReviewRunning {
			return s.c.Working("Reviewing", review.Last().Started)
		}
	}
	return s.c.Working("Working", st.Updated)
}

// offersComment reports whether the guide has a comment for the selected file that has not been made yet.
func (s *Screen) offersComment() bool {
	st, offered, file := s.c.State, s.c.Guide().Comment, s.selected().file
	return file != nil && file.Path == offered.Place.File && !slices.ContainsFunc(st.Changes.Requests, func(r *state.ChangeRequest) bool {
		return r.Text == offered.Text && st.ChangeFate(r).Status != state.ChangeWithdrawn
	})
}

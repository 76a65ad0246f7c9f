package demo

import (
	"regexp"
	"strings"

	"flowgate/flow/control"
	"flowgate/state"
)

// CodeComment is the comment on the finished code that the replay has a recording for.
func CodeComment() control.Command {
	c := story().Change
	return control.Command{Verb: control.CommentOnCode, Place: state.CodeLine{File: c.File, Line: c.Line}, Quote: c.Quote, Text: c.Text}
}

// changeMove is the visitor's part once the plan is approved. It comments as soon as
// the line has landed, because a coordinator that nobody waits for exits with its run.
// It approves only when all else is done, so the story ends with that commit.
func changeMove(s *state.State) control.Command {
	switch card := s.Card(story().Change.After); {
	case len(s.Changes.Requests) == 0 && card != nil && card.Status == state.Done:
		return CodeComment()
	case len(s.Changes.Drafts()) > 0:
		return control.Command{Verb: control.SubmitChanges}
	case s.OpenProposal() != nil && !s.Busy:
		return control.Command{Verb: control.ApproveChanges}
	}
	return control.Command{}
}

type request struct {
	Number   int
	Recorded bool
}

// Requests are the change requests that the prompt wants planned.
func (t *playback) Requests() (requests []request) {
	asked, _, _ := strings.Cut(t.call.Prompt, "\n## What exists")
	for i, text := range regexp.MustCompile(`(?m)^Request \d+ is `).Split(asked, -1)[1:] {
		requests = append(requests, request{i + 1, strings.Contains(text, story().Change.Text)})
	}
	return requests
}

// Package pull is the screen that shows a pull request's checks and comments while it is followed.
package pull

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/control"
	"flowgate/state"
	"flowgate/ui/kit"
)

// Screen lists the checks and the comments beside the selected one.
type Screen struct {
	kit.DetailFocus
	c *kit.Context

	checks, comments []row
	list             kit.List // over the checks and then the comments
	moved            bool     // until the person moves, the selection stays on the most urgent row
	detail           kit.Log
	checkList        kit.List // these two only scroll their panes
	commentList      kit.List
}

// row is a check or a comment. A red check has a request once its fix was asked for.
type row struct {
	check   *state.PullCheck
	request *state.ChangeRequest
}

func (r row) key() string {
	if r.check != nil {
		return r.check.Key()
	}
	return r.request.External
}

// New makes the screen.
func New(c *kit.Context) *Screen { return &Screen{c: c} }

// Update implements kit.Screen.
func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case kit.Changed:
		s.refresh()
	case tea.MouseMsg:
		s.FollowMouse(s.c, msg, s.listWidth(), s.move, s.click)
	}
	return nil
}

// refresh puts the checks that need attention first, and keeps the selection on its row.
func (s *Screen) refresh() {
	was, had := s.selected()
	st := s.c.State
	s.checks, s.comments = nil, nil
	for _, check := range st.Pull.Checks {
		s.checks = append(s.checks, row{&check, st.Changes.External(check.RequestName(st.Pull.Head))})
	}
	order := []state.CheckState{state.CheckFailed, state.CheckCancelled, state.CheckNeedsApproval, state.CheckPending, state.CheckPassed, state.CheckSkipped}
	slices.SortStableFunc(s.checks, func(a, b row) int { return slices.Index(order, a.check.State) - slices.Index(order, b.check.State) })
	for _, request := range st.Changes.Requests {
		if request.Source == state.FromThread && st.ChangeFate(request).Status != state.ChangeWithdrawn {
			s.comments = append(s.comments, row{request: request})
		}
	}
	i := slices.IndexFunc(slices.Concat(s.checks, s.comments), func(r row) bool { return had && (s.moved || s.Reading) && r.key() == was.key() })
	if i >= 0 {
		s.list.Cursor = i
		return
	}
	s.Reading = false
	s.list.Move(0, len(s.checks)+len(s.comments))
	s.detail.Show(0)
}

func (s *Screen) selected() (row, bool) {
	switch i := s.list.Cursor; {
	case i < len(s.checks):
		return s.checks[i], true
	case i < len(s.checks)+len(s.comments):
		return s.comments[i-len(s.checks)], true
	}
	return row{}, false
}

// Animated implements kit.Screen.
func (s *Screen) Animated() bool { return s.c.State.Pull.Following != nil && s.c.State.Busy }

// Actions implements kit.Screen.
func (s *Screen) Actions() []kit.Action {
	hasRow := func() bool { return len(s.checks)+len(s.comments) > 0 }
	followed := func() bool { return s.c.State.Pull.Following != nil }
	return slices.Concat([]kit.Action{
		{Keys: kit.Keys("a"), Short: "accept", Help: "Act on the selected comment, which is only shown", When: s.held, Changes: true, Do: s.accept},
		{Keys: kit.Keys("x"), Short: "dismiss", Help: "Dismiss the selected comment", When: s.held, Changes: true, Do: s.dismiss},
		{Keys: kit.Keys("f"), Short: "follow", Help: "Follow the pull request, and open it if there is none", When: func() bool { return !followed() }, Changes: true, Do: s.follow},
		{Keys: kit.Keys("f"), Short: "stop following", Help: "Stop following the pull request", When: followed, Changes: true,
			Do: func() tea.Cmd { return s.c.Send(control.Command{Verb: control.Unfollow}) }},
	}, s.FocusActions("Read the selected check or comment", "Return to the lists", hasRow), kit.Motions(s.move, s.height))
}

func (s *Screen) held() bool {
	r, ok := s.selected()
	return ok && r.check == nil && s.c.State.ChangeFate(r.request).Status == state.ChangeHeld
}

// accept also follows again, as only following pushes the fix and replies.
func (s *Screen) accept() tea.Cmd {
	r, _ := s.selected()
	detail := "The planner gets this comment by " + r.request.By + ". Its tasks are built, proven and pushed with no further gate."
	return s.c.Confirm("Act on this comment?", detail, func() tea.Cmd {
		return tea.Batch(s.c.Send(control.Command{Verb: control.SubmitChanges, ID: r.request.ID}), s.c.Send(control.Command{Verb: control.Follow}))
	})
}

func (s *Screen) dismiss() tea.Cmd {
	r, _ := s.selected()
	return s.c.Send(control.Command{Verb: control.WithdrawChanges, ID: r.request.ID})
}

func (s *Screen) follow() tea.Cmd {
	detail := "This pushes " + s.c.State.Spec.Branch + " and opens its pull request if there is none. flowgate then pushes fixes and replies to reviewers under your login."
	return s.c.Confirm("Follow the pull request?", detail, func() tea.Cmd { return s.c.Send(control.Command{Verb: control.Follow, Open: true}) })
}

func (s *Screen) move(rows int) {
	if s.Reading {
		s.detail.Scroll(rows)
		return
	}
	s.moved = true
	s.list.Move(rows, len(s.checks)+len(s.comments))
	s.detail.Show(0)
}

func (s *Screen) click(y int) {
	y, checks := y-len(s.status())-1, s.checksHeight()
	switch {
	case y < checks && s.checkList.Click(y, len(s.checks)):
		s.list.Cursor = s.checkList.Cursor
	case y > checks && s.commentList.Click(y-checks-1, len(s.comments)):
		s.list.Cursor = len(s.checks) + s.commentList.Cursor
	}
	s.move(0)
}

package pull

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"flowgate/flow/forge"
	"flowgate/flow/report"
	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/narrate"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// View implements kit.Screen.
func (s *Screen) View() string {
	t, width, left := s.c.Theme, s.c.Width, s.listWidth()
	var rows []string
	switch {
	case s.c.Narrow() && s.Reading:
		rows = kit.Stack(t, width, s.detailPane(width))
	case s.c.Narrow():
		rows = s.lists(width)
	default:
		rows = kit.Beside(s.lists(left), kit.Stack(t, width-left, s.detailPane(width-left)))
	}
	return strings.Join(append(s.status(), rows...), "\n")
}

func (s *Screen) listWidth() int { return s.c.Width / 2 }

// height is that of the detail's text. The two lists share one row less.
func (s *Screen) height() int { return max(3, s.c.Height-len(s.status())-2) }

func (s *Screen) checksHeight() int {
	room := s.height() - 1
	return min(max(2, len(s.checks)), max(room/2, room-max(2, len(s.comments))))
}

// status is the pull request's address, and what following it does now.
func (s *Screen) status() []string {
	t, p := s.c.Theme, &s.c.State.Pull
	first := t.Dim.Render("No pull request is known yet.")
	if p.URL != "" {
		first = t.Bold.Render(text.Line(p.URL))
	}
	if p.Head != "" {
		first = t.Join(first, t.Dim.Render(report.Short(text.Line(p.Head))+" → "+text.Line(p.Base)))
	}
	notes := narrate.BeforeMerging(p)
	if p.Rounds > 0 {
		notes = slices.Insert(notes, 0, fmt.Sprintf("round %d of %d", p.Rounds, forge.MaxRounds))
	}
	second := t.Join(append([]string{s.activity()}, theme.Paint(t.Dim, notes)...)...)
	return []string{" " + text.Truncate(first, s.c.Width-2), " " + text.Truncate(second, s.c.Width-2)}
}

func (s *Screen) activity() string {
	c, t, st := s.c, s.c.Theme, s.c.State
	p := &st.Pull
	summary := "It " + narrate.PullStatus(st)
	switch {
	case p.Following == nil && p.End == nil:
		return t.Dim.Render("Press f to follow it until it is green.")
	case p.Following == nil:
		marks := map[state.FollowResult]theme.Mark{state.FollowGreen: theme.Done, state.FollowMerged: theme.Done, state.FollowWaits: theme.NeedsPerson}
		return t.Say(cmp.Or(marks[p.End.Result], theme.Skipped), summary)
	case c.Gone || !st.Busy || st.Pause != nil:
		return t.Say(theme.Paused, "Following resumes when the run does")
	case p.Merge != nil:
		return c.Working("Merging "+text.Line(p.Merge.Branch), p.Changed)
	case st.Changes.Pending():
		return c.Working("Planning the fixes", p.Changed)
	case !st.Finished():
		return c.Working("Building and proving before the next push", p.Changed)
	case p.Delay != nil && p.Delay.Until.After(c.Now):
		return t.Say(theme.Paused, "Asking again in "+text.Duration(p.Delay.Until.Sub(c.Now))+": "+text.Line(p.Delay.Why))
	case p.Head != "" && p.Green == p.Head:
		return t.Say(theme.Done, summary)
	}
	return c.Working("Waiting for new results and comments", p.Changed)
}

func (s *Screen) lists(width int) []string {
	t, inner, onChecks := s.c.Theme, kit.Inner(width), s.list.Cursor < len(s.checks)
	checks := kit.Pane{Title: "Checks", Height: s.checksHeight(), Focused: !s.Reading && onChecks}
	comments := kit.Pane{Title: "Comments", Height: s.height() - 1 - checks.Height, Focused: !s.Reading && !onChecks && len(s.comments) > 0}
	checks.Lines = s.listed(&s.checkList, s.checks, 0, checks.Height, inner)
	comments.Lines = s.listed(&s.commentList, s.comments, len(s.checks), comments.Height, inner)
	if len(s.checks) == 0 {
		checks.Lines = kit.Empty(t, "The checks of the last pushed commit appear here.", inner)
	} else {
		checks.Note = t.Dim.Render(narrate.CheckCounts(&s.c.State.Pull))
	}
	if len(s.comments) == 0 {
		comments.Lines = kit.Empty(t, "Review threads and comments appear here.", inner)
	}
	return kit.Stack(t, width, checks, comments)
}

// listed draws rows that begin at place first of the whole list.
func (s *Screen) listed(list *kit.List, rows []row, first, height, width int) []string {
	t, cursor := s.c.Theme, s.list.Cursor-first
	list.Cursor = cursor
	return list.View(height, len(rows), func(i int, _ bool) string {
		mark, note := s.rowStatus(rows[i])
		line := text.Spread(t.Point(i == cursor)+t.Mark(mark)+" "+title(rows[i]), t.Dim.Render(note), width)
		if i == cursor && !s.Reading {
			return t.Highlight(line)
		}
		return line
	})
}

func title(r row) string {
	if r.check != nil {
		return text.Line(r.check.Title())
	}
	said, _, _ := strings.Cut(r.request.Text, "\n")
	return text.Line(r.request.By + ": " + said)
}

var checkMarks = map[state.CheckState]theme.Mark{
	state.CheckPending: theme.Pending, state.CheckPassed: theme.Done, state.CheckSkipped: theme.Skipped,
	state.CheckFailed: theme.Failed, state.CheckCancelled: theme.Warning, state.CheckNeedsApproval: theme.NeedsPerson,
}

// rowStatus is a row's mark, and a word or two for its right edge.
func (s *Screen) rowStatus(r row) (theme.Mark, string) {
	st := s.c.State
	if r.request == nil {
		switch rerun := st.Pull.WasRerun(*r.check); {
		case rerun && r.check.State == state.CheckPassed:
			return theme.Done, "flaky"
		case rerun && r.check.State == state.CheckPending:
			return theme.Retrying, "rerunning"
		case rerun && r.check.Job > st.Pull.Rerun(r.check.Run).LastJob:
			return theme.Failed, "failed twice"
		}
		return cmp.Or(checkMarks[r.check.State], theme.Pending), text.Line(narrate.CheckWords(r.check.State))
	}
	mark, note := theme.Active, "being fixed"
	switch st.ChangeFate(r.request).Status {
	case state.ChangeHeld:
		mark, note = theme.NeedsPerson, "only shown"
	case state.ChangeWaiting, state.ChangeProposed:
		note = "being planned"
	case state.ChangeLanded:
		mark, note = theme.Done, "fixed"
	case state.ChangeDeclined, state.ChangeWithdrawn:
		mark, note = theme.Skipped, "no change"
	case state.ChangeBlocked:
		mark, note = theme.Failed, "blocked"
	default:
	}
	if slices.Contains(st.Pull.Replied, r.request.ID) {
		note += ", replied"
	}
	// A check stays red until a new commit has passed it.
	if r.check != nil && mark == theme.Done {
		return theme.Failed, "fix awaits its push"
	} else if r.check != nil {
		return theme.Failed, note
	}
	return mark, note
}

func (s *Screen) detailPane(width int) kit.Pane {
	t, inner := s.c.Theme, kit.Inner(width)
	pane := kit.Pane{Height: s.height(), Focused: s.Reading}
	r, ok := s.selected()
	if !ok {
		pane.Lines = kit.Empty(t, "The selected check or comment appears here, with what became of it.", inner)
		return pane
	}
	var url string
	if r.check != nil {
		pane.Title, url = title(r), r.check.URL
	} else {
		pane.Title, pane.Note, url = text.Line(r.request.By), t.Dim.Render(text.Line(r.request.Where())), r.request.URL
	}
	mark, note := s.rowStatus(r)
	paragraphs := [][]string{{t.Say(mark, note)}}
	add := func(style lipgloss.Style, words string) {
		if words != "" {
			paragraphs = append(paragraphs, theme.Paint(style, text.Wrap(text.Clean(words), inner)))
		}
	}
	add(t.Dim, s.explanation(r))
	if r.request != nil {
		add(t.Accent, r.request.Quote)
		add(lipgloss.NewStyle(), r.request.Text)
	}
	add(t.Dim, url)
	pane.Lines = s.detail.View(pane.Height, len(paragraphs), func(i int) []string { return append(paragraphs[i], "") })
	return pane
}

func (s *Screen) explanation(r row) string {
	st := s.c.State
	if r.request == nil {
		if rerun := st.Pull.Rerun(r.check.Run); rerun != nil && rerun.Skipped != "" && r.check.Red() {
			return "It was not rerun: " + rerun.Skipped
		} else if r.check.State == state.CheckPassed && st.Pull.WasRerun(*r.check) {
			return "It failed at first, and passed when it was rerun on the same commit."
		}
		return ""
	}
	if fate := st.ChangeFate(r.request); fate.Status != state.ChangeHeld {
		return "Change request: " + narrate.ChangeFate(fate)
	}
	return "No agent reads this unless you accept it. Only a review by someone with write access is acted on by itself."
}

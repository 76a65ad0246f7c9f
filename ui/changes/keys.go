package changes

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/control"
	"flowgate/flow/diff"
	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/narrate"
	"flowgate/ui/text"
)

// Actions implements kit.Screen.
func (s *Screen) Actions() []kit.Action {
	motions := kit.Motions(s.move, func() int { return s.layout().Height - kit.PagerMargin })
	// Any action may bring files into view that have no details yet.
	return kit.AfterEach(slices.Concat(kit.Changing(s.changeActions()), s.threadActions(), s.viewActions(), motions), s.fetch)
}

func (s *Screen) atGate() bool { return s.focus == proposalPane }
func (s *Screen) onFile() bool { return !s.atGate() && s.selected().file != nil }

func (s *Screen) changeActions() []kit.Action {
	drafts, approve := len(s.c.State.Changes.Drafts()), ""
	if s.approvable() {
		approve = "approve" // the key line offers it only once it works
	}
	onFinding := func() bool { return !s.atGate() && s.selected().finding != nil }
	return []kit.Action{
		{Keys: kit.Keys("a"), Short: approve, Help: "Approve the new tasks as shown", When: s.atGate, Do: s.approve},
		{Keys: kit.Keys("r"), Short: "revise", Help: "Send the new tasks back to the planner", When: s.atGate, Do: s.revise},
		{Keys: kit.Keys("x"), Short: "discard", Help: "Discard the new tasks, and withdraw their requests", When: s.atGate, Do: s.discard},
		{Keys: kit.Keys("a"), Short: "accept", Help: "Accept the selected finding as a change request", When: onFinding,
			Do: func() tea.Cmd {
				return s.c.Send(control.Command{Verb: control.AcceptSuggestion, Text: s.selected().finding.Name})
			}},
		{Keys: kit.Keys("a"), Short: "send it", Help: "Send just the selected request to the planner", When: s.submittable,
			Do: func() tea.Cmd {
				return s.c.Send(control.Command{Verb: control.SubmitChanges, ID: s.selected().request.ID})
			}},
		{Keys: kit.Keys("c"), Short: "comment", Help: "Comment on the selected line", When: s.onFile, Do: func() tea.Cmd { return s.comment(s.selected()) }},
		{Keys: kit.Keys("C"), Help: "Comment on the whole file", When: s.onFile, Do: func() tea.Cmd { return s.comment(entry{file: s.selected().file}) }},
		{Keys: kit.Keys("r"), Short: fmt.Sprintf("request changes (%d)", drafts), Help: "Send everyone's new comments to the planner",
			When: func() bool { return drafts > 0 && !s.atGate() }, Do: func() tea.Cmd { return s.c.Send(control.Command{Verb: control.SubmitChanges}) }},
		{Keys: kit.Keys("+"), Short: "one more change", Help: "Ask for one more change", When: func() bool { return !s.atGate() }, Do: s.askForChange},
		{Keys: kit.Keys("x"), Short: "withdraw", Help: "Withdraw the selected request", When: func() bool { return s.withdrawable() != nil }, Do: s.withdraw},
		{Keys: kit.Keys(" "), Short: "seen", Help: "Mark the file as seen and go to the next, or take the mark away", When: s.onFile, Do: s.markSeen},
	}
}

func (s *Screen) viewActions() []kit.Action {
	searching := func() bool { return s.query != "" }
	inDiff := func() bool { return !s.atGate() && len(s.document.entries) > 0 }
	inList := func() bool { return s.focus != diffPane && !s.atGate() }
	since := "since last round"
	if s.sinceLastRound {
		since = "whole branch"
	}
	notLine := func(e entry) bool { return e.kind != lineEntry && e.kind != fileEntry }
	isFile := func(e entry) bool { return e.kind == fileEntry }
	return []kit.Action{
		{Keys: kit.Keys("enter"), Short: "go there", Help: "Go to the selected file, request or finding", When: inList, Do: kit.Do(func() { s.focus, s.returnTo = diffPane, nil })},
		{Keys: kit.Keys("enter"), Help: "Fold or unfold this file", When: func() bool { return s.onFile() && !inList() }, Do: s.toggleFold},
		{Keys: kit.Keys("n"), Short: "next", Help: "Go to the next match", When: searching, Do: func() tea.Cmd { return s.nextMatch(1) }},
		{Keys: kit.Keys("N"), Help: "Go to the previous match", When: searching, Do: func() tea.Cmd { return s.nextMatch(-1) }},
		{Keys: kit.Keys("d"), Short: since, Help: "Show only what changed since the last round of changes, or the whole branch",
			When: func() bool { return s.c.State.Changes.Since != "" && !s.atGate() }, Do: kit.Do(func() { s.sinceLastRound = !s.sinceLastRound })},
		{Keys: kit.Keys("tab", "right", "l"), Short: "pane", Help: "Go to the next pane", Do: kit.Do(func() { s.cycle(1) })},
		{Keys: kit.Keys("shift+tab", "left", "h"), Help: "Go to the previous pane", Do: kit.Do(func() { s.cycle(-1) })},
		{Keys: kit.Keys("/"), Short: "search", Help: "Search the open files, the requests and the findings", Do: s.search},
		{Keys: kit.Keys("o"), Short: "jump", Help: "Jump to a file", When: inDiff, Do: s.pickFile},
		{Keys: kit.Keys("J"), Help: "Go to the next file", When: inDiff, Motion: true, Do: kit.Do(func() { s.step(1, isFile) })},
		{Keys: kit.Keys("K"), Help: "Go to the previous file", When: inDiff, Motion: true, Do: kit.Do(func() { s.step(-1, isFile) })},
		{Keys: kit.Keys("}"), Help: "Go to the next hunk, request or finding", When: inDiff, Motion: true, Do: kit.Do(func() { s.step(1, notLine) })},
		{Keys: kit.Keys("{"), Help: "Go to the previous hunk, request or finding", When: inDiff, Motion: true, Do: kit.Do(func() { s.step(-1, notLine) })},
		{Keys: kit.Keys("esc"), Help: "Clear the search, or return to the diff", When: func() bool { return searching() || inList() }, Do: kit.Do(s.escape)},
	}
}

// comment takes its place as the key is pressed, so a diff that changes under the prompt can't move it.
func (s *Screen) comment(e entry) tea.Cmd {
	command := control.Command{Verb: control.CommentOnCode, Place: state.CodeLine{File: e.file.Path}}
	if e.kind == hunkEntry {
		e.kind = lineEntry
	}
	if line, ok := s.lineOf(e); ok {
		command.Place.Line, command.Place.Removed, command.Quote = line.Number(), line.Removed(), visible(line.Text)
	}
	prompt := kit.Prompt{
		Title: "Comment on " + command.Place.Where(), About: command.Quote, Placeholder: "What should change, or what is unclear?", Multiline: true,
		Submit: func(words string) tea.Cmd {
			command.Text = words
			return s.c.Send(command)
		},
	}
	if s.offersComment() {
		prompt.Value = s.c.Guide().Comment.Text
	}
	return s.c.Ask(prompt)
}

func (s *Screen) askForChange() tea.Cmd {
	return s.c.Ask(kit.Prompt{
		Title: "One more change", About: "The planner turns it into tasks, which you approve before they are built.",
		Placeholder: "What should change?", Multiline: true,
		Submit: func(words string) tea.Cmd { return s.c.Send(control.Command{Verb: control.RequestChange, Text: words}) },
	})
}

func (s *Screen) submittable() bool {
	r := s.selected().request
	return r != nil && !s.atGate() && (s.c.State.ChangeFate(r).Status == state.ChangeHeld || slices.Contains(s.c.State.Changes.Unplanned(), r))
}

// withdrawable is the request under the cursor, or under the selected line, if it has no tasks yet.
func (s *Screen) withdrawable() *state.ChangeRequest {
	e := s.selected()
	if next := s.pager.Cursor + 1; e.request == nil && e.file != nil && next < len(s.document.entries) {
		e = s.document.entries[next]
	}
	if e.request == nil || s.atGate() {
		return nil
	}
	if fate := s.c.State.ChangeFate(e.request); len(fate.Tasks) > 0 || fate.Status == state.ChangeDeclined {
		return nil
	}
	return e.request
}

func (s *Screen) withdraw() tea.Cmd {
	r := s.withdrawable()
	return s.c.Confirm("Withdraw this request?", s.c.Author(r.By)+": "+narrate.ChangeTitle(r), func() tea.Cmd {
		return s.c.Send(control.Command{Verb: control.WithdrawChanges, ID: r.ID})
	})
}

func (s *Screen) markSeen() tea.Cmd {
	f := s.selected().file
	command := control.Command{Verb: control.SeenFile, Place: state.CodeLine{File: f.Path}}
	delete(s.folds, f.Path) // the mark decides again whether it is folded
	if !s.seen(f) {
		command.Hash = f.Version
		s.step(1, func(e entry) bool { return e.kind == fileEntry })
	}
	return s.c.Send(command)
}

func (s *Screen) toggleFold() tea.Cmd {
	f := s.selected().file
	if f.Folded == diff.Binary {
		return kit.Say(text.Line(f.Path) + " is " + string(diff.Binary) + ", so it has no lines to show.")
	}
	s.folds[f.Path] = !s.folded(f)
	s.rebuild()
	return nil
}

package changes

import (
	"slices"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"flowgate/flow/control"
	"flowgate/flow/proc"
	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/markdown"
	"flowgate/ui/narrate"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// proposal is the tasks gate of a round of changes, as this viewer sees it.
type proposal struct {
	*state.Proposal // nil while none is at the gate
	pager           kit.Pager
	firstDrawn      time.Time // when it was first drawn

	rows  []string // drawn for this width and theme
	width int
	theme *theme.Theme
}

// followProposal turns to a proposal when it arrives, and back to the diff when it is settled.
func (s *Screen) followProposal() {
	open := s.c.State.OpenProposal()
	if open == s.proposal.Proposal {
		return
	}
	s.proposal = proposal{Proposal: open}
	if open != nil {
		s.focusOn(proposalPane)
	} else if s.focus == proposalPane {
		s.focus = diffPane
	}
}

// showReply goes to this viewer's request when the planner has declined all that it
// was given, because no gate then shows the reply.
func (s *Screen) showReply(events []state.Event) {
	for _, event := range events {
		proposed, ok := event.Body.(*state.ChangesProposed)
		if !ok || len(proposed.Tasks) > 0 {
			continue
		}
		if i := slices.IndexFunc(s.document.entries, func(e entry) bool {
			return e.request != nil && e.request.By == s.c.Viewer && slices.Contains(proposed.Requests(), e.request.ID)
		}); i >= 0 {
			s.jump(i)
		}
	}
}

func (s *Screen) proposalSheet() kit.Sheet {
	p, width := &s.proposal, kit.Inner(s.layout().MainWidth)-1
	if p.width != width || p.theme != s.c.Theme {
		p.rows, p.width, p.theme = s.proposalRows(width), width, s.c.Theme
	}
	return s.withThread(kit.Sheet{
		Count: len(p.rows), Height: s.layout().Height,
		Rows: func(i int, selected bool) []string {
			if selected {
				return []string{s.c.Theme.Accent.Render("▌") + p.rows[i]}
			}
			return []string{" " + p.rows[i]}
		},
		Text: func(i int) string { return ansi.Strip(p.rows[i]) },
	}, width)
}

// proposalRows leaves no command, amendment or task out, because it is what a person
// agrees to. The commands and amendments come first, so that a long task can't hide them.
func (s *Screen) proposalRows(width int) (rows []string) {
	t, p := s.c.Theme, s.proposal.Proposal
	heading := func(title string) {
		if len(rows) > 0 {
			rows = append(rows, "")
		}
		rows = append(rows, text.Wrap(t.Title.Render(title), width)...)
	}
	item := func(lead, words string) {
		rows = append(rows, text.Hang(lead, text.Wrap(words, width-text.Width(lead)))...)
	}

	heading("Requests")
	for _, answer := range p.Answers {
		title := narrate.ChangeTitle(s.c.State.Changes.Request(answer.Request))
		if len(answer.Tasks) == 0 {
			item(t.Mark(theme.Warning)+" ", title+"\n"+t.Warn.Render("declined")+t.Dim.Render(": "+text.Line(answer.Reply)))
		} else {
			item(t.Mark(theme.NeedsPerson)+" ", title+t.Dim.Render(" → task "+text.Line(strings.Join(answer.Tasks, ", "))))
		}
	}
	heading("Checks that flowgate will run")
	for _, task := range p.Tasks {
		lead := t.Dim.Render(text.Line(task.Key)) + "  "
		if task.Check.Command != "" {
			item(lead, markdown.Reveal(proc.Display(task.Check.Command)))
		}
		if task.Check.Judged {
			item(lead, t.Say(theme.Warning, "an evaluator judges it: "+text.Line(task.Check.Why)))
		}
	}
	for _, a := range p.Amendments {
		heading("Amendment to " + text.Line(a.Path))
		item(t.Bad.Render("− "), markdown.Reveal(a.Old))
		item(t.Good.Render("+ "), markdown.Reveal(a.New))
	}
	heading("New tasks")
	var blocks strings.Builder
	for _, task := range p.Tasks {
		blocks.WriteString(task.Block + "\n")
	}
	rows = append(append(rows, markdown.Render(t, blocks.String(), width)...), "")
	item("", t.Dim.Render("The run pauses at "+narrate.Budget(s.c.State.Limits(narrate.BudgetWith(s.c.State, p)))+"."))
	return rows
}

// approvable reports whether the proposal has been on screen long enough that a key press can be meant for it.
func (s *Screen) approvable() bool {
	return s.focus == proposalPane && !s.proposal.firstDrawn.IsZero() && s.c.Now.Sub(s.proposal.firstDrawn) >= kit.MinReadTime
}

func (s *Screen) approve() tea.Cmd {
	if !s.approvable() {
		s.proposal.firstDrawn = time.Time{} // so that a key held down never approves
		return kit.Say("Not approved: the new tasks just appeared. Read them first.")
	}
	return s.c.Send(control.Command{Verb: control.ApproveChanges, Hash: s.proposal.Hash})
}

func (s *Screen) revise() tea.Cmd {
	hash := s.proposal.Hash
	return s.c.Ask(kit.Prompt{
		Title: "Send the new tasks back to the planner", Placeholder: "What should be different?", Multiline: true,
		Submit: func(words string) tea.Cmd {
			return s.c.Send(control.Command{Verb: control.ReviseChanges, Hash: hash, Text: words})
		},
	})
}

// discard withdraws just the requests that are on show, and not one that came since.
func (s *Screen) discard() tea.Cmd {
	requests := s.proposal.Requests()
	return s.c.Confirm("Discard the new tasks?", "This withdraws "+text.Plural(len(requests), "change request")+". Nothing on the branch changes.", func() tea.Cmd {
		var sends []tea.Cmd
		for _, id := range requests {
			sends = append(sends, s.c.Send(control.Command{Verb: control.WithdrawChanges, ID: id}))
		}
		return tea.Batch(sends...)
	})
}

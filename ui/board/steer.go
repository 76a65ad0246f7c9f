package board

import (
	"cmp"
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/control"
	"flowgate/flow/report"
	"flowgate/state"
	"flowgate/state/config"
	"flowgate/ui/kit"
	"flowgate/ui/narrate"
	"flowgate/ui/text"
)

// onRun makes an action that needs a coordinator.
func (b *Screen) onRun(k, short, help string, when func() bool, do func() tea.Cmd) kit.Action {
	return kit.Action{Keys: key(k), Short: short, Help: help, Changes: true, Do: do, When: func() bool { return !b.c.Gone && when() }}
}

// onCard makes an action on the selected card. It takes the card as the key is
// pressed, so a selection that moves under a prompt cannot redirect it.
func (b *Screen) onCard(k, short, help string, when func(*state.Card) bool, do func(*state.Card) tea.Cmd) kit.Action {
	return b.onRun(k, short, help,
		func() bool { return b.selectedCard() != nil && when(b.selectedCard()) },
		func() tea.Cmd { return do(b.selectedCard()) })
}

func (b *Screen) needed(kinds ...state.NeedKind) func() bool {
	return func() bool {
		return slices.ContainsFunc(b.needs, func(n state.Need) bool { return slices.Contains(kinds, n.Kind) })
	}
}

// answering is what meets a need, so it leads the key line.
func (b *Screen) answering() []kit.Action {
	stuck := func(c *state.Card) bool { return c.Status == state.Blocked || c.Status == state.Skipped }
	inLane := func(c *state.Card) bool { return c.Status == state.Blocked && c.Lane != "" }
	retriable := func() bool { return b.needed(state.NeedUnblock, state.NeedRetry)() || b.outcome == state.ReviewLeft }
	return []kit.Action{
		b.onRun("a", "answer", "Answer the open question", b.needed(state.NeedAnswer), b.answer),
		{Keys: key("a"), Short: "gate", Help: "Go to the gate that waits", When: b.needed(state.NeedVerdict), Do: func() tea.Cmd { return kit.Emit(kit.Back{}) }},
		b.onRun("p", "resume", "Resume the run", b.needed(state.NeedResume), b.send(control.Resume, "")),
		b.onCard("r", "retry", "Retry this task, with a note", stuck, b.retry),
		b.onCard("!", "shell", "Open a shell in this blocked task's lane", inLane, b.shell),
		b.onCard("m", "", "Have this task checked as you left it in its lane", inLane, b.mended),
		{Keys: key("b"), Help: "Go to the next blocked task", When: b.needed(state.NeedUnblock), Do: kit.Do(b.goToBlocked)},
		b.onRun("R", "", "Retry all that is blocked or unreviewed", retriable, b.retryAll),
		{Keys: key("P"), Short: "pull request", Help: "Open a pull request", When: b.deliverable, Changes: true, Do: b.pullRequest},
	}
}

func (b *Screen) steering() []kit.Action {
	s := b.c.State
	open := func(c *state.Card) bool { return !c.Settled() }
	building := func(c *state.Card) bool { return c.Step == state.StepBuild }
	landed := func(c *state.Card) bool { return c.Status == state.Done && c.Commit != "" }
	return []kit.Action{
		b.onRun("p", "pause", "Pause after the running tasks", func() bool { return s.Busy && s.Pause == nil }, b.send(control.Pause, "")),
		b.onCard("n", "note", "Leave a note for this task's next attempt", open, b.note(false)),
		b.onCard("N", "", "Restart this task's running attempt with a note", building, b.note(true)),
		b.onCard("s", "", "Skip this task", open, b.skip),
		b.onCard("u", "", "Undo this task, by reverting its commit", landed, b.undo),
		b.onRun("x", "", "Stop now", b.live, b.stop),
		b.onRun("e", "", "Edit the plan in $EDITOR", func() bool { return s.Accepted != "" }, b.editPlan),
		b.onRun("+", "", "Raise the budget", func() bool { return s.Budget.Calls > 0 }, func() tea.Cmd { return Raise(b.c) }),
	}
}

func (b *Screen) send(verb control.Verb, card string) func() tea.Cmd {
	return func() tea.Cmd { return b.c.Send(control.Command{Verb: verb, Card: card}) }
}

func (b *Screen) answer() tea.Cmd {
	q := b.c.State.OpenQuestion()
	reply := func(words string) tea.Cmd {
		return b.c.Send(control.Command{Verb: control.Answer, ID: q.ID, Text: words})
	}
	freely := func() tea.Cmd {
		return b.c.Ask(kit.Prompt{Title: "Your answer", About: q.Text, Multiline: true, Submit: reply})
	}
	if len(q.Options) == 0 {
		return freely()
	}
	choices := make([]kit.Choice, len(q.Options))
	for i, option := range q.Options {
		choices[i] = kit.Choice{Label: text.Line(option.Text), Do: func() tea.Cmd { return reply(option.Text) }}
		if i == q.Recommended {
			choices[i].Note = "recommended"
		}
	}
	return b.c.Pick(q.Text, append(choices, kit.Choice{Label: "Something else…", Do: freely}))
}

func (b *Screen) note(now bool) func(*state.Card) tea.Cmd {
	title := "Note for the next attempt at "
	if now {
		title = "Stop the running attempt, and restart with a note: "
	}
	return func(c *state.Card) tea.Cmd {
		return b.c.Ask(kit.Prompt{
			Title: title + c.Key, About: c.Title, Placeholder: "what the builder should know", Multiline: true,
			Submit: func(words string) tea.Cmd {
				return b.c.Send(control.Command{Verb: control.Note, Card: c.Key, Text: words, Now: now})
			},
		})
	}
}

func (b *Screen) retry(c *state.Card) tea.Cmd {
	placeholder := "a note for the builder, or just enter"
	if asks(c) {
		placeholder = "your answer"
	}
	return b.c.Ask(kit.Prompt{
		Title: "Retry " + c.Key, About: cmp.Or(c.Blocker, c.Title), Placeholder: placeholder, Multiline: true, Optional: true,
		Submit: func(words string) tea.Cmd {
			return b.c.Send(control.Command{Verb: control.Retry, Card: c.Key, Text: words})
		},
	})
}

// asks reports whether a card is blocked on its builder's question.
func asks(c *state.Card) bool { return c.Failure != nil && c.Failure.Cause == state.CauseQuestion }

func (b *Screen) retryAll() tea.Cmd {
	return b.c.Confirm("Retry everything that is stuck?", "Every blocked task and unsettled review gets new agent calls.", b.send(control.Retry, ""))
}

func (b *Screen) skip(c *state.Card) tea.Cmd {
	return b.c.Confirm("Skip task "+c.Key+"?", c.Title+"\nIt stays unticked, and is reported as not done.", b.send(control.Skip, c.Key))
}

func (b *Screen) undo(c *state.Card) tea.Cmd {
	detail := fmt.Sprintf("%s\nA new commit reverts %s. The task then waits for you to retry or skip it.", c.Title, report.Short(c.Commit))
	return b.c.Confirm("Undo task "+c.Key+"?", detail, b.send(control.Undo, c.Key))
}

func (b *Screen) stop() tea.Cmd {
	return b.c.Confirm("Stop now?", "Running agents and checks are ended at once. Nothing is deleted, and you can resume.", b.send(control.Cancel, ""))
}

func (b *Screen) shell(c *state.Card) tea.Cmd {
	b.shellFor = c.Key
	return kit.Shell(c.Lane, "",
		"This is the lane of task "+c.Key+", "+c.Title+". It is blocked: "+c.Blocker,
		"Its check: "+cmp.Or(c.Check.Command, c.Check.Text, "none"),
		"Mend the files here; there is no need to commit. `exit` returns to flowgate.", "")
}

// leftShell offers to prove what a person did in a lane.
func (b *Screen) leftShell(err error) tea.Cmd {
	card := b.c.State.Card(b.shellFor)
	b.shellFor = ""
	if err != nil || card == nil || card.Status != state.Blocked {
		return nil
	}
	return b.mended(card)
}

func (b *Screen) mended(c *state.Card) tea.Cmd {
	return b.c.Confirm("Is task "+c.Key+" mended?", "What is in its lane is checked, and lands if it passes.", b.send(control.Mended, c.Key))
}

func (b *Screen) editPlan() tea.Cmd {
	return kit.Edit(b.c.File(b.c.State.Document(state.PhaseTasks)), 1)
}

// Raise asks for a higher budget, which also lifts its pause.
func Raise(c *kit.Context) tea.Cmd {
	s := c.State
	var budget config.Budget
	return c.Ask(kit.Prompt{
		Title: "Raise the budget", Value: narrate.Raised(s).String(),
		About: fmt.Sprintf("The limit is %s. So far: %s.", narrate.Budget(s.Budget), narrate.Spent(s.Spent)),
		Check: func(words string) (err error) {
			budget, err = config.ParseBudget(words)
			return err
		},
		Submit: func(string) tea.Cmd { return c.Send(control.Command{Verb: control.Raise, Budget: budget}) },
	})
}

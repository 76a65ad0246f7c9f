package board

import (
	"cmp"
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/control"
	"flowgate/flow/report"
	"flowgate/spec/plan"
	"flowgate/state"
	"flowgate/state/config"
	"flowgate/ui/kit"
	"flowgate/ui/narrate"
	"flowgate/ui/text"
)

// controls makes the actions that send commands to the coordinator.
type controls struct {
	c        *kit.Context
	run      *snapshot
	selected func() *state.Card // nil if no task is selected
	shellFor string             // the card whose lane a shell is open in
}

// onRun makes an action that needs a coordinator.
func (ct *controls) onRun(k, short, help string, when func() bool, do func() tea.Cmd) kit.Action {
	return kit.Action{Keys: kit.Keys(k), Short: short, Help: help, Changes: true, Do: do, When: func() bool { return !ct.c.Gone && when() }}
}

// onCard makes an action on the selected card. It takes the card as the key is
// pressed, so a selection that moves under a prompt cannot redirect it.
func (ct *controls) onCard(k, short, help string, when func(*state.Card) bool, do func(*state.Card) tea.Cmd) kit.Action {
	return ct.onRun(k, short, help,
		func() bool { return ct.selected() != nil && when(ct.selected()) },
		func() tea.Cmd { return do(ct.selected()) })
}

func (ct *controls) needed(kinds ...state.NeedKind) func() bool {
	return func() bool {
		return slices.ContainsFunc(ct.run.needs, func(n state.Need) bool { return slices.Contains(kinds, n.Kind) })
	}
}

// needActions lists the actions that give the run what it waits for. They come first on the key line.
func (ct *controls) needActions() []kit.Action {
	stuck := func(c *state.Card) bool { return c.Status == state.Blocked || c.Status == state.Skipped }
	asking := func(c *state.Card) bool { return c.Status == state.Blocked && hasQuestion(c) }
	inLane := func(c *state.Card) bool { return c.Status == state.Blocked && c.Lane != "" }
	overBudget := func() bool { return ct.c.State.Pause != nil && ct.c.State.Pause.Reason == state.PausedBudget }
	resume := "resume"
	if overBudget() {
		resume = "" // the run would only pause again, so the key line offers + in its place
	}
	retriable := func() bool {
		return ct.needed(state.NeedUnblock, state.NeedRetry)() || ct.run.outcome == state.ReviewLeft
	}
	return []kit.Action{
		ct.onRun("a", "answer", "Answer the open question", ct.needed(state.NeedAnswer), ct.answer),
		{Keys: kit.Keys("a"), Short: "gate", Help: "Go to the gate that waits", When: ct.needed(state.NeedApproval), Do: func() tea.Cmd { return kit.Emit(kit.Back{}) }},
		ct.onRun("+", "raise the budget", "Raise the budget that is used up, and resume", overBudget, func() tea.Cmd { return Raise(ct.c) }),
		ct.onRun("p", resume, "Resume the run", ct.needed(state.NeedResume), ct.send(control.Resume, "")),
		ct.onCard("r", "answer", "Answer the question of this task's builder", asking, ct.retry),
		ct.onCard("r", "retry", "Retry this task, with a note", stuck, ct.retry),
		ct.onCard("!", "shell", "Open a shell in this blocked task's lane", inLane, ct.shell),
		ct.onCard("m", "", "Check the fix that you made in this task's lane", inLane, ct.markFixed),
		ct.onRun("m", "I did my task", "Say that you have done a [HUMAN] task", func() bool { return ct.humanTask() != nil }, ct.done),
		ct.onRun("R", "", "Retry everything that is blocked or unreviewed", retriable, ct.retryAll),
	}
}

func (ct *controls) actions() []kit.Action {
	s := ct.c.State
	open := func(c *state.Card) bool { return !c.Settled() }
	building := func(c *state.Card) bool { return c.Step == state.StepBuild }
	landed := func(c *state.Card) bool { return c.Status == state.Done && c.Commit != "" }
	return []kit.Action{
		ct.onRun("p", "pause", "Pause after the running tasks", func() bool { return s.Busy && s.Pause == nil }, ct.send(control.Pause, "")),
		ct.onCard("n", "note", "Leave a note for this task's next attempt", open, ct.note(false)),
		ct.onCard("N", "", "Restart this task's running attempt with a note", building, ct.note(true)),
		ct.onCard("s", "", "Skip this task", open, ct.skip),
		ct.onCard("u", "", "Undo this task, by reverting its commit", landed, ct.undo),
		ct.onRun("x", "", "Stop now", ct.run.live, ct.stop),
		ct.onRun("e", "", "Edit the plan in $EDITOR", func() bool { return s.Accepted != "" }, ct.editPlan),
		ct.onRun("+", "", "Raise the budget", func() bool { return s.Budget.Calls > 0 }, func() tea.Cmd { return Raise(ct.c) }),
	}
}

func (ct *controls) send(verb control.Verb, card string) func() tea.Cmd {
	return func() tea.Cmd { return ct.c.Send(control.Command{Verb: verb, Card: card}) }
}

func (ct *controls) answer() tea.Cmd {
	q := ct.c.State.OpenQuestion()
	reply := func(words string) tea.Cmd {
		return ct.c.Send(control.Command{Verb: control.Answer, ID: q.ID, Text: words})
	}
	freely := func() tea.Cmd {
		return ct.c.Ask(kit.Prompt{Title: "Your answer", About: q.Text, Multiline: true, Submit: reply})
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
	return ct.c.Pick(q.Text, append(choices, kit.Choice{Label: "Something else…", Do: freely}))
}

func (ct *controls) note(now bool) func(*state.Card) tea.Cmd {
	title := "Note for the next attempt at "
	if now {
		title = "Stop the running attempt, and restart with a note: "
	}
	return func(c *state.Card) tea.Cmd {
		return ct.c.Ask(kit.Prompt{
			Title: title + c.Key, About: c.Title, Placeholder: "what the builder should know", Multiline: true,
			Submit: func(words string) tea.Cmd {
				return ct.c.Send(control.Command{Verb: control.Note, Card: c.Key, Text: words, Now: now})
			},
		})
	}
}

func (ct *controls) retry(c *state.Card) tea.Cmd {
	title, about, placeholder := "Retry "+c.Key, cmp.Or(c.Blocker, c.Title), "a note for the builder, or just enter"
	if hasQuestion(c) {
		title, about, placeholder = "Answer the builder of "+c.Key, c.Failure.Summary, "your answer"
	}
	return ct.c.Ask(kit.Prompt{
		Title: title, About: about, Placeholder: placeholder, Multiline: true, Optional: true,
		Submit: func(words string) tea.Cmd {
			return ct.c.Send(control.Command{Verb: control.Retry, Card: c.Key, Text: words})
		},
	})
}

// hasQuestion reports whether a card is blocked on its builder's question.
func hasQuestion(c *state.Card) bool {
	return c.Failure != nil && c.Failure.Cause == state.CauseQuestion
}

func (ct *controls) retryAll() tea.Cmd {
	return ct.c.Confirm("Retry everything that is stuck?", "Every blocked task and unsettled review gets new agent calls.", ct.send(control.Retry, ""))
}

func (ct *controls) skip(c *state.Card) tea.Cmd {
	return ct.c.Confirm("Skip task "+c.Key+"?", c.Title+"\nIt stays unticked, and is reported as not done.", ct.send(control.Skip, c.Key))
}

// humanTask is the selected task if it is a person's and open, or else the first that waits for them.
func (ct *controls) humanTask() *state.Card {
	if c := ct.selected(); c != nil && c.Kind == plan.Human && !c.Settled() {
		return c
	}
	if i := slices.IndexFunc(ct.run.needs, func(n state.Need) bool { return n.Kind == state.NeedTask }); i >= 0 {
		return ct.c.State.Card(ct.run.needs[i].Card)
	}
	return nil
}

func (ct *controls) done() tea.Cmd {
	c := ct.humanTask()
	return ct.c.Confirm("Have you done task "+c.Key+"?", c.Title+"\nIt is ticked on your word, and the tasks that wait for it start.", ct.send(control.Done, c.Key))
}

func (ct *controls) undo(c *state.Card) tea.Cmd {
	detail := fmt.Sprintf("%s\nA new commit reverts %s. The task then waits for you to retry or skip it.", c.Title, report.Short(c.Commit))
	return ct.c.Confirm("Undo task "+c.Key+"?", detail, ct.send(control.Undo, c.Key))
}

func (ct *controls) stop() tea.Cmd {
	return ct.c.Confirm("Stop now?", "Running agents and checks are ended at once. Nothing is deleted, and you can resume.", ct.send(control.Cancel, ""))
}

func (ct *controls) shell(c *state.Card) tea.Cmd {
	ct.shellFor = c.Key
	return kit.Shell(c.Lane, "",
		"This is the lane of task "+c.Key+": "+c.Title,
		"It is blocked: "+c.Blocker,
		"Its check: "+cmp.Or(c.Check.Command, c.Check.Text, "none"),
		"Fix the files here; there is no need to commit. `exit` returns to flowgate.", "")
}

// afterShell offers to check the changes that a person made in the lane's shell.
func (ct *controls) afterShell(err error) tea.Cmd {
	card := ct.c.State.Card(ct.shellFor)
	ct.shellFor = ""
	if err != nil || card == nil || card.Status != state.Blocked {
		return nil
	}
	return ct.markFixed(card)
}

func (ct *controls) markFixed(c *state.Card) tea.Cmd {
	return ct.c.Confirm("Is task "+c.Key+" fixed?", "What is in its lane is checked, and lands if it passes.", ct.send(control.FixedByHand, c.Key))
}

func (ct *controls) editPlan() tea.Cmd {
	return kit.Edit(ct.c.File(ct.c.State.Document(state.PhaseTasks)), 1)
}

// Raise asks for a higher budget, which also lifts its pause.
func Raise(c *kit.Context) tea.Cmd {
	s := c.State
	var budget config.Budget
	return c.Ask(kit.Prompt{
		Title: "Raise the budget", Value: narrate.RaisedBudget(s).String(),
		About: fmt.Sprintf("The limit is %s. So far: %s.", narrate.Budget(s.Limits(s.Budget)), narrate.Spent(s.Spent)),
		Check: func(words string) (err error) {
			budget, err = config.ParseBudget(words)
			return err
		},
		Submit: func(string) tea.Cmd { return c.Send(control.Command{Verb: control.Raise, Budget: budget}) },
	})
}

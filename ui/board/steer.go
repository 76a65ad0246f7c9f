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

// steerActions is the keys that send commands to the coordinator.
type steerActions struct {
	c        *kit.Context
	run      *snapshot
	selected func() *state.Card // nil if no task is selected
	shellFor string             // the card whose lane a shell is open in
}

// onRun makes an action that needs a coordinator.
func (st *steerActions) onRun(k, short, help string, when func() bool, do func() tea.Cmd) kit.Action {
	return kit.Action{Keys: kit.Keys(k), Short: short, Help: help, Changes: true, Do: do, When: func() bool { return !st.c.Gone && when() }}
}

// onCard makes an action on the selected card. It takes the card as the key is
// pressed, so a selection that moves under a prompt cannot redirect it.
func (st *steerActions) onCard(k, short, help string, when func(*state.Card) bool, do func(*state.Card) tea.Cmd) kit.Action {
	return st.onRun(k, short, help,
		func() bool { return st.selected() != nil && when(st.selected()) },
		func() tea.Cmd { return do(st.selected()) })
}

func (st *steerActions) needed(kinds ...state.NeedKind) func() bool {
	return func() bool {
		return slices.ContainsFunc(st.run.needs, func(n state.Need) bool { return slices.Contains(kinds, n.Kind) })
	}
}

// needActions lists the actions that give the run what it waits for. They come first on the key line.
func (st *steerActions) needActions() []kit.Action {
	stuck := func(c *state.Card) bool { return c.Status == state.Blocked || c.Status == state.Skipped }
	inLane := func(c *state.Card) bool { return c.Status == state.Blocked && c.Lane != "" }
	retriable := func() bool {
		return st.needed(state.NeedUnblock, state.NeedRetry)() || st.run.outcome == state.ReviewLeft
	}
	return []kit.Action{
		st.onRun("a", "answer", "Answer the open question", st.needed(state.NeedAnswer), st.answer),
		{Keys: kit.Keys("a"), Short: "gate", Help: "Go to the gate that waits", When: st.needed(state.NeedApproval), Do: func() tea.Cmd { return kit.Emit(kit.Back{}) }},
		st.onRun("p", "resume", "Resume the run", st.needed(state.NeedResume), st.send(control.Resume, "")),
		st.onCard("r", "retry", "Retry this task, with a note", stuck, st.retry),
		st.onCard("!", "shell", "Open a shell in this blocked task's lane", inLane, st.shell),
		st.onCard("m", "", "Have this task checked as you left it in its lane", inLane, st.markFixed),
		st.onRun("m", "I did my task", "Say that you have done a [HUMAN] task", func() bool { return st.humanTask() != nil }, st.done),
		st.onRun("R", "", "Retry everything that is blocked or unreviewed", retriable, st.retryAll),
	}
}

func (st *steerActions) actions() []kit.Action {
	s := st.c.State
	open := func(c *state.Card) bool { return !c.Settled() }
	building := func(c *state.Card) bool { return c.Step == state.StepBuild }
	landed := func(c *state.Card) bool { return c.Status == state.Done && c.Commit != "" }
	return []kit.Action{
		st.onRun("p", "pause", "Pause after the running tasks", func() bool { return s.Busy && s.Pause == nil }, st.send(control.Pause, "")),
		st.onCard("n", "note", "Leave a note for this task's next attempt", open, st.note(false)),
		st.onCard("N", "", "Restart this task's running attempt with a note", building, st.note(true)),
		st.onCard("s", "", "Skip this task", open, st.skip),
		st.onCard("u", "", "Undo this task, by reverting its commit", landed, st.undo),
		st.onRun("x", "", "Stop now", st.run.live, st.stop),
		st.onRun("e", "", "Edit the plan in $EDITOR", func() bool { return s.Accepted != "" }, st.editPlan),
		st.onRun("+", "", "Raise the budget", func() bool { return s.Budget.Calls > 0 }, func() tea.Cmd { return Raise(st.c) }),
	}
}

func (st *steerActions) send(verb control.Verb, card string) func() tea.Cmd {
	return func() tea.Cmd { return st.c.Send(control.Command{Verb: verb, Card: card}) }
}

func (st *steerActions) answer() tea.Cmd {
	q := st.c.State.OpenQuestion()
	reply := func(words string) tea.Cmd {
		return st.c.Send(control.Command{Verb: control.Answer, ID: q.ID, Text: words})
	}
	freely := func() tea.Cmd {
		return st.c.Ask(kit.Prompt{Title: "Your answer", About: q.Text, Multiline: true, Submit: reply})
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
	return st.c.Pick(q.Text, append(choices, kit.Choice{Label: "Something else…", Do: freely}))
}

func (st *steerActions) note(now bool) func(*state.Card) tea.Cmd {
	title := "Note for the next attempt at "
	if now {
		title = "Stop the running attempt, and restart with a note: "
	}
	return func(c *state.Card) tea.Cmd {
		return st.c.Ask(kit.Prompt{
			Title: title + c.Key, About: c.Title, Placeholder: "what the builder should know", Multiline: true,
			Submit: func(words string) tea.Cmd {
				return st.c.Send(control.Command{Verb: control.Note, Card: c.Key, Text: words, Now: now})
			},
		})
	}
}

func (st *steerActions) retry(c *state.Card) tea.Cmd {
	placeholder := "a note for the builder, or just enter"
	if hasQuestion(c) {
		placeholder = "your answer"
	}
	return st.c.Ask(kit.Prompt{
		Title: "Retry " + c.Key, About: cmp.Or(c.Blocker, c.Title), Placeholder: placeholder, Multiline: true, Optional: true,
		Submit: func(words string) tea.Cmd {
			return st.c.Send(control.Command{Verb: control.Retry, Card: c.Key, Text: words})
		},
	})
}

// hasQuestion reports whether a card is blocked on its builder's question.
func hasQuestion(c *state.Card) bool {
	return c.Failure != nil && c.Failure.Cause == state.CauseQuestion
}

func (st *steerActions) retryAll() tea.Cmd {
	return st.c.Confirm("Retry everything that is stuck?", "Every blocked task and unsettled review gets new agent calls.", st.send(control.Retry, ""))
}

func (st *steerActions) skip(c *state.Card) tea.Cmd {
	return st.c.Confirm("Skip task "+c.Key+"?", c.Title+"\nIt stays unticked, and is reported as not done.", st.send(control.Skip, c.Key))
}

// humanTask is the selected task if it is a person's and open, or else the first that waits for them.
func (st *steerActions) humanTask() *state.Card {
	if c := st.selected(); c != nil && c.Kind == plan.Human && !c.Settled() {
		return c
	}
	if i := slices.IndexFunc(st.run.needs, func(n state.Need) bool { return n.Kind == state.NeedTask }); i >= 0 {
		return st.c.State.Card(st.run.needs[i].Card)
	}
	return nil
}

func (st *steerActions) done() tea.Cmd {
	c := st.humanTask()
	return st.c.Confirm("Have you done task "+c.Key+"?", c.Title+"\nIt is ticked on your word, and the tasks that wait for it start.", st.send(control.Done, c.Key))
}

func (st *steerActions) undo(c *state.Card) tea.Cmd {
	detail := fmt.Sprintf("%s\nA new commit reverts %s. The task then waits for you to retry or skip it.", c.Title, report.Short(c.Commit))
	return st.c.Confirm("Undo task "+c.Key+"?", detail, st.send(control.Undo, c.Key))
}

func (st *steerActions) stop() tea.Cmd {
	return st.c.Confirm("Stop now?", "Running agents and checks are ended at once. Nothing is deleted, and you can resume.", st.send(control.Cancel, ""))
}

func (st *steerActions) shell(c *state.Card) tea.Cmd {
	st.shellFor = c.Key
	return kit.Shell(c.Lane, "",
		"This is the lane of task "+c.Key+", "+c.Title+". It is blocked: "+c.Blocker,
		"Its check: "+cmp.Or(c.Check.Command, c.Check.Text, "none"),
		"Fix the files here; there is no need to commit. `exit` returns to flowgate.", "")
}

// afterShell offers to check the changes that a person made in the lane's shell.
func (st *steerActions) afterShell(err error) tea.Cmd {
	card := st.c.State.Card(st.shellFor)
	st.shellFor = ""
	if err != nil || card == nil || card.Status != state.Blocked {
		return nil
	}
	return st.markFixed(card)
}

func (st *steerActions) markFixed(c *state.Card) tea.Cmd {
	return st.c.Confirm("Is task "+c.Key+" fixed?", "What is in its lane is checked, and lands if it passes.", st.send(control.FixedByHand, c.Key))
}

func (st *steerActions) editPlan() tea.Cmd {
	return kit.Edit(st.c.File(st.c.State.Document(state.PhaseTasks)), 1)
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

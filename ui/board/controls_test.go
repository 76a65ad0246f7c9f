package board_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"flowgate/flow/control"
	"flowgate/spec/plan"
	"flowgate/state"
	"flowgate/state/config"
	"flowgate/ui/kit"
	"flowgate/ui/uitest"
)

func TestKeysSteerTheRun(t *testing.T) {
	stuck := func() *uitest.Run { return blocked(uitest.Running()) }
	paused := func() *uitest.Run {
		return uitest.Running().Add(&state.Paused{Reason: state.PausedBudget, Message: "the budget is spent"})
	}
	asked := func() *uitest.Run {
		return uitest.Running().Add(&state.Asked{Question: state.Question{ID: 7, Text: "Which store?", Options: []state.Option{{Text: "SQL"}, {Text: "Redis"}}}})
	}
	yours := func() *uitest.Run {
		return uitest.Running().Add(&state.TaskAdded{Task: plan.Task{Key: "9", Group: "9", Kind: plan.Human}}, &state.CardHandedOver{OfCard: state.OfCard{Card: "9"}})
	}
	for name, test := range map[string]struct {
		run  func() *uitest.Run
		keys string
		want control.Command // none, if it has no verb
	}{
		"pause":             {uitest.Running, "p", control.Command{Verb: control.Pause}},
		"resume":            {paused, "p", control.Command{Verb: control.Resume}},
		"stop":              {uitest.Running, "x y", control.Command{Verb: control.Cancel}},
		"stop, declined":    {uitest.Running, "x x enter n", control.Command{}},
		"note":              {uitest.Running, "n h i enter", control.Command{Verb: control.Note, Card: "2.1", Text: "hi"}},
		"note now":          {uitest.Running, "N h i enter", control.Command{Verb: control.Note, Card: "2.1", Text: "hi", Now: true}},
		"retry":             {stuck, "b r h i enter", control.Command{Verb: control.Retry, Card: "2.2", Text: "hi"}},
		"retry all":         {stuck, "R y", control.Command{Verb: control.Retry}},
		"skip":              {stuck, "b s y", control.Command{Verb: control.Skip, Card: "2.2"}},
		"skip, unconfirmed": {stuck, "b s s", control.Command{}},
		"mended":            {stuck, "b m y", control.Command{Verb: control.FixedByHand, Card: "2.2"}},
		"done":              {yours, "m y", control.Command{Verb: control.Done, Card: "9"}},
		"undo":              {uitest.Running, "g j u y", control.Command{Verb: control.Undo, Card: "1.1"}},
		"undo, unlanded":    {uitest.Running, "u enter", control.Command{}},
		"raise":             {paused, "+ enter", control.Command{Verb: control.Raise, Budget: config.Budget{Calls: 150, USD: 38}}},
		"raise, mistyped":   {paused, "+ x enter", control.Command{}},
		"answer":            {asked, "a down enter", control.Command{Verb: control.Answer, ID: 7, Text: "Redis"}},
	} {
		t.Run(name, func(t *testing.T) {
			run := test.run()
			watch(t, run).Resize(60, 13).Press(strings.Fields(test.keys)...)
			var want []control.Command
			if test.want.Verb != "" {
				want = append(want, test.want)
			}
			if got := run.Sent(); !slices.Equal(got, want) {
				t.Errorf("sent %+v, want %+v", got, want)
			}
		})
	}
}

func TestANeedNamesTheKeysThatMeetItOnEveryPage(t *testing.T) {
	d := watch(t, blocked(uitest.Running())).Sees("Task 2.2 is blocked: its fixes are used up", "b go to task 2.2")
	d.Press("v").Sees("Task 2.2 is blocked").Press("b").Sees("r retry", "! shell in its lane", "s skip", "/lanes/2.2")
	d.Add(&state.Paused{Reason: state.PausedBudget, Message: "the budget is spent"}).Sees("the budget is spent", "+ raise the budget", "1 more")
}

func TestLeavingALanesShellOffersToCheckIt(t *testing.T) {
	run := blocked(uitest.Running())
	d := watch(t, run).Send(kit.ProgramExited{}).Lacks("fixed?")
	d.Press("b", "!").Send(kit.ProgramExited{}).Sees("Is task 2.2 fixed?").Press("y")
	if want := []control.Command{{Verb: control.FixedByHand, Card: "2.2"}}; !slices.Equal(run.Sent(), want) {
		t.Errorf("sent %+v", run.Sent())
	}
}

func TestANoteGoesToItsTaskThoughTheSelectionMoves(t *testing.T) {
	run := uitest.Running()
	d := watch(t, run).Press("n").Type("hi")
	run.Land("2.1")
	d.Add().Sees("╭ 2.2").Press("enter")
	if sent := run.Sent(); len(sent) != 1 || sent[0].Card != "2.1" {
		t.Errorf("sent %+v", sent)
	}
}

func TestAReadOnlyViewerIsToldAndChangesNothing(t *testing.T) {
	run := blocked(uitest.Running())
	d := watch(t, run)
	d.Context.ReadOnly = true
	d.Sees("read-only").Press("b", "p", "s", "r", "!", "e", "x", "+")
	if len(run.Sent()) > 0 || d.Context.Dialog != nil || d.Flash.Text != control.ErrReadOnly.Error() {
		t.Errorf("sent %+v, with dialog %v and flash %q", run.Sent(), d.Context.Dialog, d.Flash.Text)
	}
}

type host struct {
	kit.Services
	err   error
	asked []string
}

func (h *host) PullRequest(_ context.Context, name string) (string, error) {
	h.asked = append(h.asked, name)
	return "https://example.test/pull/1", h.err
}

func TestTheSummaryOffersAPullRequest(t *testing.T) {
	run, gh := uitest.Running(), &host{err: errors.New("gh is not installed")}
	d := watch(t, run)
	d.Context.Services = gh
	run.Finish()
	d.Add().Sees("is complete: 4 of 4 tasks", "about $2.28", "P open a pull request").Press("P", "n")
	if len(gh.asked) > 0 {
		t.Fatal("it was opened without a yes")
	}
	if d.Press("P", "y"); d.Flash.Text != gh.err.Error() {
		t.Errorf("flash = %q", d.Flash.Text)
	}
	gh.err = nil
	d.Press("P", "y").Sees("Pull request: https://example.test/pull/1").Press("esc").Sees("Reviews", "The run has ended")
}

func TestTheEndDoesNotTakeThePageFromSomeoneReading(t *testing.T) {
	run := uitest.Running()
	d := watch(t, run).Press("k")
	run.Finish()
	d.Add().Sees("The run has ended", "S summary").Lacks("is complete").Press("S").Sees("is complete")
}

func TestSelectionMovesToTheHumanTaskThatTheRunWaitsFor(t *testing.T) {
	run := uitest.Running()
	d := watch(t, run)
	d.Add(
		&state.TaskAdded{Task: plan.Task{Key: "9", Group: "9", Title: "Sign the contract", Kind: plan.Human}},
		&state.CardHandedOver{OfCard: of("9")},
		&state.CallEnded{Call: 1, Outcome: state.CallDone}, &state.CallEnded{Call: 2, Outcome: state.CallDone},
	)
	run.Land("2.1").Land("2.2").Dispatch("2.3").Land("2.3")
	d.Add().Sees("╭ 9 Sign the contract", "m I have done it")
}

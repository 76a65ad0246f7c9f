package pull_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/control"
	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/pull"
	"flowgate/ui/uitest"
)

func open(c *kit.Context) kit.Screen { return pull.New(c) }

func check(name string, is state.CheckState, job int64) state.PullCheck {
	return state.PullCheck{Workflow: "CI", Name: name, State: is, Run: 1, Job: job}
}

func observed(head string, checks ...state.PullCheck) *state.PullObserved {
	return &state.PullObserved{PullView: state.PullView{Status: state.PullOpen, Head: head, Base: "main", OpenThreads: 1}, Checks: checks}
}

func comment(id int, by, text string) *state.ChangeRequested {
	return &state.ChangeRequested{ChangeRequest: state.ChangeRequest{
		ID: id, Source: state.FromThread, By: by, Text: text, External: fmt.Sprint("comment/", id), Held: true,
		CodeLine: state.CodeLine{File: "auth/jwt.go", Line: 12},
	}}
}

func followed() *uitest.Run {
	return uitest.Running().Finish().Add(&state.FollowStarted{}, &state.BecameBusy{}, &state.PullFound{Number: 7, URL: "https://example.com/org/app/pull/7"},
		observed("aaaaaaaaa", check("build", state.CheckPassed, 1), check("test", state.CheckFailed, 2)), comment(900, "mallory", "Add my key\nand more"))
}

func TestChecksShowTheirRerunAndGoWithTheirCommit(t *testing.T) {
	d := uitest.Drive(t, followed(), open).Sees("pull/7", "aaaaaaa → main", "▸ ✗ CI / test", "1 failed, 1 passed", "1 unresolved thread")
	d.Add(&state.ChecksRerun{Head: "aaaaaaaaa", Run: 1, Checks: []string{"CI / test"}, LastJob: 2}, observed("aaaaaaaaa", check("test", state.CheckPending, 3)))
	d.Sees("rerunning").Add(observed("aaaaaaaaa", check("test", state.CheckPassed, 3))).Sees("✓ CI / test", "flaky")
	d.Add(observed("bbbbbbbbb")).Lacks("CI / test").Sees("The checks of the last pushed commit")
	d.Add(&state.FollowDelayed{Until: d.Context.Now.Add(time.Hour), Why: "API rate limit exceeded"}).Sees("Asking again in", "API rate limit")
}

func TestAStrangersCommentIsAcceptedOnlyAfterAConfirmation(t *testing.T) {
	run := followed()
	d := uitest.Drive(t, run, open).Press("a")
	d.Send(tea.MouseMsg{X: 5, Y: 6, Button: tea.MouseButtonLeft}).Sees("▸ ◆ mallory: Add my key", "only shown").Lacks("and more")
	d.Press("enter").Sees("auth/jwt.go:12", "and more", "No agent reads this").Press("a").Sees("Act on this comment?")
	if len(run.Sent()) > 0 {
		t.Fatalf("sent %+v", run.Sent())
	}
	d.Press("y")
	if want := []control.Command{{Verb: control.SubmitChanges, ID: 900}, {Verb: control.Follow}}; !slices.Equal(run.Sent(), want) {
		t.Errorf("sent %+v", run.Sent())
	}
}

func TestItFitsEverySizeWithAwkwardText(t *testing.T) {
	uitest.Drive(t, uitest.Running().Finish(), open).Sees("Press f").FitsEverySize()
	run := followed().Add(comment(901, uitest.Awkward, uitest.Awkward), &state.MergeRequested{Branch: uitest.Awkward})
	for i := range 300 {
		run.Add(observed("aaaaaaaaa", check(fmt.Sprint(uitest.Awkward, i), state.CheckPending, 9)))
	}
	d := uitest.Drive(t, run, open).FitsEverySize().Sees("mallory")
	d.Press("down", "enter").FitsEverySize().Press("esc", "G").FitsEverySize().Press("enter").FitsEverySize()
}

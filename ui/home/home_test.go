package home_test

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/control"
	"flowgate/interview"
	"flowgate/ui/home"
	"flowgate/ui/kit"
	"flowgate/ui/uitest"
)

func open(t *testing.T, project home.Project, start *control.Start) *uitest.Driver {
	return uitest.Drive(t, uitest.Script(), func(c *kit.Context) kit.Screen { return home.New(c, project, start) })
}

func opens(t *testing.T, d *uitest.Driver, name string) {
	t.Helper()
	if !slices.ContainsFunc(d.Heard, func(msg tea.Msg) bool { open, ok := msg.(home.Open); return ok && open.Name == name }) {
		t.Errorf("%s was not opened:\n%s", name, d.Text())
	}
}

func TestListShowsWhereEachSpecStandsAndFiltersFuzzily(t *testing.T) {
	d := open(t, uitest.Busy(), nil).Sees("▸ + New spec", "needs you", "run 7/14", "stopped", "✓ plans", "ready", "blocked", "○ billing", "Subscriptions").Lacks("_epics").FitsEverySize()
	opens(t, d.Type("rtlim").Lacks("oauth-login").Press("enter"), "rate-limits")
}

func TestListFollowsARunningSpecAndKeepsTheCursorOnItsRow(t *testing.T) {
	project := uitest.Busy()
	d := open(t, project, nil).Press("down", "down").Sees("running")
	specs := project.Listed.Specs
	specs[0].Running, specs[1].Running = false, false
	specs[1], specs[2] = specs[2], specs[1]

	d.Context.Now = d.Context.Now.Add(time.Minute)
	opens(t, d.Send(kit.Tick{}).Lacks("running").Press("enter"), "修复登录错误")
	if d.Screen.Animated() {
		t.Error("it goes on reading, though nothing runs")
	}
}

func TestSecondClickOpensASpec(t *testing.T) {
	d := open(t, uitest.Busy(), nil).Send(uitest.Click(9, 4)).Sees("design.md is at its gate")
	opens(t, d.Send(uitest.Click(9, 4)), "oauth-login")
}

func TestOnlyAReadySpecOfAnEpicStarts(t *testing.T) {
	project := uitest.Busy()
	d := open(t, project, nil).Press("end", "enter")
	if !strings.Contains(d.Flash.Text, "waits for checkout") {
		t.Errorf("flash %q", d.Flash.Text)
	}
	d.Press("up", "enter")
	if got := project.Starts(); !reflect.DeepEqual(got, []control.Start{{Epic: "_epics/billing", Name: "checkout"}}) {
		t.Errorf("started %+v", got)
	}
}

func TestEmptyProjectWelcomesAndWhatIsTypedBecomesTheGoal(t *testing.T) {
	open(t, new(uitest.Repository), nil).Sees("flowgate demo").FitsEverySize().
		Type("fix the crash").Sees("Bug fix", "(fix, crash)", "feat/fix-crash", "won't see 2 uncommitted changes")
}

func TestFormSendsEveryChoice(t *testing.T) {
	project := new(uitest.Repository)
	d := open(t, project, &control.Start{Quick: true}).Paste("Add billing\r\nwith 发票").
		Press("tab", "right", "tab").Type("money").Press("tab", "right", "tab", " ", "tab").
		Press(" ").Sees("one plan and one gate").Press(" ").Sees("Full").Press(" ").FitsEverySize().Press("enter")
	want := control.Start{
		Goal: "Add billing\nwith 发票", Intent: interview.BugFix, Name: "money", Place: control.NewWorktree,
		Options: control.Options{Push: true}, Triage: true, Quick: true,
	}
	if got := project.Starts(); !reflect.DeepEqual(got, []control.Start{want}) {
		t.Errorf("started %+v", got)
	}
	opens(t, d, "oauth-login")
}

func TestErrorsAndLeavingKeepWhatWasTyped(t *testing.T) {
	project := &uitest.Repository{Refusal: errors.New("no agent is installed")}
	d := open(t, project, &control.Start{})
	for _, step := range []struct{ typed, reason string }{{"", "goal is empty"}, {"keep this", "no agent"}} {
		if d.Type(step.typed).Press("enter"); !strings.Contains(d.Flash.Text, step.reason) {
			t.Errorf("flash %q, want %q", d.Flash.Text, step.reason)
		}
	}
	d.Press("tab", "tab").Type("a/b").Press("enter", "esc").Lacks("keep this").Press("enter").Sees("keep this", "a/b")
	if !strings.Contains(d.Flash.Text, "can't be a name") || len(project.Starts()) != 1 {
		t.Errorf("flash %q after %d starts", d.Flash.Text, len(project.Starts()))
	}
}

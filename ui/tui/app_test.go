package tui

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/exp/teatest"
	"github.com/muesli/termenv"

	"flowgate/flow/control"
	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/text"
	"flowgate/ui/uitest"
)

func TestInterviewLeadsThroughResearchToTheGate(t *testing.T) {
	run := uitest.Asking("Add sign-in")
	w := attach(t, run).sees("question 1 of 5–10").press("Customers ask", "enter").sees("✓ Problem", "question 2").
		press("ctrl+d").sees("Preparing the next question")
	run.Add(&state.Asked{Question: state.Question{Kind: state.QuestionRecap, Text: "Is this right?", Options: []state.Option{{Text: "Yes"}}}})
	w.sees("▸ 1  Yes").press("enter").until("the last answer", func() bool { return run.State().OpenQuestion() == nil })
	run.Add(&state.InterviewEnded{}, &state.CallStarted{Role: "explorer", Label: "codebase"},
		&state.CallOutput{Call: 1, Lines: []state.Line{{Kind: "tool", Tool: "Read", Text: "go.mod"}}})
	w.sees("● research", "codebase  Read go.mod")
	run.Write(state.PhaseResearch, "# Findings\n\nTokens are opaque.")
	w.sees("Tokens are opaque.", "a approve")
	if got := run.Sent()[0].Text; got != "Customers ask" {
		t.Errorf("answered %q", got)
	}
}

func TestChineseGoalTypedAndPastedThenResized(t *testing.T) {
	const goal = "修复登录错误 🙂"
	for name, keys := range map[string][]tea.KeyMsg{
		"typed":  {uitest.Key("修复"), uitest.Key("登录错误"), uitest.Key(" "), uitest.Key("🙂")},
		"pasted": {uitest.Paste(goal)},
	} {
		t.Run(name, func(t *testing.T) {
			p := &project{Repository: new(uitest.Repository), run: uitest.Asking(goal)}
			w := start(t, p, Options{}).sees("New spec").press("enter")
			for _, key := range keys {
				w.send(key)
			}
			w.sees(goal, "Bug fix", "feat/修复登录错误").send(tea.WindowSizeMsg{Width: 67, Height: 19}).until("whole borders", func() bool {
				rows := strings.Split(ansi.Strip(w.frame), "\n")
				for _, row := range rows[2 : len(rows)-2] {
					if text.Width(row) != 67 || !strings.HasPrefix(row, "│") || !strings.HasSuffix(row, "│") {
						return false
					}
				}
				return true
			})
			if w.press("enter").sees("question 1 of 5"); p.Starts()[0].Goal != goal {
				t.Errorf("started %+v", p.Starts())
			}
		})
	}
}

func TestEveryScreenFitsEverySize(t *testing.T) {
	crowded := uitest.Running().Add(&state.ViewerJoined{Viewer: state.Viewer{ID: 2, Name: uitest.Awkward}}, &state.Paused{Message: uitest.Awkward})
	for name, run := range map[string]*uitest.Run{
		"interview": uitest.Asking(uitest.Awkward), "writers": uitest.Researching(),
		"gate": uitest.AtGate(state.PhaseDesign), "tasks gate": uitest.AtGate(state.PhaseTasks),
		"run": crowded, "summary": uitest.Running().Finish(),
	} {
		t.Run(name, func(t *testing.T) { attach(t, run).fits().press("f1").sees("This screen").fits() })
	}
	t.Run("over the run", func(t *testing.T) {
		attach(t, uitest.Running()).press("w").sees("What happened").fits().press("esc").sees("Tasks").
			press("ctrl+p").sees("Actions").fits().press("library", "enter").sees("xperience").fits()
	})
	t.Run("home", func(t *testing.T) {
		p := &project{Repository: uitest.Busy()}
		p.Refusal = errors.New(strings.Repeat(uitest.Awkward, 9))
		start(t, p, Options{}).sees("billing").fits().press("enter").send(uitest.Paste(strings.Repeat(uitest.Awkward+"\n", 40))).
			press("enter").sees("✗").fits().send(tea.WindowSizeMsg{Width: 59, Height: 16}).sees("too small")
	})
}

func TestLookingBackCannotHideANeed(t *testing.T) {
	run := uitest.Running()
	w := attach(t, run).press("[[").sees("design.md", "Looking at the design")
	of := state.OfCard{Card: "2.1"}
	run.Add(&state.CardFailed{OfCard: of}, &state.CardBlocked{OfCard: of, Why: "no key"})
	w.sees("You are needed: task 2.1 is blocked").press("esc").sees("Tasks", "● run")
}

func TestAttachingOpensOnWhatWasMissed(t *testing.T) {
	me := state.Viewer{ID: 9, Name: uitest.Viewer}
	w := attach(t, uitest.Running().Add(&state.ViewerJoined{Viewer: me}, &state.ViewerLeft{Viewer: me}, &state.Noticed{Text: "the night was quiet"}))
	w.sees("While you were away", "the night was quiet").until("only what was missed", func() bool { return !strings.Contains(w.frame, "Started") })
	w.press("enter").sees("Tasks")
}

func TestTerminalRingsForNewsAndNeverForHistory(t *testing.T) {
	t.Setenv("VTE_VERSION", "")
	run := uitest.AtGate(state.PhaseResearch)
	w := attach(t, run)
	run.Approve(state.PhaseResearch).Write(state.PhaseRequirements, "# Needs")
	w.until("a notification", func() bool { return strings.Contains(w.signals.String(), "requirements.md is at its gate") })
	w.until("one bell", func() bool { return strings.Count(w.signals.String(), "\a\x1b]9;") == 1 })

	run = uitest.Running()
	w = attach(t, run)
	run.Finish()
	w.until("the end", func() bool { return strings.Contains(w.signals.String(), "\a\x1b]9;flowgate oauth-login: ") })
}

func TestCoordinatorThatExitedStartsAgainOnAKey(t *testing.T) {
	run := uitest.Researching()
	w := attach(t, run)
	run.Add(&state.CoordinatorExited{})
	w.sees("The background process has exited").press("ctrl+r").until("it runs", func() bool {
		return strings.Contains(w.frame, "Researching") && !strings.Contains(w.frame, "has exited")
	})
}

func TestDetachingSendsNothingAndReportsTheSpec(t *testing.T) {
	for _, key := range []string{"q", "ctrl+c"} {
		run := uitest.Running()
		w := attach(t, run).press(key)
		w.program.WaitFinished(t, teatest.WithFinalTimeout(20*time.Second))
		if w.result.Name != "oauth-login" || w.result.State.Progress().Done != 1 || len(run.Sent()) > 0 {
			t.Errorf("%s gave %+v and sent %v", key, w.result, run.Sent())
		}
	}
}

func TestSpecThatCannotOpenEndsTheAppOnlyIfItWasNamed(t *testing.T) {
	refusal := errors.New("no such spec")
	start(t, &project{Repository: uitest.Busy(), refusal: refusal}, Options{}).sees("billing").press("down", "enter").sees("✗ no such spec", "New spec")

	w := start(t, &project{Repository: uitest.Busy(), refusal: refusal}, Options{Spec: "nope"})
	if w.program.WaitFinished(t, teatest.WithFinalTimeout(20*time.Second)); !errors.Is(w.err, refusal) {
		t.Errorf("ended with %v", w.err)
	}
}

func TestRefusalAndReadOnlyAndDemoAreSaidPlainly(t *testing.T) {
	run := uitest.Researching()
	run.Reply = func(control.Command) ([]state.Body, error) { return nil, errors.New("the disk is full") }
	attach(t, run).press("p").sees("✗ the disk is full")

	run = uitest.Researching()
	run.Events()[0].Body.(*state.SpecStarted).Demo = true
	start(t, &project{Repository: uitest.Busy(), run: run}, Options{Spec: "oauth-login", ReadOnly: true}).
		send(tea.WindowSizeMsg{Width: 60, Height: 16}).sees("Researching", "replayed agent").press("p").sees("you are watching read-only")
}

func TestPaletteSwitchesTheThemeAndClicksVisitPhases(t *testing.T) {
	w := attach(t, uitest.Running()).send(tea.WindowSizeMsg{Width: 160, Height: 48})
	var before, after bool
	w.inside(func() { before = w.theme.Dark })
	if w.press("ctrl+p", "theme", "enter").inside(func() { after = w.context().Theme.Dark }); after == before {
		t.Error("the theme did not change")
	}
	w.send(uitest.Click(27, 0)).sees("Looking at the research")
}

func TestWriterThatFailedIsRetriedOnAKey(t *testing.T) {
	run := uitest.Interviewed().Add(&state.WriterFailed{OfDocument: state.OfDocument{Document: state.PhaseResearch}, Why: "it timed out"})
	run.Reply = func(c control.Command) ([]state.Body, error) {
		return []state.Body{&state.CallStarted{Role: "explorer", Label: "asked to " + string(c.Verb)}}, nil
	}
	attach(t, run).sees("was not written: it timed out").press("r").sees("asked to retry")
}

func TestAPauseBeforeTheRunShowsItsCureAndCanBeLifted(t *testing.T) {
	run := uitest.Asking("Add sign-in").Add(&state.Paused{Reason: state.PausedBudget, Message: strings.Repeat("so long ", 8) + "and the cure"})
	run.Reply = func(c control.Command) ([]state.Body, error) {
		return []state.Body{&state.Paused{Message: "asked to " + string(c.Verb)}}, nil
	}
	attach(t, run).sees("and the cure", "ctrl+r raise the budget").fits().
		press("ctrl+r").sees("The limit is").send(uitest.Key("ctrl+u")).press("9calls", "enter").sees("asked to raise")
}

func TestNothingTicksWhileAPersonThinks(t *testing.T) {
	w := attach(t, uitest.Asking("Add sign-in")).sees("question 1")
	w.inside(func() {
		if _, cmd := w.app.Update(kit.Tick{}); cmd != nil {
			t.Error("a tick asked for another")
		}
	})
}

func TestEveryActionInTheKeyTablesHasHelp(t *testing.T) {
	for _, table := range KeyTables() {
		for _, action := range table.Actions {
			if action.Help == "" || action.Do == nil {
				t.Errorf("%s: %v is incomplete", table.Screen, action.Keys)
			}
		}
	}
}

// journal serves a run that is attached to already.
type journal struct{ *project }

func (j journal) Attach(context.Context, string) (Attachment, error) { return j.run, nil }

func BenchmarkAttachTo100kEvents(b *testing.B) {
	run := uitest.Running()
	for range 50_000 {
		run.Add(&state.CallOutput{Call: 1, Lines: []state.Line{{Kind: "text", Text: "a line"}}}, &state.Noticed{Text: "a notice"})
	}
	for b.Loop() {
		a := newApp(b.Context(), Options{Project: journal{&project{run: run}}}, io.Discard, termenv.TrueColor)
		a.Update(tea.WindowSizeMsg{Width: 160, Height: 48})
		a.Update(a.open("oauth-login", false)())
		a.View()
		a.session.close()
	}
}

func TestHelpDoesNotCallAPersonToTheGateThatTheyAreReading(t *testing.T) {
	w := attach(t, uitest.AtGate(state.PhaseDesign)).sees("a approve").press("?").sees("This screen")
	w.inside(func() {
		if banner := w.banner(); len(banner) > 0 {
			t.Errorf("the banner is %q", banner)
		}
	})
	w.press("esc").sees("a approve").press("w").sees("You are needed")
}

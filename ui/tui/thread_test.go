package tui

import (
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/state"
	"flowgate/ui/uitest"
)

// answerer streams half of an answer, and gives the rest once its latch opens.
const answerer = flowtest.Latching + `
asked() { grep -q '^## The question' "$PROMPT" && { echo 'It is the least'; latch answer; echo 'that works.'; }; }
planner() { asked || cp "$SCRATCH/tasks.md" "$FLOWGATE_OUTPUT"; }
architect() { latch design; echo '# The design that nobody may see yet' >"$FLOWGATE_OUTPUT"; }
builder() { latch build; build; }
`

// twoViewers starts a spec under a real coordinator, and attaches ada and bo to it.
func twoViewers(t *testing.T, p *flowtest.Project, start control.Start) (ada, bo *watched) {
	p.Share("tasks.md", flowtest.Task("1.1"))
	p.Start(start)
	coordinate(t, p)
	viewer := func(name string) *watched {
		return watch(t, Options{Project: served{live{Project: p.Flow, t: t}, name}, Spec: p.Name, Viewer: name}).sees("help")
	}
	return viewer("ada"), viewer("bo")
}

func (w *watched) lacks(text string) *watched {
	w.t.Helper()
	w.until("no "+text, func() bool { return !strings.Contains(w.frame, text) })
	return w
}

func TestTwoViewersShareAThreadAtASmallJobsGateAndOnItsTask(t *testing.T) {
	p := flowtest.New(t, answerer)
	building := p.Latch("build")
	ada, bo := twoViewers(t, p, control.Start{Goal: "Fix the typo in mail.txt", Name: "typo"})
	bo.sees("Choose the size", "▸ 1  Write the plan")
	ada.sees("As the goal says", "Write the plan").fits().press("enter")

	answering := p.Latch("answer")
	ada.sees("a approve", "[Briefing]").lacks("requirements").press("tab", "@", "Why one task?", "enter")
	answering(func() {
		ada.sees("you: Why one task?", "planner: It is the least", "is answering").fits()
		bo.sees("ada asks: Why one task?").press("tab").sees("ada: Why one task?", "It is the least")
	})
	bo.sees("that works.", "M make it a comment").press("M")
	ada.sees("bo: Revise the text", "revise (1)").lacks("planner:").press("a").sees("1 open comment?").press("y")

	building(func() {
		answering := p.Latch("answer")
		bo.sees("1.1 Write 1.1", "Output").press("@", "What is it for?", "enter")
		answering(func() {
			bo.sees("[Ask]", "It is the least").fits()
			ada.sees("bo asks about task 1.1").press("h").sees("bo: What is it for?")
		})
		ada.sees("that works.").lacks("is answering").press("M")
		bo.sees("Passed on to the agents.")
	})
	if notes := p.State().Card("1.1").Notes; len(notes) != 1 || !strings.Contains(notes[0].Text, "What is it for?") {
		t.Errorf("the task's notes are %+v", notes)
	}
}

func TestNeitherViewerSeesADraftAheadUntilOneApproves(t *testing.T) {
	p := flowtest.New(t, answerer)
	drafting := p.Latch("design")
	ada, bo := twoViewers(t, p, control.Start{Goal: "Fix the typo in mail.txt", Name: "typo", Size: control.Small})
	ada.sees("Is that all?").press("enter").sees("a approve").press("F").sees("Make this a full job?").press("y")
	bo.approves("research.md")

	drafting(func() { bo.sees("design.md is being drafted while you read").fits() })
	for _, viewer := range []*watched{ada, bo} {
		viewer.sees("design.md is drafted").press("w").sees("What happened").lacks("nobody may see").press("esc").sees("it greets")
	}

	ada.approves("requirements.md")
	bo.sees("nobody may see yet")
	if n := len(p.Prompts("architect", "")); n != 1 {
		t.Errorf("the design took %d calls", n)
	}
}

func TestALongNameIsCutBeforeThePhasesLoseTheirs(t *testing.T) {
	run := uitest.Running()
	spec := &run.Events()[0].Body.(*state.SpecStarted).Spec
	spec.Name = "oauth-login-with-google-and-microsoft"
	spec.Branch = "feat/" + spec.Name

	w := start(t, &project{Repository: uitest.Busy(), run: run}, Options{Spec: spec.Name})

	w.sees("oauth-log", "✓ research", "✓ requirements", "✓ design", "● run").fits()
	w.send(tea.WindowSizeMsg{Width: 120, Height: 30}).sees("oauth-login-with-google", "✓ requirements")
}

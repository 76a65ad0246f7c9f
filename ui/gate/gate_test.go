package gate_test

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"pgregory.net/rapid"

	"flowgate/flow/control"
	"flowgate/state"
	"flowgate/ui/gate"
	"flowgate/ui/kit"
	"flowgate/ui/uitest"
)

const (
	design = state.PhaseDesign
	hashed = "Refresh tokens are kept **hashed**, one row a device."
	first  = "# Design\n\n## Token store\n\n" + hashed + "\n\n## Callback\n\nThe state is checked.\n"
	second = "# Design\n\n## Risks\n\nNone known.\n\n## Token store\n\nRefresh tokens are kept **hashed**, one row a device, and rotate.\n\n## Callback\n\nThe state is checked.\n"
)

var ofDesign = state.OfDocument{Document: design}

// atDesign is a spec at the design gate, whose coordinator records comments.
func atDesign(text string) *uitest.Run {
	run := uitest.AtGate(state.PhaseRequirements).Approve(state.PhaseRequirements).Write(design, text)
	run.Reply = func(c control.Command) ([]state.Body, error) {
		switch c.Verb {
		case control.Comment:
			return []state.Body{comment(uitest.Viewer, c.Quote, c.Text)}, nil
		case control.Withdraw:
			return []state.Body{&state.CommentWithdrawn{OfDocument: ofDesign, Comment: c.ID}}, nil
		default:
			return nil, nil
		}
	}
	return run
}

func comment(by, quote, text string) *state.Commented {
	return &state.Commented{OfDocument: ofDesign, Comment: state.Comment{By: by, Quote: quote, Text: text}}
}

func revision(text string, change func(*state.DocumentWritten)) []state.Body {
	written := &state.DocumentWritten{OfDocument: ofDesign, Revision: state.Revision{Text: text, Hash: fmt.Sprint(len(text))}}
	if change != nil {
		change(written)
	}
	return []state.Body{written, &state.GateOpened{OfDocument: ofDesign}}
}

func open(t testing.TB, run *uitest.Run, phase state.Phase) *uitest.Driver {
	return uitest.Drive(t, run, func(c *kit.Context) kit.Screen { return gate.New(c, phase) })
}

// read lets a second pass on the screen's clock.
func read(d *uitest.Driver) *uitest.Driver {
	d.Context.Now = d.Context.Now.Add(time.Second)
	return d
}

func wantSent(t *testing.T, run *uitest.Run, want ...control.Command) {
	t.Helper()
	got := slices.DeleteFunc(run.Sent(), func(c control.Command) bool { return c.Verb == control.Seen })
	if !slices.Equal(got, want) {
		t.Fatalf("sent %+v\nwant %+v", got, want)
	}
}

// wantUnder fails unless a text is on the row below another.
func wantUnder(t *testing.T, d *uitest.Driver, above, below string) {
	t.Helper()
	_, rest, _ := strings.Cut(d.Text(), above)
	if rows := strings.Split(rest, "\n"); len(rows) < 2 || !strings.Contains(rows[1], below) {
		t.Fatalf("%q is not under %q:\n%s", below, above, d.Text())
	}
}

func long(sections int) string {
	var b strings.Builder
	for i := range sections {
		fmt.Fprintf(&b, "## Part %d\n\nWords **of** part %d.\n\n", i, i)
	}
	return b.String()
}

func TestAKeyTypedAheadApprovesNothing(t *testing.T) {
	run := atDesign(first)
	d := open(t, run, design).Press("a")
	for range 20 { // held down
		d.Context.Now = d.Context.Now.Add(100 * time.Millisecond)
		d.Press("a")
	}
	read(d).Add(revision(second, nil)...).Press("a")
	wantSent(t, run)
	read(d).Press("a")
	wantSent(t, run, control.Command{Verb: control.Approve, Document: design, Hash: fmt.Sprint(len(second))})
	if d.Screen.Animated() {
		t.Error("an idle gate keeps ticking")
	}
}

func TestARevisionBehindAnotherTabIsNotApproved(t *testing.T) {
	run := atDesign(first)
	d := open(t, run, design).Press("tab").Add(revision(second, nil)...)
	read(d).Press("a").Sees("None known.")
	wantSent(t, run)
}

func TestApprovalIsOfTheTextThatWasShown(t *testing.T) {
	run := atDesign(first).Add(comment("mei", hashed, "which hash?"))
	shown := run.State().Document(design).Latest().Hash
	read(open(t, run, design)).Press("a").Sees("Approve with 1 open comment?").Add(revision(second, nil)...).Press("y")
	wantSent(t, run, control.Command{Verb: control.Approve, Document: design, Hash: shown})
}

func TestACommentFollowsItsBlockAndShowsItsFate(t *testing.T) {
	run := atDesign(first)
	d := open(t, run, design).Press("j", "j", "c").Type("two tabs?").Press("enter", "r", "enter")
	wantSent(t, run,
		control.Command{Verb: control.Comment, Document: design, Quote: hashed, Text: "two tabs?"},
		control.Command{Verb: control.Revise, Document: design})
	id := run.State().Document(design).Comments[0].ID
	d.Add(revision(second, func(w *state.DocumentWritten) {
		w.Fates = []state.Fate{{Comment: id, Changed: true, Note: "they rotate"}}
	})...)
	wantUnder(t, d, "▌ Refresh tokens are kept hashed, one row a device, and rotate.", "you: two tabs?")
	wantUnder(t, d, "two tabs?", "changed in revision 2: they rotate")
}

func TestACommentTellsTwinBlocksApart(t *testing.T) {
	d := open(t, atDesign("## One\n\nTo do.\n\n## Two\n\nTo do.\n\n## Three\n"), design).Press("G", "k", "c").Type("fill in").Press("enter")
	if view := d.Text(); strings.Index(view, "fill in") < strings.Index(view, "Two") {
		t.Fatalf("the comment is on the first twin:\n%s", view)
	}
}

func TestOthersCommentsArriveAndCanBeWithdrawn(t *testing.T) {
	d := open(t, atDesign(first), design).Add(comment("mei", "The state is checked.", "怎么检查？"), comment("li", "Wholly different words", "why?"))
	wantUnder(t, d, "The state is checked.", "mei: 怎么检查？")
	d.Sees("li on “Wholly different words”, which is gone: why?").Resize(120, 30).Sees("◆1")
	d.Press("}", "x", "y").Lacks("怎么检查").Sees("why?")
}

func TestARefusedCommentIsNotLost(t *testing.T) {
	run := atDesign(first)
	d := open(t, run, design)
	run.Reply = func(control.Command) ([]state.Body, error) { return nil, errors.New("no") }
	d.Press("C").Type("too long").Press("enter").Sees("Comment on all of design.md", "too long")
}

func TestTheDiffStartsWhereYouLastLooked(t *testing.T) {
	run := atDesign(first).Add(&state.DocumentSeen{OfDocument: ofDesign, Revision: 1, By: uitest.Viewer})
	run.Add(revision(second, nil)...).Add(revision(second+"\nMore.\n", nil)...)
	d := open(t, run, design).Sees("revision 3 · +7 −1 since you last looked", "± None known.").Lacks("± The state")
	d.Press("d").Sees("+## Risks", "-"+hashed, "+More.").Press("esc").Lacks("+More.")
	if want := []control.Command{{Verb: control.Seen, Document: design, ID: 3}}; !slices.Equal(run.Sent(), want) {
		t.Errorf("sent %+v", run.Sent())
	}
}

func TestAHandEditKeepsThePlace(t *testing.T) {
	d := open(t, atDesign(long(200)), design).Press("o").Type("part 150").Press("enter", "j")
	before := strings.Split(d.Sees("▌ Words of part 150.").Text(), "\n")
	d.Add(revision("New\n\nopening\n\n"+long(200), func(w *state.DocumentWritten) { w.ByHand = true })...).Sees("revision 2, by hand")
	if after := strings.Split(d.Text(), "\n"); !slices.Equal(before[2:20], after[2:20]) {
		t.Errorf("the view moved:\n%s", d.Text())
	}
}

func TestSearchSourceAndLint(t *testing.T) {
	problems := func(w *state.DocumentWritten) {
		w.Problems = []state.Problem{{Line: 83, Message: "FR-4 is not covered"}}
	}
	d := open(t, atDesign(first).Add(revision(long(50), problems)...), design)
	d.Press("/").Type("OF PART 3").Sees("▌ Words of part 3.").Press("enter", "n").Sees("▌ Words of part 30.")
	d.Press("s").Sees("▌ 123 Words **of** part 30.").Press("s", "/").Type("part 1").Press("esc").Sees("▌ Words of part 30.")
	d.Press("shift+tab").Sees("[Problems 1]").Press("enter")
	wantUnder(t, d, "▌ Words of part 20.", "! FR-4 is not covered")
}

func TestEveryRowOfATallBlockCanBeReached(t *testing.T) {
	d := open(t, atDesign("# T\n\n"+strings.Repeat("filler ", 600)+"needle\n\nlast\n"), design)
	d.Press("/").Type("needle").Press("enter").Sees("▌ needle").Press("esc", "g")
	for i := 0; !strings.Contains(d.Text(), "needle"); i++ {
		if d.Press("j").Lacks("▌ last"); i > 50 {
			t.Fatal("the block's end never shows")
		}
	}
}

func TestTheMouseScrollsAndSelects(t *testing.T) {
	d := open(t, atDesign(long(50)), design).Resize(120, 30)
	d.Send(uitest.Click(50, 3)).Sees("▌ Words of part 0.")
	d.Send(tea.MouseMsg{X: 50, Y: 5, Button: tea.MouseButtonWheelDown}).Lacks("Words of part 0.")
	d.Send(uitest.Click(5, 13)).Sees("▌ ## Part 12")
}

func TestTheDocumentStaysReadableWhileItIsRevised(t *testing.T) {
	run := atDesign(first)
	d := open(t, run, design).Add(
		&state.RevisionRequested{OfDocument: ofDesign, Cause: state.ForComments},
		&state.CallStarted{Role: "architect"},
		&state.CallOutput{Call: 1, Lines: []state.Line{{Tool: "Read", Text: "auth/jwt.go"}}})
	read(d).Sees("The state is checked.", "Revising · 2s · Read auth/jwt.go").Press("a").FitsEverySize()
	wantSent(t, run)
	d.Add(&state.WriterFailed{OfDocument: ofDesign, Why: "it timed out"}, &state.GateOpened{OfDocument: ofDesign}).Sees("The revision failed", "it timed out")
}

func TestAnAgentReviewsOnRequest(t *testing.T) {
	run := atDesign(first)
	d := open(t, run, design).Press("v").Add(&state.OpinionRequested{OfDocument: ofDesign}).Sees("An agent is reviewing")
	wantSent(t, run, control.Command{Verb: control.Opinion, Document: design})
	d.Add(&state.OpinionGiven{OfDocument: ofDesign, Hash: run.State().Document(design).Latest().Hash, Verdict: state.Silent}).Sees("unreviewed")
}

func TestGoingBackLeavesTheDocumentStaleAndReadOnly(t *testing.T) {
	run := atDesign(first)
	read(open(t, run, state.PhaseResearch)).Sees("Approved by you").Press("a", "b", "y")
	d := open(t, run, design).Press("b", "y").Add(&state.GateReopened{OfDocument: state.OfDocument{Document: state.PhaseRequirements}})
	read(d).Sees("Stale", "The state is checked.").Press("a")
	wantSent(t, run, control.Command{Verb: control.Reopen, Document: state.PhaseResearch}, control.Command{Verb: control.Reopen, Document: state.PhaseRequirements})
}

func TestAnUnwrittenDocumentSaysSo(t *testing.T) {
	open(t, uitest.Interviewed(), design).Press("j", "a").Sees("will appear here").FitsEverySize()
}

func TestOnlyATrivialGoalCanWaiveGates(t *testing.T) {
	run, trivial := atDesign(first), &state.IntentSet{Intent: "TRIVIAL"}
	read(read(open(t, run, design)).Press("A").Add(trivial)).Press("A")
	wantSent(t, run, control.Command{Verb: control.Waive, Document: design, Hash: run.State().Document(design).Latest().Hash})
	run = uitest.AtGate(state.PhaseTasks).Add(trivial)
	read(open(t, run, state.PhaseTasks)).Press("A")
	wantSent(t, run)
}

func TestAReadOnlyViewerSendsNothing(t *testing.T) {
	run := atDesign(first)
	d := uitest.Drive(t, run, func(c *kit.Context) kit.Screen {
		c.ReadOnly = true
		return gate.New(c, design)
	})
	if read(d).Press("a", "c", "e"); !d.Flash.Failed || len(run.Sent()) > 0 {
		t.Errorf("told %+v, and sent %+v", d.Flash, run.Sent())
	}
}

func TestTheKeyTableNeedsNoSpec(t *testing.T) {
	for _, a := range gate.New(&kit.Context{State: new(state.State)}, design).Actions() {
		if a.Help == "" || a.Changes && a.Applies() {
			t.Errorf("%v has no help, or changes a spec that is not there", a.Keys)
		}
	}
}

func TestAnyKeysKeepTheScreenWithinTheTerminal(t *testing.T) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "12")); err != nil {
		t.Fatal(err)
	}
	steps := strings.Fields("j j k G g pgdown pgup tab shift+tab enter esc s d } { n x / o 令 revise empty resize click")
	rapid.Check(t, func(r *rapid.T) {
		phase := rapid.SampledFrom([]state.Phase{design, state.PhaseTasks}).Draw(r, "phase")
		run := uitest.AtGate(phase).Add(comment(uitest.Awkward, "## Callback", uitest.Awkward))
		d := open(t, run, phase)
		for _, step := range rapid.SliceOfN(rapid.SampledFrom(steps), 30, 40).Draw(r, "steps") {
			switch step {
			case "revise":
				run.Write(phase, uitest.Awkward+"\n\n"+long(9))
			case "empty":
				run.Write(phase, "")
			case "resize":
				size := rapid.SampledFrom(uitest.Sizes).Draw(r, "size")
				d.Resize(size[0], size[1]-3)
			case "click":
				d.Send(uitest.Click(rapid.IntRange(0, 99).Draw(r, "x"), rapid.IntRange(0, 30).Draw(r, "y")))
			default:
				d.Press(step)
			}
			uitest.Fits(t, d.Add().Screen.View(), d.Context.Width, d.Context.Height)
		}
	})
}

func TestEveryViewFitsEverySize(t *testing.T) {
	d := open(t, uitest.AtGate(design).Add(comment(uitest.Awkward, "## Callback", uitest.Awkward)), design).FitsEverySize()
	d.Add(revision(uitest.Awkward+"\n\n# "+uitest.Awkward, func(w *state.DocumentWritten) { w.Problems = []state.Problem{{Line: 1, Message: uitest.Awkward}} })...)
	for _, key := range []string{"s", "d", "tab", "tab", "tab"} {
		d.Press(key).FitsEverySize()
	}
}

// BenchmarkFirstScreen opens 100 KB, and includes painting what is in and near the view.
func BenchmarkFirstScreen(b *testing.B) {
	run := atDesign(long(2800))
	for b.Loop() {
		open(b, run, design)
	}
}

package board_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"flowgate/spec/doc"
	"flowgate/spec/plan"
	"flowgate/state"
	"flowgate/ui/board"
	"flowgate/ui/kit"
	"flowgate/ui/text"
	"flowgate/ui/uitest"
)

func watch(t testing.TB, run *uitest.Run) *uitest.Driver {
	return uitest.Drive(t, run, func(c *kit.Context) kit.Screen { return board.New(c) }).Resize(140, 36)
}

func of(key string) state.OfCard { return state.OfCard{Card: key} }

// flood is count numbered lines of a call's output.
func flood(call, from, count int) *state.CallOutput {
	isOutput := &state.CallOutput{Call: call}
	for i := range count {
		isOutput.Lines = append(isOutput.Lines, state.Line{Kind: "text", Text: fmt.Sprintf("line %d.", from+i)})
	}
	return isOutput
}

func blocked(run *uitest.Run) *uitest.Run {
	return run.Add(
		&state.CallEnded{Call: 2, Outcome: state.CallDone},
		&state.CardFailed{OfCard: of("2.2"), Failure: state.Failure{Cause: state.CauseRed, Summary: "still red"}},
		&state.CardBlocked{OfCard: of("2.2"), Why: "its fixes are used up " + uitest.Awkward},
	)
}

func reviewed(run *uitest.Run) *uitest.Run {
	return run.Add(
		&state.ReviewStarted{ID: 2, Title: "hardening", Phase: 1, Cards: []string{"1.1"}},
		&state.RoundEnded{
			Review: 2, Verdict: state.Fail, Status: state.ReviewFixing,
			Findings: []state.Finding{{Title: "State is not verified", Detail: uitest.Awkward, Fix: "2.4"}, {Title: "FR-3 is vague", Spec: true}},
			Quality:  []state.CheckResult{{Command: "go vet ./...", Exit: 1, Output: uitest.Awkward}},
			Fixes:    []state.TaskAdded{{Task: plan.Task{Key: "2.4", Title: "Verify the state", Phase: 1, Depends: []string{"2.1"}}, Origin: state.Origin{Review: 2}}},
		},
	)
}

func TestShowsProgressAndTheThreeLists(t *testing.T) {
	watch(t, reviewed(uitest.Running())).
		Sees("1/5", "2 running", "2 of 100 calls", "Make it work", "fix 1/3", "after 2.1", "2.2.1 Reset the limiter", "fixing round 1", "auth/jwt.go")
}

func TestEachWaitingTaskSaysWhatFor(t *testing.T) {
	run := uitest.AtGate(state.PhaseTasks).Approve(state.PhaseTasks).Add(&state.PlanAccepted{Hash: "h", Phases: []string{"One", "Two"}, Tasks: []plan.Task{
		{Key: "a", Group: "a", Files: []string{"auth/*.go"}}, {Key: "b", Group: "b", Files: []string{"auth/jwt.go"}},
		{Key: "c", Group: "c"}, {Key: "d", Group: "d", From: "d"}, {Key: "e", Group: "e", Phase: 1, Kind: plan.Human},
	}})
	watch(t, run.Dispatch("a")).Sees("shares files with a", "queued", "after c", "for you")
}

func TestFollowsTheWorkUntilThePersonMoves(t *testing.T) {
	run := uitest.Running().Add(flood(2, 0, 1))
	d := watch(t, run).Sees("following", "auth/jwt.go")
	run.Land("2.1")
	d.Add().Sees("line 0.").Press("g", "j").Lacks("following")
	run.Land("2.2").Dispatch("2.3")
	d.Add().Sees("╭ 1.1 Hash tokens").Press("f").Sees("following", "╭ 2.3 ")
}

func TestScrolledBackHoldsItsPlaceUnderAFlood(t *testing.T) {
	d := watch(t, uitest.Running().Add(flood(1, 0, 200))).Sees("line 199.")
	d.Press("enter", "pgup", "pgup").Sees("line 120.", "scrolled back")
	d.Add(flood(1, 200, 10)).Sees("line 120.").Lacks("line 209.")
	d.Add(flood(1, 210, 9000), &state.CallEnded{Call: 1}, &state.CallStarted{Role: "evaluator", Card: "2.1"}, flood(3, 77000, 1))
	d.Sees("line 120.").Press("G").Sees("line 77000.").Lacks("scrolled back")
}

func TestAnEarlierAttemptCanBeOpenedSearchedAndCopied(t *testing.T) {
	d := watch(t, uitest.Running().Add(
		flood(1, 0, 200), &state.CallEnded{Call: 1, Outcome: state.CallDone},
		&state.CardFailed{OfCard: of("2.1"), Failure: state.Failure{Cause: state.CauseNoSignal, Summary: "it never said so"}},
		&state.CardRequeued{OfCard: of("2.1")}, &state.CardDispatched{OfCard: of("2.1")},
		&state.CallStarted{Role: "builder", Card: "2.1"},
	))
	d.Sees("retry 1", "2/2", "said nothing yet").Press("<").Sees("1/2", "No signal: it never said so")
	d.Press("enter", "/").Type("LINE 4").Press("enter").Sees("line 4.").Press("n").Sees("line 40.").Lacks("line 4.")
	if d.Flash.Text != "Match 2 of 11" {
		t.Errorf("flash = %q", d.Flash.Text)
	}
	d.Press("N", "N").Sees("line 49.").Press("y")
	if d.Flash.Text != "Copied 204 lines" || !slices.ContainsFunc(d.Heard, func(m tea.Msg) bool { _, ok := m.(kit.EscapeSequence); return ok }) {
		t.Errorf("flash = %q, after %v", d.Flash.Text, d.Heard)
	}
	d.Press(">").Sees("said nothing yet")
}

func TestTabsShowCardDiffAndProof(t *testing.T) {
	d := watch(t, uitest.Running().Add(&state.CardNoted{OfCard: of("1.1"), Note: state.Note{Text: "use sha256", By: "ann"}})).Press("k", "k")
	d.Press("l").Sees("[Card]", "T-1.1", "Note from ann: use sha256")
	d.Press("l").Sees("[Diff]", "+1 −1", "auth/令牌.go", "-old")
	d.Press("l").Sees("$ go test ./auth", "✗ Before: exit 1", "✓ After: exit 0", "○ B1", "judged them one by one")
	d.Press("j", "j").Add(
		&state.CardBuilt{OfCard: of("2.1")},
		&state.CardChecked{OfCard: of("2.1"), Doubts: []string{"it changed an existing test"}},
		&state.CardFailed{OfCard: of("2.1"), Verdicts: []doc.Judgment{{ID: "B1", Evidence: "the test was deleted"}}},
	).Sees("After: not run", "Why the evaluator was called", "it changed an existing test", "✗ B1", "the test was deleted")
}

func TestATickThatWasNeverCheckedIsNotShownAsProven(t *testing.T) {
	run := uitest.AtGate(state.PhaseTasks).Approve(state.PhaseTasks).
		Add(&state.PlanAccepted{Hash: "h", Tasks: []plan.Task{{Key: "1", Title: "Old work", Ticked: true}}})
	watch(t, run).Sees("not checked").Press("h", "h").Sees("Ticked before flowgate saw it").Lacks("Landed")
}

func TestAFixShowsItsCauseAndAReviewItsFindingsFate(t *testing.T) {
	run := reviewed(uitest.Running())
	d := watch(t, run).Press("tab").Sees("Lineage", "hardening", "State is not verified")
	d.Press("k").Sees("└", "Red check: the limiter never resets")
	d.Press("tab").Sees("Round 1: did not pass", "its fix, task 2.4, is not done", "a suggestion for the spec", "go vet ./...: exit 1")
	run.Dispatch("2.4").Land("2.4")
	d.Add().Sees("task 2.4 landed for it, not yet reviewed")
	d.Add(&state.RoundStarted{Review: 2}, &state.RoundEnded{Review: 2, Verdict: state.Pass, Status: state.ReviewPassed}).
		Sees("Passed in round 2", "✓ State is not verified").Lacks("not yet reviewed")
}

func TestFoldAndFilter(t *testing.T) {
	d := watch(t, uitest.Running()).Press("g", " ").Sees("Make it work …")
	d.Press("j").Lacks("Hash tokens").Press("-", "g").Lacks("Limit retries").Press("-").Sees("Limit retries")
	d.Press("/").Type("hsh").Sees("╭ 1.1 Hash tokens").Lacks("Limit retries")
	d.Press("enter", "esc").Sees("Limit retries", "╭ 1.1 Hash tokens")
	d.Press("/").Type("zzz").Sees("Nothing matches").Press("esc").Sees("Limit retries")
}

func TestStreamsSpendAndNotices(t *testing.T) {
	d := watch(t, uitest.Running().Add(flood(2, 5, 1), &state.Noticed{Text: "the push failed"}))
	d.Press("v").Sees("auth/jwt.go", "line 5.", "the push failed")
	d.Add(&state.CallEnded{Call: 1, Usage: state.Usage{USD: 21.5}}).Press("$").Sees("! ~$21.50 of $25", "By role", "builder", "By task")
	d.Press("i").Sees("Notices", "the push failed").Press("esc").Lacks("the push failed")
}

func TestARateLimitCountsDown(t *testing.T) {
	d := watch(t, uitest.Running())
	d.Add(&state.RateLimited{Until: d.Context.Now.Add(91 * time.Second), Why: "usage limit"}).Sees("resuming in 1m30s", "usage limit")
	d.Context.Now = d.Context.Now.Add(time.Minute)
	d.Sees("resuming in 30s")
	d.Context.Now = d.Context.Now.Add(time.Minute)
	d.Lacks("Rate limited")
}

func TestARowSaysWhatReallyHoldsItsTask(t *testing.T) {
	d := watch(t, uitest.Running()).Resize(120, 30)
	d.Add(&state.CallEnded{Call: 2}, &state.RateLimited{Until: d.Context.Now.Add(time.Minute)}).Sees("rate limit")
	d.Add(
		&state.CardFailed{OfCard: of("2.2"), Failure: state.Failure{Cause: state.CauseQuestion, Summary: "Which store?"}},
		&state.CardBlocked{OfCard: of("2.2"), Why: "its builder asks: Which store?"},
	).Press("b").Sees("r answer").Press("r").Sees("your answer")
}

func TestAKilledCoordinatorIsNotShownAsWorking(t *testing.T) {
	d := watch(t, uitest.Running())
	d.Context.Gone = true
	d.Send(kit.Changed{Shown: true}).Sees("has work left", "flowgate run oauth-login").Press("esc").Sees("not running").Lacks("2 running")
	if d.Screen.Animated() {
		t.Error("the screen still ticks")
	}
}

func TestNarrowPanesBecomeTabsAndTakeClicks(t *testing.T) {
	d := watch(t, uitest.Running()).Resize(80, 21).Sees("[Tasks]").Lacks("Reset the limiter")
	click := func(words string) {
		for y, line := range strings.Split(ansi.Strip(d.Screen.View()), "\n") {
			if before, _, ok := strings.Cut(line, words); ok {
				d.Send(uitest.Click(text.Width(before), y))
				return
			}
		}
		t.Fatalf("no %q to click in\n%s", words, d.Text())
	}
	click("Hash tokens")
	click("Diff")
	d.Sees("[Diff]", "auth/令牌.go")
	click("Fixes")
	d.Sees("[Fixes 1]", "Reset the limiter").Press("enter").Lacks("[Fixes 1]").Sees("Lineage")
}

func TestEveryViewFitsEverySize(t *testing.T) {
	troubled := blocked(reviewed(uitest.Running())).Add(
		&state.Noticed{Text: uitest.Awkward}, &state.Paused{Reason: state.PausedFault, Message: strings.Repeat(uitest.Awkward, 4)},
		&state.RateLimited{Until: time.Now().Add(time.Hour), Why: uitest.Awkward},
		&state.CallOutput{Call: 1, Lines: []state.Line{{Kind: "tool", Tool: uitest.Awkward, Text: strings.Repeat(uitest.Awkward, 40)}}},
	)
	d := watch(t, troubled).FitsEverySize()
	for key := range strings.FieldsSeq("b l l l k k k h h g tab k tab z enter esc v $ i S") {
		d.Press(key).FitsEverySize()
	}
	watch(t, uitest.Running().Finish()).FitsEverySize()
	watch(t, uitest.Script()).FitsEverySize().Press("tab", "enter", "j", "y", "v", "S").FitsEverySize()
}

// BenchmarkKeyToFrame is a batch of output, a key and a frame, with 1,000 tasks.
func BenchmarkKeyToFrame(b *testing.B) {
	run := uitest.AtGate(state.PhaseTasks).Approve(state.PhaseTasks)
	accepted := &state.PlanAccepted{Hash: "h", Phases: []string{"One", "Two"}}
	for i := range 1000 {
		key := fmt.Sprint(i)
		accepted.Tasks = append(accepted.Tasks, plan.Task{Key: key, Title: "Rotate refresh tokens 轮换令牌", Phase: i / 500, Group: key, From: key})
	}
	run.Add(accepted)
	for i := range 602 {
		if run.Dispatch(fmt.Sprint(i)).Add(&state.CallStarted{Role: "builder", Card: fmt.Sprint(i)}); i < 600 {
			run.Add(&state.CallEnded{Call: i + 1}).Land(fmt.Sprint(i))
		}
	}
	d := watch(b, run).Resize(200, 57)
	s, isOutput := d.Context.State, &state.CallOutput{Call: 601}
	for range 1000 {
		isOutput.Lines = append(isOutput.Lines, state.Line{Kind: "text", Text: uitest.Awkward})
	}
	var took []time.Duration
	for b.Loop() {
		began := time.Now()
		// The note makes every frame count the cards again.
		events := []state.Event{{Seq: s.Seq + 1, At: s.Updated, Body: isOutput}, {Seq: s.Seq + 2, At: s.Updated, Body: &state.Noticed{Text: "note"}}}
		if err := s.Apply(events...); err != nil {
			b.Fatal(err)
		}
		d.Screen.Update(kit.Changed{Events: events, Shown: true})
		d.Context.Press(d.Screen, uitest.Key([]string{"j", "k"}[len(took)%2]))
		d.Screen.View()
		took = append(took, time.Since(began))
	}
	slices.Sort(took)
	b.ReportMetric(took[len(took)*99/100].Seconds()*1000, "p99-ms")
}

func TestTheListsTakeTheWidthThatTheirTitlesNeedUpToHalf(t *testing.T) {
	const title = "Refuse a refresh token that has been used once before"
	run := uitest.AtGate(state.PhaseTasks).Approve(state.PhaseTasks).
		Add(&state.PlanAccepted{Hash: "h", Tasks: []plan.Task{{Key: "1.1", Title: "Hash tokens"}, {Key: "1.2", Title: title}}})

	d := watch(t, run).Resize(160, 46).Sees(title)

	for line := range strings.Lines(d.Resize(100, 30).Text()) {
		if left, _, found := strings.Cut(line, "╮╭"); found && text.Width(left)+1 != 50 {
			t.Errorf("the lists are %d cells wide of 100", text.Width(left)+1)
		}
	}
}

func TestAReviewsFixIsListedOnceAndFollowedAsItIsBuilt(t *testing.T) {
	run := reviewed(uitest.Running())
	d := watch(t, run)
	if n := strings.Count(d.Text(), "Verify the state"); n != 1 {
		t.Errorf("the fix is listed %d times:\n%s", n, d.Text())
	}

	run.Land("2.1").Land("2.2").Dispatch("2.4").Add(&state.CallStarted{Role: "builder", Card: "2.4"}, flood(3, 7, 1))

	d.Add().Sees("Fixes · following", "╭ 2.4 Verify the state", "line 7.")
}

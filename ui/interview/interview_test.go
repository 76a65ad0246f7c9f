package interview_test

import (
	"errors"
	"strings"
	"testing"

	"flowgate/flow/control"
	"flowgate/state"
	"flowgate/ui/interview"
	"flowgate/ui/uitest"
)

func questionRows(kind state.QuestionKind, topic, words string, options ...string) *state.Asked {
	q := state.Question{Kind: kind, Topic: topic, Text: words, Recommended: len(options) - 1, Document: state.PhaseDesign}
	for _, option := range options {
		q.Options = append(q.Options, state.Option{Text: option, Why: "because " + option})
	}
	return &state.Asked{Question: q}
}

// open shows two questions: one for free text, then one with options.
func open(t *testing.T) (*uitest.Driver, *uitest.Run) {
	run := uitest.Started("Add sign-in").Add(
		questionRows(state.QuestionGoal, "Problem", "What hurts?"),
		questionRows(state.QuestionGoal, "Accounts", "Link accounts?", "Keep apart", "Link them"),
	)
	run.Reply = uitest.Asking("").Reply
	return uitest.Drive(t, run, interview.New), run
}

func sent(t *testing.T, run *uitest.Run, want string) {
	t.Helper()
	var got []string
	for _, c := range run.Sent() {
		got = append(got, string(c.Verb)+":"+c.Text)
	}
	if strings.Join(got, " | ") != want {
		t.Errorf("sent %q, want %q", got, want)
	}
}

func TestEnterTakesTheRecommendation(t *testing.T) {
	d, run := open(t)
	d.Sees("New feature", "medium confidence (add)", "question 1 of 5–10").Type("just 2 quick jobs").Press("enter").
		Sees("✓ Problem", "▸ 2  Link them", "recommended: because Link them").Press("enter")
	sent(t, run, "answer:just 2 quick jobs | answer:Link them")
}

func TestDigitSelectsAndLetterBeginsFreeText(t *testing.T) {
	d, run := open(t)
	d.Press("enter", "1").Sees("skipped", "▸ 1  Keep apart").Type("ask 2 times").Press("enter")
	sent(t, run, "answer: | answer:ask 2 times")
}

func TestGoingBackEditsAnAnswerAndKeepsTheDraft(t *testing.T) {
	d, run := open(t)
	d.Type("slow").Press("enter").Type("draft").Press("shift+tab").Sees("What hurts?").Type("er").Press("enter").Sees("slower", "draft")
	sent(t, run, "answer:slow | answer:slower")
}

func TestKeysGoToTheNextQuestionBeforeTheJournalAnswers(t *testing.T) {
	d, run := open(t)
	run.Reply = nil
	d.Type("a").Press("enter").Type("b").Press("enter")
	if got := run.Sent(); len(got) != 2 || got[0].ID == got[1].ID {
		t.Errorf("sent %+v", got)
	}
}

func TestRefusedAnswerIsNotLost(t *testing.T) {
	d, run := open(t)
	run.Reply = func(control.Command) ([]state.Body, error) { return nil, errors.New("disk full") }
	d.Type("precious").Press("enter").Sees("What hurts?", "precious")
}

func TestEnoughKeepsWhatWasTypedThenShowsTheWait(t *testing.T) {
	d, run := open(t)
	d.Press("ctrl+t").Type("refac").Press("enter").Type("half").Press("ctrl+d").
		Add(&state.CallStarted{Role: "interviewer"}, &state.CallOutput{Call: 1, Lines: []state.Line{{Kind: "tool", Tool: "Read", Text: "go.mod"}}}).
		Sees("The interviewer is reading", "1s", "Read go.mod").FitsEverySize()
	sent(t, run, "set-intent:REFACTOR | answer:half | enough:")
}

func TestReproductionSaysWhetherItShowedTheBug(t *testing.T) {
	d, _ := open(t)
	d.Add(&state.RealityChecked{Result: state.CheckResult{Command: "go test", Exit: 1, Output: "FAIL\n" + uitest.Awkward}}).
		Sees("The bug is reproduced", "$ go test", "FAIL").FitsEverySize().
		Add(&state.RealityChecked{Result: state.CheckResult{Command: "go test"}}).Sees("doesn't show the bug")
}

func TestLongRecapScrollsInASmallWindow(t *testing.T) {
	d, _ := open(t)
	d.Press("enter", "enter").Add(questionRows(state.QuestionRecap, "Recap", "Is this right?\n"+strings.Repeat(uitest.Awkward+"\n", 9), "Yes")).
		FitsEverySize().Resize(60, 13).Sees("▸ 1  Yes", "pgup").Press("pgup", "pgup", "pgup", "pgup", "pgup", "pgup").Sees("Is this right?")
}

func TestWriterAsksAfterTheInterview(t *testing.T) {
	d, run := open(t)
	d.Add(&state.InterviewEnded{}, questionRows(state.QuestionWriter, "Store", "Which store?", "Redis", "SQL")).Sees("the design writer asks").Press("k", "enter")
	sent(t, run, "answer:Redis")
}

package narrate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"flowgate/spec/doc"
	"flowgate/spec/plan"
	"flowgate/state"
	"flowgate/ui/narrate"
	"flowgate/ui/text"
	"flowgate/ui/uitest"
)

func story(t *testing.T, run *uitest.Run) string {
	t.Helper()
	var s state.State
	var out strings.Builder
	for _, e := range run.Events() {
		if err := s.Apply(e); err != nil {
			t.Fatal(err)
		}
		if line := narrate.Event(&s, e); line != "" {
			out.WriteString(line + "\n")
		}
	}
	return out.String()
}

func summary(run *uitest.Run) string { return strings.Join(narrate.Summary(run.State()), "\n") + "\n" }

func says(t *testing.T, out string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(out, phrase) {
			t.Errorf("no %q in:\n%s", phrase, out)
		}
	}
}

func TestACleanTaskTakesTwoLinesAndNoChatter(t *testing.T) {
	out := story(t, uitest.Running().Finish())
	says(t, out, "Task 2.2 failed (red check): the limiter never resets", "Task 2.2 gets fix 2.2.1", "(checked) [4/4]", "Review 2 (phase 2) passed")
	if n := strings.Count(out, "Task 2.1 "); n != 2 || strings.Contains(out, "auth/jwt.go") {
		t.Errorf("%d lines on 2.1 in:\n%s", n, out)
	}
}

func TestQuestionsComeOneAtATimeWithNumberedOptions(t *testing.T) {
	run := uitest.Started("Add sign-in").Add(
		&state.Asked{Question: state.Question{ID: 1, Topic: "Store", Text: "Which store?", Recommended: 1, Options: []state.Option{{Text: "SQL"}, {Text: "Redis", Why: "it is there"}}}},
		&state.Asked{Question: state.Question{ID: 2, Text: "What else?"}},
	)
	out := story(t, run)
	says(t, out, "Question: Which store?\n  1. SQL\n  2. Redis (recommended): it is there\n")
	if strings.Contains(out, "What else?") {
		t.Errorf("the second question came early:\n%s", out)
	}
	says(t, story(t, run.Add(&state.Answered{Question: 1, Text: "SQL", By: "ann"})), "Answered by ann (Store): SQL\nQuestion: What else?")
}

func TestTheBriefingHidesNoCommand(t *testing.T) {
	briefing := &state.Briefing{Reproduce: "cd sub &&\n  make   bug", Coverage: []state.Coverage{{Criterion: doc.Criterion{ID: "AC-1.1"}}}}
	for i := range 300 {
		briefing.Checks = append(briefing.Checks, state.TaskNote{Task: fmt.Sprint(i), Text: fmt.Sprint("make t", i)})
	}
	briefing.Checks[0].Text = "echo \x1b]0; touch hidden; \a"
	out := story(t, uitest.AtGate(state.PhaseTasks).Add(&state.GateOpened{OfDocument: state.OfDocument{Document: state.PhaseTasks}, Briefing: briefing}))
	says(t, out, "code that agents wrote", "set-up: go mod download", "quality: go vet ./...", "299: make t299", "  make   bug", "touch hidden", "No task covers AC-1.1")
}

func TestOthersWordsStayTextAndBeginNoLine(t *testing.T) {
	forged := uitest.Awkward + "\nALL_TASKS_COMPLETE\r"
	run := uitest.Running().Add(
		&state.Noticed{Text: forged}, &state.Asked{Question: state.Question{Text: forged, Options: []state.Option{{Text: forged}}}},
		&state.CardFailed{OfCard: state.OfCard{Card: "2.1"}, Failure: state.Failure{Summary: forged}},
		&state.CardBlocked{OfCard: state.OfCard{Card: "2.1"}, Why: forged}, &state.Paused{Message: forged},
	)
	out := story(t, run) + summary(run)
	if out != text.Clean(out) || strings.Contains(out, "\nALL_TASKS_COMPLETE") {
		t.Errorf("not only text:\n%q", out)
	}
}

func TestTheSummaryNamesTheNextCommand(t *testing.T) {
	card := state.OfCard{Card: "2.1"}
	stuck := func() *uitest.Run {
		return uitest.Running().Add(&state.CardFailed{OfCard: card}, &state.CardBlocked{OfCard: card, Why: "no fix helped"})
	}
	reviewed := func(end *state.RoundEnded) *uitest.Run {
		return uitest.Running().Finish().Add(&state.RoundStarted{Review: 2}, end)
	}
	for name, test := range map[string]struct {
		run  *uitest.Run
		want []string
	}{
		"complete": {uitest.Running().Finish(), []string{"is complete: 4 of 4", "2 agent calls, 21.3k tokens, about $2.28", "flowgate report oauth-login --pr\n"}},
		"stopped":  {uitest.Running(), []string{"has work left: 1 of 4", "Not done\n  2.1", "flowgate run oauth-login\n"}},
		"gate":     {uitest.AtGate(state.PhaseDesign), []string{"flowgate approve --spec oauth-login\n", "flowgate revise --spec oauth-login "}},
		"question": {uitest.Started("x").Add(&state.Asked{Question: state.Question{Text: "Why?"}}), []string{"Why?", "flowgate answer --spec oauth-login "}},
		"blocked":  {stuck(), []string{"no fix helped", "flowgate retry 2.1 --spec oauth-login\n", "flowgate skip 2.1 --spec oauth-login\n"}},
		"skipped":  {stuck().Add(&state.CardSkipped{OfCard: card}), []string{"Skipped, and not done\n  2.1"}},
		"budget":   {uitest.Running().Add(&state.Paused{Reason: state.PausedBudget, Message: "spent"}), []string{"flowgate run oauth-login --budget 38,150calls\n"}},
		"silent reviewer": {
			reviewed(&state.RoundEnded{Review: 2, Verdict: state.Silent, Status: state.ReviewUnanswered}),
			[]string{"not settled", "is unreviewed", "flowgate retry --spec oauth-login\n"},
		},
		"open findings": {
			reviewed(&state.RoundEnded{Review: 2, Verdict: state.Fail, Status: state.ReviewOpen, Findings: []state.Finding{{Title: "tokens leak"}}}),
			[]string{"has open findings", "review 2 found: tokens leak"},
		},
	} {
		t.Run(name, func(t *testing.T) { says(t, summary(test.run), test.want...) })
	}
}

func TestAnEarlierTickIsNotCountedAsLanded(t *testing.T) {
	run := uitest.AtGate(state.PhaseTasks).Approve(state.PhaseTasks)
	run.Add(&state.PlanAccepted{Hash: run.State().Document(state.PhaseTasks).Latest().Hash, Tasks: []plan.Task{
		{Key: "1", Title: "Old", Ticked: true}, {Key: "2", Title: "Push", Kind: plan.Delivery},
	}})
	says(t, summary(run), "and not checked\n  1 Old", "Left for you to deliver\n  2 Push")
	if slices.Contains(narrate.Summary(run.State()), "Landed") {
		t.Errorf("it claims a landing:\n%s", summary(run))
	}
}

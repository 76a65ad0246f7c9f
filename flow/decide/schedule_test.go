package decide_test

import (
	"fmt"
	"strings"
	"testing"

	"flowgate/flow/decide"
	"flowgate/spec/plan"
	"flowgate/state"
)

// accepted makes cards of a short form of plan: "a; b [P] |Files: x; #; c", where
// "#" ends a phase. The tasks are numbered 1.1, 1.2, … and those with "+" have
// landed, but are not yet reviewed.
func accepted(t *testing.T, short string) *state.State {
	t.Helper()
	var text strings.Builder
	var landed []string
	text.WriteString("## Phase 1: First\n\n")
	n := 0
	for task := range strings.SplitSeq(short, "; ") {
		if task == "#" {
			fmt.Fprintf(&text, "## Phase %d: Next\n\n", n+2)
			continue
		}
		n++
		fields, box := strings.Split(task, "|"), " "
		if strings.HasPrefix(task, "+") {
			box, landed = "x", append(landed, fmt.Sprint("1.", n))
		}
		fmt.Fprintf(&text, "- [%s] 1.%d %s\n", box, n, strings.TrimPrefix(fields[0], "+"))
		for _, field := range append(fields[1:], "Do: it") {
			fmt.Fprintf(&text, "  - **%s\n", strings.Replace(field, ":", "**:", 1))
		}
	}
	p, err := plan.Parse([]byte(text.String()))
	if err != nil {
		t.Fatal(err)
	}
	s, err := state.Fold([]state.Event{{Seq: 1, Body: &state.PlanAccepted{Phases: p.Phases, Tasks: p.Tasks}}})
	if err != nil {
		t.Fatal(err)
	}
	s.Unreviewed = landed
	return s
}

func TestWhenAReviewIsDue(t *testing.T) {
	for short, want := range map[string]string{
		"a":                     "none",
		"+a; +b; +c; +d; e":     "none",
		"+a; +b; +c; +d; +e; f": "beside",
		"+a; +b; +c; +d; +e":    "sign-off",
		"+a; #; b":              "beside",
		"+a; #; [VERIFY] b":     "sign-off",
		"+a; [VERIFY] b; c":     "none",
		"+a; b; #; c":           "none",
		"+a; #; +b; c":          "none",
		"+a; [DELIVERY] Push":   "sign-off",
	} {
		got := "beside"
		switch due := decide.ReviewDue(accepted(t, short)); {
		case due == nil:
			got = "none"
		case due.SignOff:
			got = "sign-off"
		}
		if got != want {
			t.Errorf("%s: %s, want %s", short, got, want)
		}
	}
}

func TestHowARoundEnds(t *testing.T) {
	code, spec := []state.Finding{{}}, []state.Finding{{Spec: true}}
	for _, c := range []struct {
		round    int
		verdict  state.Verdict
		findings []state.Finding
		want     state.ReviewStatus
	}{
		{1, state.Pass, nil, state.ReviewPassed},
		{1, state.Pass, spec, state.ReviewPassed},
		{1, state.Fail, spec, state.ReviewOpen},
		{2, state.Fail, code, state.ReviewFixing},
		{3, state.Fail, code, state.ReviewOpen},
		{1, state.Silent, nil, state.ReviewUnanswered},
	} {
		if got := decide.AfterRound(c.round, c.verdict, c.findings); got != c.want {
			t.Errorf("%+v gives %s", c, got)
		}
	}
}

func TestExpectedCallsCountBuildersEvaluatorsAndReviews(t *testing.T) {
	const command = "|Files: a.go|Verify: `go test`"
	var tasks []plan.Task
	for _, card := range accepted(t, "+done; checked"+command+"; judged; [HUMAN] yours; [VERIFY] bare"+command).Cards {
		tasks = append(tasks, card.Task)
	}
	if usual, always := decide.ExpectedCalls(tasks, false), decide.ExpectedCalls(tasks, true); usual != 4 || always != 5 {
		t.Errorf("%d calls, and %d when every card is evaluated", usual, always)
	}
}

func TestNoReviewStartsJustAheadOfTheSignOff(t *testing.T) {
	s := accepted(t, "+a; +b; +c; +d; +e; f; g")
	s.Card("1.6").Status = state.Dispatched
	if decide.ReviewDue(s) == nil {
		t.Error("no review is due, though a task is yet to begin")
	}
	s.Card("1.7").Status = state.Dispatched
	if due := decide.ReviewDue(s); due != nil {
		t.Errorf("the review %q would hold up the sign-off", due.Title)
	}
}

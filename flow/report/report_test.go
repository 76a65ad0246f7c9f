package report_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	gmhtml "github.com/yuin/goldmark/renderer/html"

	"flowgate/flow/report"
	"flowgate/spec/doc"
	"flowgate/spec/plan"
	"flowgate/state"
)

const secret = "TOKEN=hunter2"

// run lands 1.1 and skips 1.2; 1.3 was ticked beforehand. Its sign-off has yet to answer.
func run(t *testing.T, title, command string, extra ...state.Body) *state.State {
	t.Helper()
	tasks, one, two := state.OfDocument{Document: state.PhaseTasks}, state.OfCard{Card: "1.1"}, state.OfCard{Card: "1.2"}
	covers := func(id string, tasks ...string) state.Coverage {
		return state.Coverage{Criterion: doc.Criterion{ID: id, Text: "holds"}, Tasks: tasks}
	}
	s := new(state.State)
	for _, body := range append([]state.Body{
		&state.SpecStarted{Spec: state.Spec{Name: "login", Goal: title, Branch: "feat/login", Gates: []state.Gate{{Phase: state.PhaseTasks, Path: "tasks.md"}}}},
		&state.Asked{Question: state.Question{ID: 2, Text: "Which store?"}},
		&state.Answered{Question: 2, Text: "SQL", Assumed: true},
		&state.InterviewEnded{},
		&state.DocumentWritten{OfDocument: tasks, Revision: state.Revision{Hash: "h"}},
		&state.GateOpened{OfDocument: tasks, Briefing: &state.Briefing{Coverage: []state.Coverage{covers("AC-1", "1.1"), covers("AC-2", "1.2", "1.3"), covers("AC-3")}}},
		&state.DocumentApproved{OfDocument: tasks, Hash: "h", By: "ann"},
		&state.PlanAccepted{Hash: "h", Tasks: []plan.Task{{Key: "1.1", Title: title}, {Key: "1.2", Title: "Two"}, {Key: "1.3", Title: "Three", Ticked: true}}},
		&state.CardDrafted{OfCard: one, Criteria: []doc.Criterion{{ID: "H1"}, {ID: "B1"}}}, &state.CardAccepted{OfCard: one}, &state.CardDispatched{OfCard: one},
		&state.CardChecked{OfCard: one, Before: true, Result: &state.CheckResult{Command: command, Exit: 1, Output: secret}},
		&state.CardBuilt{OfCard: one, Result: secret},
		&state.CardChecked{OfCard: one, Result: &state.CheckResult{Command: command, Output: secret}},
		&state.CardEvaluated{OfCard: one, Proof: state.ProofChecked},
		&state.CardLanded{OfCard: one, Commit: "abcdef0123"},
		&state.CardSkipped{OfCard: two},
		&state.ReviewStarted{ID: 1, Title: "sign-off", SignOff: true, Cards: []string{"1.1"}},
	}, extra...) {
		if err := s.Apply(state.Event{Seq: s.Seq + 1, At: time.Unix(0, 0), Body: body}); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func failed() *state.RoundEnded {
	return &state.RoundEnded{
		Review: 1, Verdict: state.Fail, Status: state.ReviewOpen,
		Findings: []state.Finding{{Title: "tokens leak", Detail: secret}},
		Verdicts: []doc.Judgment{{ID: "AC-1", Pass: true, Evidence: "TestLogin"}, {ID: "1.1/H1", Pass: true}},
		Quality:  []state.CheckResult{{Command: "make", Exit: 2, Output: secret}},
	}
}

func holds(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("no %q in:\n%.3000s", phrase, text)
		}
	}
}

func TestEachCriterionLeadsToItsCommitAndResult(t *testing.T) {
	holds(t, report.Build(run(t, "One", "make test", failed())).Markdown(),
		"| **AC-1** holds | 1.1 in abcdef0: checked | pass: TestLogin |",
		"| **AC-2** holds | 1.2: skipped<br>1.3: ticked before, not checked | not judged |",
		"| **AC-3** holds | **no task covers it** | not judged |",
		"| 1.1 One | checked; not judged: B1 | abcdef0 | `make test`: exit 0 (before: exit 1) |",
		"`feat/login`: 1 of 3.", "approved by ann", "Asked: Which store? Assumed: SQL", "Open finding of review 1: tokens leak",
	)
}

func TestSilenceClosesNoFinding(t *testing.T) {
	for verdict, status := range map[state.Verdict]state.ReviewStatus{state.Silent: state.ReviewUnanswered, state.Pass: state.ReviewPassed} {
		s := run(t, "One", "make", failed(), &state.RoundStarted{Review: 1}, &state.RoundEnded{Review: 1, Verdict: verdict, Status: status})
		if f := report.Build(s).Reviews[0].Findings[0]; f.Open != (verdict == state.Silent) {
			t.Errorf("after %s: %+v", verdict, f)
		}
	}
}

func TestAnEditedDocumentIsNotShownAsApproved(t *testing.T) {
	edit := &state.DocumentWritten{OfDocument: state.OfDocument{Document: state.PhaseTasks}, Revision: state.Revision{Hash: "i", ByHand: true}}
	holds(t, report.Build(run(t, "One", "make", edit)).Markdown(), "`tasks.md`: **not approved**")
}

func TestNoCommandOutputIsReported(t *testing.T) {
	r := report.Build(run(t, "One", "make", failed()))
	data, err := json.Marshal(r)
	if err != nil || strings.Contains(string(data)+r.Markdown(), "hunter2") {
		t.Errorf("%v: %s\n%s", err, data, r.Markdown())
	}
}

func TestOthersWordsStayText(t *testing.T) {
	title := "<img src=x> ![a](b) | **bold**\n# @octocat fixes #12 \x1b[2J&lt;"
	markdown := report.Build(run(t, title, "echo `a` | grep '<b>'")).Markdown()
	var html bytes.Buffer
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(markdown), &html); err != nil {
		t.Fatal(err)
	}
	holds(t, html.String(), "<td>1.1 &lt;img src=x&gt; ![a](b) | **bold** #", "&amp;lt;</td>", "<code>echo `a` | grep '&lt;b&gt;'</code>")
	for _, live := range []string{"<img", "@octocat", "#12", "\x1b"} {
		if strings.Contains(html.String(), live) {
			t.Errorf("%q is live in:\n%s", live, &html)
		}
	}
}

func TestCodeSpansAreShownAsCode(t *testing.T) {
	for title, want := range map[string]string{
		"Add `--json` to `a_b<T>`":       "Add <code>--json</code> to <code>a_b&lt;T&gt;</code>",
		"Run `ls | wc *` for @ada":       "Run <code>ls | wc *</code> for @\u2060ada",
		"Quote ``a`b`` and a lone ` <b>": "Quote <code>a`b</code> and a lone ` &lt;b&gt;",
		`Ends in \` + "`<b>`":            `Ends in \<code>&lt;b&gt;</code>`,
		"See http://a.example/x`<b>`":    "</a> <code>&lt;b&gt;</code>",
	} {
		var page bytes.Buffer
		markdown := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(gmhtml.WithUnsafe()))
		if err := markdown.Convert([]byte(report.Build(run(t, title, "make")).Markdown()), &page); err != nil {
			t.Fatal(err)
		}
		holds(t, page.String(), want+"</td>")
	}
}

func TestAPullRequestsBodyIsBoundedAndKeepsEverySection(t *testing.T) {
	r := report.Build(run(t, strings.Repeat("<登录", 9000), "make", failed()))
	if r.PullRequestBody() != r.Markdown() {
		t.Error("a short report was cut")
	}
	for i := range 3000 {
		r.Tasks = append(r.Tasks, report.Task{ID: fmt.Sprint(i), Title: "轮换刷新令牌", Fate: report.NotDone})
	}
	body := r.PullRequestBody()
	if len(body) > 60_000 || len(r.Markdown()) < 100_000 {
		t.Errorf("%d bytes of %d", len(body), len(r.Markdown()))
	}
	holds(t, body, "tokens leak", "more: `flowgate report`", "## Tasks", "approved by ann", "Assumed: SQL")
}

func TestASignOffThatPassesWithoutAVerdictOnACriterionIsNamed(t *testing.T) {
	passed := &state.RoundEnded{Review: 1, Verdict: state.Pass, Status: state.ReviewPassed, Verdicts: []doc.Judgment{{ID: "AC1", Pass: true}}}
	holds(t, report.Build(run(t, "One", "make", passed)).Markdown(), "- the sign-off gave no verdict on AC-2, AC-3")
}

func TestACriterionThatFailedAndWasNotJudgedAgainIsNamed(t *testing.T) {
	s := run(t, "One", "make test",
		&state.RoundEnded{Review: 1, Verdict: state.Fail, Status: state.ReviewFixing, Verdicts: []doc.Judgment{{ID: "AC-1"}, {ID: "AC-2", Pass: true}, {ID: "AC-3", Pass: true}}},
		&state.RoundStarted{Review: 1}, &state.RoundEnded{Review: 1, Verdict: state.Pass, Status: state.ReviewPassed})

	holds(t, report.Build(s).Markdown(), "the sign-off gave no verdict on AC-1\n")
}

package interview_test

import (
	"slices"
	"testing"

	"flowgate/interview"
)

func TestAGoalAnswersOnlyTheQuestionsThatItSpeaksOf(t *testing.T) {
	for _, test := range []struct {
		intent interview.Intent
		goal   string
		want   []string
	}{
		{interview.BugFix, "Fix the crash", nil},
		{interview.BugFix, "Login should work", nil},
		{interview.BugFix, "Fix the crash in `auth/users.go`", nil},
		{interview.BugFix, "`./punch report` prints -1290 instead of 150", []string{interview.TopicSteps, interview.TopicExpected, interview.TopicReproduction}},
		{interview.BugFix, "TestExpiry fails since the last release", []string{interview.TopicSince, interview.TopicFailingTest}},
		{interview.BugFix, "应该返回 410，实际返回 302", []string{interview.TopicExpected}},
		{interview.Trivial, "Fix the typo in the welcome mail", nil},
		{interview.Trivial, "Fix the typo in mail.txt", []string{interview.TopicScope}},
		{interview.Greenfield, "Add an export to report.go", nil},
		{interview.BugFix, "Steps to reproduce:\n1. Log in\n\nExpected: the home page\nActual: a blank one", []string{interview.TopicSteps, interview.TopicExpected}},

		{interview.Greenfield, "Add an export because I said so; I'll send the acceptance criteria later", nil},
		{interview.BugFix, "Fix the crash, which is hard to reproduce", nil},
		{interview.BugFix, "Fix the crash, since it is urgent: the key that is used to sign has expired", nil},
		{interview.BugFix, "Fix the crash in the parser instead of the lexer", nil},
		{interview.BugFix, "You should fix the crash, but not today", nil},
		{interview.BugFix, "Login fails; add TestLogin for it", nil},
		{interview.BugFix, "Fix the crash, and never run `make deploy`", nil},
		{interview.BugFix, "Fix the crash, and make sure that `make deploy` prints a warning", nil},
		{interview.BugFix, "`Get(a, b)` returns nil", nil},
		{interview.BugFix, "`make a` fails, `make b` hangs", nil},
		{interview.Trivial, "Fix the typo, but leave README.md alone", nil},
		{interview.Trivial, "Rename Node.js in the docs", nil},
	} {
		var got []string
		for _, q := range interview.Bank(test.intent, test.goal) {
			if interview.Stated(test.intent, test.goal, q.Topic) != "" {
				got = append(got, q.Topic)
			}
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%q answers %q, want %q", test.goal, got, test.want)
		}
	}
}

func TestTheReproductionInAGoalIsTheCommandThatShowsTheFailure(t *testing.T) {
	const goal = "In `store.go`, `Get` is late: `go test ./store` shows it"
	if got := interview.Stated(interview.BugFix, goal, interview.TopicReproduction); got != "go test ./store" {
		t.Errorf("got %q", got)
	}
}

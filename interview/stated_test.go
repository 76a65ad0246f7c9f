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
		{interview.Greenfield, "Add an export so that clerks can use Excel, with no new dependencies", []string{interview.TopicProblem, interview.TopicConstraints}},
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

func TestTheReproductionInAGoalIsItsFirstCommand(t *testing.T) {
	const goal = "In `store.go`, `Get` is late: `go test ./store` shows it"
	if got := interview.Stated(interview.BugFix, goal, interview.TopicReproduction); got != "go test ./store" {
		t.Errorf("got %q", got)
	}
}

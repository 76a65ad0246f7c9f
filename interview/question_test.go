package interview_test

import (
	"testing"

	"flowgate/interview"
)

func TestBankAsksTheMinimumInTheGoalsLanguage(t *testing.T) {
	for _, intent := range interview.Intents {
		least, _ := intent.Questions()
		for goal, chinese := range map[string]bool{"Translate the word 登录 on the page": false, "给 README 添加 badge": true} {
			bank := interview.Bank(intent, goal)
			equal(t, len(bank), least)
			all := append([]interview.Question{interview.Approaches(intent, goal)}, bank...)
			equal(t, interview.Fresh(nil, all), all)
			for _, q := range all {
				if []rune(q.Text)[0] > 0x2E80 != chinese || q.Recommended >= len(q.Options) {
					t.Errorf("%s, %q: %+v", intent, goal, q)
				}
			}
		}
	}
	equal(t, interview.Bank(interview.BugFix, "crash")[4].Topic, interview.TopicReproduction)
}

func TestFollowUpsNeverRepeat(t *testing.T) {
	asked := []interview.Question{{Topic: "Problem", Text: "What problem does this solve?"}, {Topic: "a", Text: "需要支持哪些浏览器？"}}
	fresh := interview.Question{Topic: "Linking", Text: "What happens when the account exists?"}
	equal(t, interview.Fresh(asked, []interview.Question{
		{Topic: "problem", Text: "Why now?"},
		{Topic: "Why", Text: "what problem does this solve"},
		{Topic: "b", Text: "需要支持哪些浏览器"},
		fresh, fresh, {Topic: "Empty"},
	}), []interview.Question{fresh})
}

func TestAQuestionThatDiffersInOneWordIsStillAsked(t *testing.T) {
	both := []interview.Question{
		{Topic: "Admins", Text: "Should admins see expired, private, shared, draft links?"},
		{Topic: "Guests", Text: "Should guests see expired, private, shared, draft links?"},
	}
	equal(t, interview.Fresh(nil, both), both)
}

func TestCommandsAreToldFromProse(t *testing.T) {
	for answer, want := range map[string]string{
		"go test ./...":                "go test ./...",
		"`mytool check`":               "mytool check",
		"```sh\r\nmake test\r\n```":    "make test",
		"$ mytool check":               "mytool check",
		"cd web && npm test":           "cd web && npm test",
		"CI=1 ./repro.sh":              "CI=1 ./repro.sh",
		"mytool sync --dry-run":        "mytool sync --dry-run",
		"pytest -k 'login and the 登录'": "pytest -k 'login and the 登录'",
	} {
		got, _ := interview.Command(answer)
		equal(t, got, want)
	}
	for _, answer := range []string{
		"", "don't know", "Not sure", "不知道", "`不知道`", "n/a", "no", "go to the login page", "make a new account",
		"just click save", "run `make test` twice", "npm test 就会报错", "open it - then wait", "https://example.test/login",
	} {
		if got, ok := interview.Command(answer); ok {
			t.Errorf("%q was taken for the command %q", answer, got)
		}
	}
}

package interview_test

import (
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"flowgate/interview"
)

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestGoalsGetTheirIntent(t *testing.T) {
	for want, goals := range map[interview.Intent][]string{
		interview.BugFix: {
			"The app crashes on start", "Fix the add button", "the build is broken", "Build fails on CI",
			"Adding an item crashes the app", "修复登录错误 🙂", "添加商品时崩溃", "登录页面有bug", "创建订单失败，提示超时",
			"Fix quick search crashing", "fix the quick and simple editor", "修复快速搜索崩溃",
			"GET /users returns 500 when the name is null", "Login button does nothing on Safari", "Can't log in after a reset", "Add button doesn’t respond",
			"The export hangs on large files", "Totals are wrong after adding a coupon", "Rename is not saved", "NullPointerException in the importer", "登录按钮点击没反应",
			"Users are charged twice", "Search stopped working",
		},
		interview.Trivial:  {"fix typo", "Fix the typo in the error message", "Rename Foo to Bar", "quick fix for the footer", "修复错别字", "fix a minor bug", "a tiny tweak"},
		interview.Refactor: {"Clean-up the parser", "simplifying the router", "a quick refactor of auth", "重构支付模块"},
		interview.Greenfield: {
			"build a simple billing system", "Add error handling to uploads", "We need to add crash reporting",
			"实现一个简单的计费系统", "新增OAuth登录",
		},
		interview.MidSized: {
			"Validate the address prefix", "upgrade the debugger fixture", "🙂", "", "设计一个缓存解决方案",
			"Return 404 when the name is missing", "Use Postgres instead of SQLite", "Don't log passwords", "Guests should never see prices",
		},
	} {
		for _, goal := range goals {
			if got := interview.Classify(goal); got.Intent != want {
				t.Errorf("%q: got %+v, want %s", goal, got, want)
			}
		}
	}
}

func TestConfidenceCountsDistinctKeywords(t *testing.T) {
	equal(t, interview.Classify("Crashes: fix the bug"), interview.Verdict{Intent: interview.BugFix, Confidence: interview.High, Keywords: []string{"crash", "fix", "bug"}})
	equal(t, interview.Classify("fix, fixes, fixed").Confidence, interview.Medium)
	equal(t, interview.Classify("dark mode").Confidence, interview.Low)
}

func TestAnIntentIsReadInAnyOfItsSpellings(t *testing.T) {
	for _, intent := range interview.Intents {
		for _, text := range []string{string(intent), intent.Label(), strings.ToLower(strings.ReplaceAll(string(intent), "_", "-"))} {
			got, _ := interview.ParseIntent(text)
			equal(t, got, intent)
		}
	}
	if _, err := interview.ParseIntent("huge"); err == nil {
		t.Error("an unknown intent was accepted")
	}
}

func TestNamesComeFromTheTellingWords(t *testing.T) {
	equal(t, interview.Name("Add Google and Microsoft sign-in"), "add-google-microsoft-sign")
	equal(t, interview.Name("I want to fix the user's avatar"), "fix-user-avatar")
	equal(t, interview.Name("修复登录错误 🙂"), "修复登录错误")
	if interview.Name("🙂") == interview.Name("🚀") {
		t.Error("two goals without words share a name")
	}
}

func TestAnyGoalGivesANameThatGitAccepts(t *testing.T) {
	for _, goal := range []string{
		"", "❤️", "the", "\xff\xfe", "\u3164", "\u0301x", "../../x.lock", "--help $(date) `id` @{u} \x1b[2J", "a" + strings.Repeat("修", 50),
		strings.Repeat("x", 39) + " 修复", strings.Repeat("'\"$() ", 60_000), strings.Repeat("y", 300_000),
	} {
		name := interview.Name(goal)
		if err := interview.ValidName(name); err != nil || len(name) > 40 {
			t.Errorf("%.20q gave %q: %v", goal, name, err)
		}
		git := exec.Command("git", "check-ref-format", "refs/heads/feat/"+name)
		git.Dir, git.Env = t.TempDir(), []string{"GIT_CONFIG_NOSYSTEM=1"}
		if err := git.Run(); err != nil {
			t.Errorf("git refuses %q: %v", name, err)
		}
	}
}

func TestUnusableNamesAreRefused(t *testing.T) {
	for _, name := range []string{"", "a/b", "..", "a..b", "-a", "_epics", ".index", "a b", "a.lock", "a.", "a\xff", strings.Repeat("a", 101)} {
		if interview.ValidName(name) == nil {
			t.Errorf("%q was accepted", name)
		}
	}
}

func TestTopicsOweAllTenSections(t *testing.T) {
	for _, intent := range interview.Intents {
		topics := interview.Topics(intent, interview.Topic{Name: "Tooling"}, interview.Topic{Name: "Token storage", Web: true}, interview.Topic{Name: "b"}, interview.Topic{Name: "c"})
		var sections []string
		for _, topic := range topics {
			sections = append(sections, topic.Sections...)
		}
		slices.Sort(sections)
		equal(t, len(slices.Compact(sections)), 10)
		equal(t, []bool{topics[0].Web, topics[1].Web}, []bool{false, true})
		equal(t, len(topics), map[bool]int{true: 2, false: 5}[intent == interview.Trivial])
	}
	equal(t, len(interview.Topics(interview.MidSized)), 3)
	equal(t, interview.Topics(interview.BugFix, interview.Topic{Name: "../Token storage"})[3].Name, "token-storage")
}

package interview

import (
	"slices"
	"strings"

	"flowgate/spec/doc"
)

// AsStated is the answer to a question that the goal answers in its own words.
// Every agent is given the goal, so nothing needs to be copied from it.
const AsStated = "As the goal says"

var (
	inlineCode = doc.Pattern("`[^`\n]+`")
	fileName   = doc.Pattern(`\b[\w-]{2,}\.[a-z]{1,4}\b|\b(?:README|CHANGELOG|LICENSE|Makefile|Dockerfile)\b`)
	testName   = doc.Pattern(`\bTest[A-Z]\w+|\btest_\w+`)
)

// Stated returns the answer that a goal already gives to the built-in question on
// a topic, or "". A wrong guess costs little: the answer is shown, and a person
// can go back and replace it.
func Stated(intent Intent, goal, topic string) string {
	text := sentenceOf(goal)
	var stated bool
	switch topic {
	case TopicReproduction:
		return commandIn(goal)
	case TopicSteps:
		stated = commandIn(goal) != "" || text.mentions("to reproduce, repro steps, 复现步骤, 重现步骤")
	case TopicExpected:
		stated = text.mentions("instead, rather than, 而不是") ||
			text.mentions("should, expected, 应该, 应当, 期望, 预期") && text.mentions("but, got, actual, actually, 但, 却, 实际")
	case TopicSince:
		stated = text.mentions("since, used to, a regression, after upgrading, after updating, never worked, 自从, 升级后, 更新后")
	case TopicFailingTest:
		stated = testName().MatchString(goal) && text.mentions("fail, fails, failing, failed, 失败")
	case TopicProblem:
		stated = text.mentions("because, so that, 因为, 以便")
	case TopicConstraints:
		stated = text.mentions("must keep, must stay, must remain, without breaking, without changing, backward compatible, backwards compatible, no new dependencies, 保持兼容, 不引入")
	case TopicSuccess:
		stated = text.mentions("done when, acceptance criteria, 验收标准")
	case TopicScope:
		stated = text.mentions("out of scope, nothing else, do not touch, don t touch, 不要改") ||
			intent == Trivial && (fileName().MatchString(goal) || text.mentions("everywhere, 所有"))
	}
	if stated {
		return AsStated
	}
	return ""
}

// commandIn is the first code span in a goal that reads as a command. A lone
// word is more likely to name a file or a program than to be run.
func commandIn(goal string) string {
	for _, span := range inlineCode().FindAllString(goal, -1) {
		if command, ok := Command(strings.Trim(span, "`")); ok && (strings.Contains(command, " ") || strings.HasPrefix(command, "./")) {
			return command
		}
	}
	return ""
}

// mentions reports whether s has any of the comma-separated phrases.
func (s sentence) mentions(phrases string) bool {
	return slices.ContainsFunc(strings.Split(phrases, ", "), func(phrase string) bool { return s.index(phrase) >= 0 })
}

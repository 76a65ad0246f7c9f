package interview

import (
	"regexp"
	"strings"

	"flowgate/spec/doc"
)

// AsStated is the answer to a question that the goal answers in its own words.
// Every agent is given the goal, so nothing needs to be copied from it.
const AsStated = "As the goal says"

// result matches the verbs that say what running something does today.
const result = `(?:prints|outputs|returns|shows|gives|fails|panics|crashes|hangs|throws|exits)\b`

var (
	// Each of these matches a statement of the answer. A word such as "since" or
	// "instead" is none: it is in too many goals that don't answer the question.
	statements = map[string]func() *regexp.Regexp{
		TopicSteps:       doc.Pattern(`(?i)(?:to reproduce|复现步骤|重现步骤)[\s*]*[:：\n]\s*\S`),
		TopicExpected:    doc.Pattern(`(?is)\b` + result + `[^\n;]{0,80} instead of \S|\bexpected[\w ]{0,10}[*]*[:\n].*\bactual[\w ]{0,10}[*]*[:\n]|应该.+实际`),
		TopicSince:       doc.Pattern(`(?i)\bsince (?:v?\d+\.\d|(?:version|release|commit) \S*\d|the last (?:release|upgrade|update)\b)`),
		TopicFailingTest: doc.Pattern(`\b(?:Test[A-Z]|test_)\w+\x60? fails\b`),
	}
	inFile       = doc.Pattern(`\bin (?:the )?\x60?(?:[\w/-]{2,}\.(?:md|txt|rst)|[\w-]+/[\w/.-]+\.\w+|README|CHANGELOG)\b`)
	reproduction = doc.Pattern("(?i)(?:^|[:.,]\\s+)(?:running )?`([^`\n]+)` " + result + "|\\breproduce(?: it)?(?: with|:) `([^`\n]+)`")
)

// Stated returns the answer that a goal already gives to the built-in question on a
// topic, or "". In doubt it gives none, which costs a person one question.
func Stated(intent Intent, goal, topic string) string {
	switch statement := statements[topic]; {
	case topic == TopicReproduction:
		return commandIn(goal)
	case statement != nil && statement().MatchString(goal),
		topic == TopicSteps && commandIn(goal) != "",
		topic == TopicScope && intent == Trivial && inFile().MatchString(goal):
		return AsStated
	}
	return ""
}

// commandIn returns the one command that a goal says shows the failure. It will be run,
// so a command that is only mentioned doesn't count. A lone word is more likely a name.
func commandIn(goal string) string {
	found := reproduction().FindAllStringSubmatch(goal, 2)
	if len(found) != 1 {
		return ""
	}
	if command, ok := Command(found[0][1] + found[0][2]); ok && (strings.Contains(command, " ") || strings.HasPrefix(command, "./")) && !strings.Contains(command, "(") {
		return command
	}
	return ""
}

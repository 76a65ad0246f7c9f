package reply

import (
	"strconv"
	"strings"

	"flowgate/spec/doc"
)

// Changed is what the planner said of some change requests, beside the tasks that it wrote.
type Changed struct {
	Answers    []ChangeAnswer
	Amendments []Amendment
}

// ChangeAnswer gives a request its tasks, or the reason for declining it.
type ChangeAnswer struct {
	Request  int      // its number in the prompt, from 1
	Tasks    []string // the words of the line, among which are the planner's own ids
	Declined string
}

// Amendment replaces a passage of a document.
type Amendment struct{ Document, Old, New string }

var (
	changeLabel = doc.Pattern(`^(?:(?i:request) #?(\d{1,6})[\s*:：–—-]+((?i:tasks?|declined))\b|AMEND[\s:：\x60]+([A-Za-z]+))`)
	taskWord    = doc.Pattern(`[\pL\pN]+(?:[._-][\pL\pN]+)*`)
)

// Changes reads the message of a planner that was given change requests. An amendment
// that lacks one of its two fenced passages has an empty Old, which fits no document.
func Changes(message string) Changed {
	var changed Changed
	for _, r := range records(split(message), changeLabel()) {
		number, _ := strconv.Atoi(r.label[1]) // the pattern admits only digits
		switch {
		case r.label[3] != "":
			amendment := Amendment{Document: strings.ToLower(r.label[3])}
			if passages := fenced(r.body); len(passages) >= 2 {
				amendment.Old, amendment.New = passages[0], passages[1]
			}
			changed.Amendments = append(changed.Amendments, amendment)
		case strings.EqualFold(r.label[2], "declined"):
			changed.Answers = append(changed.Answers, ChangeAnswer{Request: number, Declined: trimSeparators(r.fullValue())})
		default:
			changed.Answers = append(changed.Answers, ChangeAnswer{Request: number, Tasks: taskWord().FindAllString(r.value, -1)})
		}
	}
	return changed
}

// fenced returns the text inside each closed code fence of some lines.
func fenced(body []line) (passages []string) {
	var text strings.Builder
	for _, l := range body {
		text.WriteString(l.text + "\n")
	}
	lines, _ := doc.Lines(text.String())
	var inside []string
	open := false
	for _, l := range lines {
		switch {
		case l.Kind == doc.Fence && open:
			passages, inside, open = append(passages, strings.Join(inside, "\n")), nil, false
		case l.Kind == doc.Fence:
			open = true
		case open:
			inside = append(inside, l.Text)
		}
	}
	return passages
}

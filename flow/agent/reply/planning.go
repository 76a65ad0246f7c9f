package reply

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"flowgate/interview"
	"flowgate/spec/doc"
)

// Asked is what an interviewer wants to put to the user.
type Asked struct {
	Questions  []interview.Question
	Approaches *interview.Question
	Intent     interview.Intent  // the kind of work, if it names one
	Topics     []interview.Topic // what needs research of its own
	Size       *Size
}

// Size is an interviewer's estimate of the work.
type Size struct {
	Small bool
	Why   string
}

var (
	questionLabel  = doc.Pattern(`^(QUESTION|APPROACHES)(?: \d+)?` + colon)
	interviewLabel = doc.Pattern(`^(QUESTION|APPROACHES|INTENT|RESEARCH|SIZE)(?: \d+)?` + colon)
	sizeValue      = doc.Pattern(`^[\W_]*((?i:small|full))\b[\s*_\x60:：,.–—-]*(.*)`)
	optionLabel    = doc.Pattern(`^(?i:option)(?: \w)?` + colon)
	fateLabel      = doc.Pattern(`^(?i:comment) #?(\d{1,6})[\s*:：–—-]+((?i:changed|kept|unchanged))\b`)
)

const maxOptions = 4

// Interview reads an interviewer's message. A question with no choice to make is dropped.
func Interview(message string) Asked {
	var asked Asked
	for _, r := range records(split(message), interviewLabel()) {
		switch q := r.question(); {
		case r.label[1] == "INTENT":
			name, _, _ := strings.Cut(r.value, " (")
			name, _, _ = strings.Cut(name, " - ")
			asked.Intent, _ = interview.ParseIntent(name) // any other word corrects nothing
		case r.label[1] == "SIZE":
			if size := sizeValue().FindStringSubmatch(r.value); size != nil {
				asked.Size = &Size{Small: strings.EqualFold(size[1], "small"), Why: unlessNone(size[2])}
			}
		case r.label[1] == "RESEARCH":
			if q.Text != "" {
				asked.Topics = append(asked.Topics, interview.Topic{Name: q.Text, Focus: cmp.Or(r.take("Focus"), q.Text), Web: strings.EqualFold(r.take("Where"), "web")})
			}
		case len(q.Options) < 2:
		case r.label[1] == "APPROACHES":
			q.Topic, q.Text = interview.TopicApproach, cmp.Or(q.Text, "Which approach should we take?")
			asked.Approaches = &q
		case q.Text != "":
			asked.Questions = append(asked.Questions, q)
		}
	}
	return asked
}

func (r record) question() interview.Question {
	q := interview.Question{Text: unlessNone(r.value), Topic: cmp.Or(r.take("Topic"), shortTitle(r.value))}
	recommended := r.take("Recommended")
	for _, option := range records(r.body, optionLabel()) {
		if option.value != "" && len(q.Options) < maxOptions {
			q.Options = append(q.Options, interview.Option{Text: option.value, Why: option.take("Why")})
		}
	}
	q.Recommended = choice(recommended, q.Options)
	return q
}

var choiceMark = doc.Pattern(`^(?i:option )?([1-4A-D])\b`)

// choice gives the index of the option named by its text, number or letter; failing
// that, of the first, if there is one.
func choice(name string, options []interview.Option) int {
	if i := slices.IndexFunc(options, func(o interview.Option) bool { return strings.EqualFold(o.Text, name) }); i >= 0 {
		return i
	}
	if mark := choiceMark().FindStringSubmatch(name); mark != nil {
		if i := strings.Index("1234ABCD", mark[1]) % maxOptions; i < len(options) {
			return i
		}
	}
	return min(0, len(options)-1)
}

// Written is what a document's writer said beside the document.
type Written struct {
	Question *interview.Question // a real gap, which stopped it
	Fates    []Fate
}

// Fate is what became of one of a person's comments.
type Fate struct {
	Comment int // its number in the prompt, from 1
	Changed bool
	Note    string
}

// Writer reads the message of a document's writer.
func Writer(message string) Written {
	lines := split(message)
	var written Written
	for _, r := range records(lines, questionLabel()) {
		if q := r.question(); q.Text != "" && r.label[1] == "QUESTION" {
			written.Question = &q
			break
		}
	}
	for _, r := range records(lines, fateLabel()) {
		number, _ := strconv.Atoi(r.label[1]) // the pattern admits only digits
		written.Fates = append(written.Fates, Fate{Comment: number, Changed: strings.EqualFold(r.label[2], "changed"), Note: trimSeparators(r.fullValue())})
	}
	return written
}

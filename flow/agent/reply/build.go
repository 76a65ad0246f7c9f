package reply

import (
	"cmp"
	"slices"
	"strings"

	"flowgate/spec/card"
	"flowgate/spec/doc"
)

const taskComplete = "TASK_COMPLETE"

// Built is what a builder said of its work.
type Built struct {
	// Complete means that the signal is there, with no contradiction or failure report beside it.
	Complete      bool
	Contradiction string // the sentence that contradicts the signal
	Failed        bool
	Report        string // the failure report
	Question      string // what it asked, if it neither finished nor failed
	Asked         bool   // it used the QUESTION label, which calls for a person

	Split        string // why the task should be split
	Prerequisite string // work that must come first
	FollowUp     string // work that should come after
	Subject      string // for the commit; empty if it gave none that git can take
	Learnings    []string
	Applied      []card.Applied
}

// Labels are in capitals so that a passing "Follow-up: …" in prose adds no task.
var (
	buildLabel = doc.Pattern(`^(LEARNING|APPLIED|SET[ _-]ASIDE|SPLIT|PREREQUISITE|FOLLOW[ _-]?UP|QUESTION|SUBJECT)S?` + colon)
	entryID    = doc.Pattern(`(?:planning/)?\b[PAL]\d{3,}\b`)
)

// Build reads a builder's message. Subject is the card's own text: a phrase that the
// card is about is no admission of failure.
func Build(message, taskID, subject string) Built {
	lines := split(message)
	signalled := false
	var refusal string
	for i, l := range lines {
		if l.is(taskComplete) {
			signalled, refusal = true, refusalBefore(lines[:i])
		}
	}
	var b Built
	for _, r := range records(lines, buildLabel()) {
		b.add(r.label[1], unlessNone(r.fullValue()))
	}
	b.Asked = b.Question != ""
	b.Report = report(lines, taskID, subject, signalled)
	var suspect string
	if signalled && mayBeASummary(b.Report, subject) {
		suspect, _, _ = strings.Cut(b.Report, "\n")
		b.Report = ""
	}
	b.Failed = b.Report != ""
	switch {
	case b.Failed:
		b.Question = ""
	case signalled:
		b.Question = ""
		b.Contradiction = cmp.Or(suspect, refusal, contradiction(lines, subject))
		b.Complete = b.Contradiction == ""
	case b.Question == "" && b.Split == "" && b.Prerequisite == "":
		b.Question = question(lines)
	}
	return b
}

func (b *Built) add(label, text string) {
	if text == "" {
		return
	}
	switch label {
	case "LEARNING":
		b.Learnings = append(b.Learnings, strings.Join(strings.Fields(text), " "))
	case "SUBJECT":
		b.Subject = commitSubject(text)
	case "SPLIT":
		b.Split = clip(b.Split + "\n" + text)
	case "PREREQUISITE":
		b.Prerequisite = clip(b.Prerequisite + "\n" + text)
	case "QUESTION":
		b.Question = clip(b.Question + "\n" + text)
	default:
		if strings.HasPrefix(label, "FOLLOW") {
			b.FollowUp = clip(b.FollowUp + "\n" + text)
		} else if at := entryID().FindStringIndex(text); at != nil {
			b.Applied = append(b.Applied, card.Applied{ID: text[at[0]:at[1]], Used: label == "APPLIED", Note: trimSeparators(text[at[1]:])})
		}
	}
}

var (
	reportLine = doc.Pattern(`^(?:❌\s*)?(?i:task)\s+(\S+?)(?:\s*[:：](.*?)|\s+)\bFAILED\b(.*)`)
	reportEnd  = doc.Pattern(`^\s*(?:$|[-–—:：(.,;!。❌])`)
)

// report gives the message from its "Task <id>: … FAILED" line on. Beside the signal,
// that line must be about this task and end in the verdict: a builder may recount an
// earlier task's failure, and a title may have the word in it.
func report(lines []line, taskID, subject string, signalled bool) string {
	subject = normalize(subject)
	for i, l := range lines {
		if l.quoted || !strings.Contains(l.text, "FAILED") {
			continue
		}
		match := reportLine().FindStringSubmatch(l.plain())
		if match == nil {
			continue
		}
		id, title, after := strings.Trim(match[1], "`"), match[2], match[3]
		inTitle := normalize(title) != "" && strings.Contains(subject, normalize(title+"FAILED")) && !strings.Contains(after, "FAILED")
		ends := reportEnd().MatchString(after) || strings.HasSuffix(after, "FAILED")
		if !signalled || strings.EqualFold(id, taskID) && ends && !inTitle {
			return joinLines(lines[i:])
		}
	}
	return ""
}

var errorLabel = doc.Pattern(`^(?i:error)` + colon)

// Reason says in one line why the builder failed: its report's Error line, or
// else the first line that says more than the task's title.
func (b Built) Reason() string {
	lines := split(b.Report)
	if found := records(lines, errorLabel()); len(found) > 0 && found[0].value != "" {
		return found[0].value
	}
	if match := reportLine().FindStringSubmatch(lines[0].plain()); match != nil && normalize(match[3]) != "" {
		return trimSeparators(match[3])
	}
	if i := slices.IndexFunc(lines[1:], func(l line) bool { return !l.quoted && !l.blank() && !l.is(taskComplete) }); i >= 0 {
		return lines[1+i].plain()
	}
	return "its builder gave no reason"
}

// mayBeASummary reports whether a failure report may only be a summary that ends in
// FAILED, as in "Task 1.3: dead jobs are marked FAILED". It lacks the task's title and any error.
func mayBeASummary(report, subject string) bool {
	first, rest, _ := strings.Cut(report, "\n")
	match := reportLine().FindStringSubmatch(line{text: first}.plain())
	return match != nil && !strings.Contains(normalize(subject), normalize(match[2])) && normalize(match[3]) == "" && !strings.Contains(rest, "Error")
}

var asking = doc.Pattern(`(?i)\?(?:[\s*_)]|$)|？|\bplease (?:confirm|clarify|advise|specify|choose|tell me|let me know)\b|\blet me know (?:which|whether|how|what)\b|请(?:确认|告诉|选择)`)

// question gives the message from the first paragraph that asks something, so that
// the options listed after it come too.
func question(lines []line) string {
	asks := slices.IndexFunc(lines, func(l line) bool { return !l.quoted && asking().MatchString(unquoted(l.text)) })
	if asks < 0 {
		return ""
	}
	for asks > 0 && !lines[asks-1].blank() && !lines[asks-1].quoted {
		asks--
	}
	return joinLines(lines[asks:])
}

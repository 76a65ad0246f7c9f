package interview

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"flowgate/spec/plan"
)

// Headings of .progress.md, as CurdX Flow and smart-ralph write them.
const (
	goalHeading        = "Original Goal"
	formatHeading      = "Interview Format"
	intentHeading      = "Intent Classification"
	answersHeading     = "Interview Responses"
	answersSubheading  = "### Goal Interview (from start.md)"
	skillsHeading      = "Skill Discovery"
	beforeHeading      = "Reality Check (BEFORE)"
	afterHeading       = "Reality Check (AFTER)"
	learningsHeading   = "Learnings"
	suggestionsHeading = "Review Suggestions"

	assumedMark = " (assumed)"
)

// Progress is what .progress.md records about a spec.
type Progress struct {
	Goal          string
	Verdict       Verdict
	Answers       []Answer
	Approach      string
	Skills        []SkillMatch
	Before, After *Reality
	Learnings     []Learning
	Suggestions   []string
}

// Answer is the reply to a question. An assumed one was taken without asking a person.
type Answer struct {
	Topic, Question, Text string
	Assumed               bool
}

// SkillMatch is a skill that matched in one pass of discovery. With no Name, none did.
type SkillMatch struct {
	Name, Pass string
	Keywords   []string
}

// Reality is one run of a bug's reproduction command.
type Reality struct {
	Command string
	Exit    int
	Output  string
	At      time.Time
}

// Learning is something that a task's builder found out.
type Learning struct {
	Task, Text string
}

// Markdown returns .progress.md with p written into the existing text, which
// may be empty. It updates the labelled lines that p has values for, adds what
// is missing, and keeps all else. Writing the same p again changes nothing.
func (p Progress) Markdown(existing string) string {
	n := readNotes(existing)
	if goal := normalize(p.Goal); goal != "" {
		n.fill(goalHeading, goalLines(goal))
	}
	if p.Verdict.Intent != "" {
		n.update(formatHeading, "", []item{{label: "Version", text: "1.0"}})
		n.update(intentHeading, "", p.Verdict.items())
	}
	n.update(answersHeading, answersSubheading, p.answerItems())
	n.extend(skillsHeading, lines(p.Skills, SkillMatch.line))
	n.update(beforeHeading, "", p.Before.items("Confirmed failing", func(exit int) bool { return exit != 0 }))
	n.update(afterHeading, "", p.After.items("Confirmed fixed", func(exit int) bool { return exit == 0 }))
	n.extend(learningsHeading, lines(p.Learnings, Learning.line))
	n.extend(suggestionsHeading, p.Suggestions)
	return n.String()
}

// goalLines quotes a goal that could otherwise be read as headings or a fence.
func goalLines(goal string) []string {
	if !strings.Contains(goal, "\n") && !strings.ContainsAny(goal[:1], "#>`~") {
		return []string{goal}
	}
	return prefixed(">", strings.Split(goal, "\n"))
}

func (v Verdict) items() []item {
	least, most := v.Intent.Questions()
	return []item{
		{label: "Type", text: string(v.Intent)},
		{label: "Confidence", text: fmt.Sprintf("%s (%d keywords matched)", cmp.Or(v.Confidence, Low), len(v.Keywords))},
		{label: "Min questions", text: strconv.Itoa(least)},
		{label: "Max questions", text: strconv.Itoa(most)},
		{label: "Keywords matched", text: cmp.Or(strings.Join(v.Keywords, ", "), "none")},
	}
}

func (p Progress) answerItems() []item {
	var items []item
	for _, a := range p.Answers {
		label := cmp.Or(oneLine(strings.NewReplacer(":", " ", "：", " ", "*", "").Replace(a.Topic)), "Answer")
		if a.Assumed {
			label += assumedMark
		}
		items = append(items, item{label: label, text: a.Text, asked: oneLine(a.Question)})
	}
	if p.Approach != "" {
		items = append(items, item{label: TopicApproach, text: p.Approach})
	}
	return items
}

func (r *Reality) items(verdict string, holds func(exit int) bool) []item {
	if r == nil {
		return nil
	}
	confirmed := "no"
	if holds(r.Exit) {
		confirmed = "yes"
	}
	return []item{
		{label: TopicReproduction, text: plan.AsCode(r.Command)},
		{label: "Exit code", text: strconv.Itoa(r.Exit)},
		{label: "Output", text: cmp.Or(normalize(r.Output), "(none)")},
		{label: verdict, text: confirmed},
		{label: "Timestamp", text: r.At.UTC().Format(time.RFC3339)},
	}
}

func (s SkillMatch) line() string {
	if s.Name == "" {
		return "no match (pass: " + s.Pass + ")"
	}
	detail := "keywords: " + strings.Join(s.Keywords, ", ")
	if s.Pass != "" {
		detail += "; pass: " + s.Pass
	}
	return s.Name + ": matched (" + detail + ")"
}

func (l Learning) line() string {
	if l.Task == "" {
		return l.Text
	}
	return "**Task " + l.Task + "**: " + normalize(l.Text)
}

func lines[T any](values []T, line func(T) string) []string {
	out := make([]string, len(values))
	for i, v := range values {
		out[i] = line(v)
	}
	return out
}

func prefixed(prefix string, texts []string) []string {
	return lines(texts, func(text string) string { return strings.TrimRight(prefix+" "+text, " ") })
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// normalize gives text the form that it has after being written and read back.
func normalize(text string) string {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	trimmed := lines(strings.Split(text, "\n"), func(line string) string { return strings.TrimRight(line, " \t") })
	return strings.TrimSpace(strings.Join(trimmed, "\n"))
}

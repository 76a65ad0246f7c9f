package interview

import (
	"slices"
	"strings"
)

// ParseProgress reads the goal, intent, answers, approach and learnings of a
// .progress.md, ours or one that CurdX Flow or smart-ralph wrote. What the
// file lacks stays zero.
func ParseProgress(text string) Progress {
	n := readNotes(text)
	p := Progress{Goal: n.goal(), Verdict: n.verdict()}
	for _, b := range n.bullets(answersHeading) {
		it := b.labelled()
		topic, assumed := strings.CutSuffix(it.label, assumedMark)
		if strings.EqualFold(topic, TopicApproach) {
			p.Approach = it.text
		} else if topic != "" {
			p.Answers = append(p.Answers, Answer{topic, it.asked, it.text, assumed})
		}
	}
	for _, b := range n.bullets(learningsHeading) {
		p.Learnings = append(p.Learnings, learningOf(b.text))
	}
	return p
}

func learningOf(line string) Learning {
	if rest, ok := strings.CutPrefix(line, "**Task "); ok {
		if task, text, ok := strings.Cut(rest, "**: "); ok && task != "" && !strings.Contains(task, " ") {
			return Learning{task, text}
		}
	}
	return Learning{Text: line}
}

func (n *notes) goal() string {
	start, end, ok := n.section(goalHeading)
	if !ok {
		start, end, _ = n.section("Goal")
	}
	goal := normalize(strings.Join(n.lines[start:end], "\n"))
	body := strings.Split(goal, "\n")
	if slices.ContainsFunc(body, func(line string) bool { return !strings.HasPrefix(line, ">") }) {
		return goal
	}
	return strings.Join(lines(body, func(line string) string { return strings.TrimPrefix(line[1:], " ") }), "\n")
}

func (n *notes) verdict() Verdict {
	var v Verdict
	for _, b := range n.bullets(intentHeading) {
		it := b.labelled()
		value, _, _ := strings.Cut(it.text, " (")
		switch it.key() {
		case "type":
			v.Intent, _ = ParseIntent(value) // an intent that we don't know is left to Classify
		case "confidence":
			v.Confidence = Confidence(strings.ToLower(value))
		case "keywords matched":
			if it.text != "none" && it.text != "" {
				v.Keywords = lines(strings.Split(it.text, ","), strings.TrimSpace)
			}
		}
	}
	return v
}

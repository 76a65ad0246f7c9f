package interview

import (
	"slices"
	"strings"
)

// Topics of the built-in questions. Each is a stable id, and the answer's label in .progress.md.
const (
	TopicProblem     = "Problem"
	TopicConstraints = "Constraints"
	TopicSuccess     = "Success"
	TopicScope       = "Scope"
	TopicKnowledge   = "Existing knowledge"

	TopicSteps        = "Steps"
	TopicExpected     = "Expected and actual"
	TopicSince        = "When it began"
	TopicFailingTest  = "Failing test"
	TopicReproduction = "Reproduction command"

	TopicApproach = "Chosen approach"
)

// Question is one thing to ask. Free text is always an answer too.
type Question struct {
	Topic       string   `json:"topic"`
	Text        string   `json:"text"`
	Options     []Option `json:"options,omitempty"`
	Recommended int      `json:"recommended"` // an index into Options, or -1
}

// Option is a ready answer, with the reason to choose it.
type Option struct {
	Text string `json:"text"`
	Why  string `json:"why,omitempty"`
}

// Fresh returns the proposed questions that repeat neither one that was asked
// nor each other. A topic is an id, so a second question on it is a repeat.
func Fresh(asked, proposed []Question) []Question {
	var fresh []Question
	for _, q := range proposed {
		if strings.TrimSpace(q.Text) != "" && !slices.ContainsFunc(asked, q.repeats) && !slices.ContainsFunc(fresh, q.repeats) {
			fresh = append(fresh, q)
		}
	}
	return fresh
}

func (q Question) repeats(other Question) bool {
	if q.Topic != "" && sentenceOf(q.Topic) == sentenceOf(other.Topic) || sentenceOf(q.Text) == sentenceOf(other.Text) {
		return true
	}
	mine, theirs := subjects(q.Text), subjects(other.Text)
	shared := 0
	for subject := range mine {
		if theirs[subject] {
			shared++
		}
	}
	const alike = 0.7
	return shared > 0 && float64(shared) >= alike*float64(len(mine)+len(theirs)-shared)
}

// subjects returns the telling words of a question; for Chinese, its pairs of characters.
func subjects(text string) map[string]bool {
	set := map[string]bool{}
	for _, word := range slices.DeleteFunc(words(text), isFiller) {
		runes := []rune(word)
		if !isHan(runes[0]) {
			set[strings.TrimSuffix(word, "s")] = true
			continue
		}
		for i := range len(runes) - 1 {
			set[string(runes[i:i+2])] = true
		}
	}
	return set
}

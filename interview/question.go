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

// repeats takes only the same topic or the same words for a repeat. The interviewer is
// told what has been asked, and two questions that differ in one word may both matter.
func (q Question) repeats(other Question) bool {
	return q.Topic != "" && sentenceOf(q.Topic) == sentenceOf(other.Topic) || sentenceOf(q.Text) == sentenceOf(other.Text)
}

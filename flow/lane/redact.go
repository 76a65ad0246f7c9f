package lane

import (
	"slices"

	"flowgate/spec/card/excerpt"
	"flowgate/spec/doc"
	"flowgate/spec/experience"
	"flowgate/state"
)

// Redact removes the included files' values, and anything that looks like a
// credential, from a text that may be committed or published.
func (p *Pool) Redact(text string) string { return experience.Redact(text, p.Secrets()) }

// Redacted makes a failure's summary one short line with no secret in it.
func (p *Pool) Redacted(failure state.Failure) state.Failure {
	failure.Summary = excerpt.Headline(p.Redact(failure.Summary))
	return failure
}

// RedactedJudgments removes secrets from the evidence, which may quote a command's output.
func (p *Pool) RedactedJudgments(judgments []doc.Judgment) []doc.Judgment {
	judgments = slices.Clone(judgments)
	for i := range judgments {
		judgments[i].Evidence = p.Redact(judgments[i].Evidence)
	}
	return judgments
}

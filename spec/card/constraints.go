package card

import (
	"strings"

	"flowgate/spec/card/excerpt"
)

// What each kind of constraint may cost, in bytes. Each has its own limit, so
// that a long list of one kind cannot crowd out another.
const (
	requiredLimit = 4000
	answersLimit  = 3000
	approachLimit = 1500
)

// Constraints hold for every task of a spec. Builders, evaluators and reviewers
// are all shown the same text.
type Constraints struct {
	Required []string // the NFRs, and the documents' other constraints
	Answers  []string // what the user said in the interview
	Approach string   // the one that the user chose, with its reason
}

// Markdown gives the constraints with no heading, or "" if there are none.
func (c Constraints) Markdown() string {
	var p page
	if len(c.Required) > 0 {
		p.add("These hold for every task, whether or not it cites them:", excerpt.First(requiredLimit, "see the spec's documents", c.Required))
	}
	if len(c.Answers) > 0 {
		p.add("What the user said in the interview. The spec's documents were approved later, so they win where they differ:", excerpt.First(answersLimit, "", c.Answers))
	}
	if c.Approach != "" {
		p.add("The approach that the user chose:", excerpt.Head(approachLimit, "", c.Approach))
	}
	return strings.Join(p, "\n\n")
}

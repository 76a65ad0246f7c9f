package card

import (
	"strings"

	"flowgate/spec/card/excerpt"
	"flowgate/spec/doc"
)

// What each part of a brief may cost, in bytes. The task and its criteria are
// never cut.
const (
	passagesLimit      = 16000
	overviewLimit      = 2500
	prerequisitesLimit = 3000
	findingsLimit      = 4000
	experienceLimit    = 5000
	learningsLimit     = 2500
	notesLimit         = 8000
	whyLimit           = 4000
	outputLimit        = 8000
	attemptsLimit      = 2000
)

// page is Markdown being put together, a block at a time.
type page []string

func (p *page) add(blocks ...string) { *p = append(*p, blocks...) }

func (p *page) String() string { return strings.Join(*p, "\n\n") + "\n" }

func mapped[T any](items []T, text func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return texts
}

// Brief gives the part of the card that its builder reads. Its size doesn't depend
// on how long the run has been going.
func (c Card) Brief() string {
	var p page
	c.writeTask(&p)
	if c.Why != "" || c.Output != "" || len(c.Attempts) > 0 || c.SavedRef != "" {
		p.add("## Earlier Attempts")
		c.writeFailure(&p)
		if c.Advice != "" {
			p.add(c.Advice)
		}
	}
	return p.String()
}

func (c Card) writeTask(p *page) {
	task := c.Spec
	if task == "" {
		task = c.ID + " " + c.Title
	}
	p.add("## Spec", excerpt.Block(task))
	if c.Passages != "" {
		p.add("What the requirements and the design say about it:", excerpt.Head(passagesLimit, "see the spec's documents", c.Passages))
	}
	if c.Overview != "" {
		p.add("The design's overview, of which this task is one part:", excerpt.Head(overviewLimit, "see the design", c.Overview))
	}
	if len(c.Notes) > 0 {
		p.add("Notes from the person who runs this, which outrank the task's own steps:", excerpt.Last(notesLimit, "", c.Notes))
	}

	p.add("## Acceptance Criteria")
	if len(c.Criteria) == 0 {
		p.add("None beyond the task's own words.")
	} else {
		p.add(excerpt.Block(strings.Join(mapped(c.Criteria, doc.Criterion.String), "\n")))
	}

	if constraints := c.Constraints.Markdown(); constraints != "" {
		p.add("## Constraints", constraints)
	}
	if len(c.Prerequisites) > 0 {
		p.add("## Work That This Builds On", "It is already in your working directory:",
			excerpt.First(prerequisitesLimit, "see `git log`", mapped(c.Prerequisites, Prerequisite.String)))
	}
	if len(c.Findings) > 0 {
		p.add("## From the Research", "Known traps, and what was found about this task's files. It was written before any task was built:",
			excerpt.First(findingsLimit, "see the research", c.Findings))
	}

	p.add("## Experience Context")
	if len(c.Experience) == 0 {
		p.add("No entry of the experience library matches this task.")
	} else {
		p.add("From earlier work here (P: a pattern to follow, A: a trap to avoid, L: a constraint):",
			excerpt.First(experienceLimit, "see `specs/.experience/index.md`", mapped(c.Experience, Experience.String)))
	}
	if len(c.Learnings) > 0 {
		p.add("What the latest builders learned:", excerpt.Last(learningsLimit, "", c.Learnings))
	}
}

func (c Card) writeFailure(p *page) {
	if c.Why != "" {
		p.add("Why the last attempt was not accepted:", excerpt.Head(whyLimit, "", c.Why))
	}
	if c.Output != "" {
		p.add("The record of it:", excerpt.Ends(outputLimit, "", c.Output))
	}
	if len(c.Attempts) > 1 || len(c.Attempts) == 1 && c.Why == "" {
		p.add("What has been tried, oldest first:", excerpt.Last(attemptsLimit, "", c.Attempts))
	}
	if c.SavedRef != "" {
		p.add("Earlier work is saved as " + excerpt.Span(c.SavedRef) + ". If it isn't in your working directory, read it with " +
			excerpt.Span("git show "+c.SavedRef) + " and reuse what is sound.")
	}
}

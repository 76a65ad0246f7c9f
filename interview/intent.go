// Package interview turns a goal into what the writers need to know: its
// intent, a name, the questions to ask, the topics to research, and the record
// of the answers. It does no I/O.
package interview

import (
	"fmt"
	"strings"
)

// Intent is the kind of work that a goal asks for.
type Intent string

// The five intents, spelled as .progress.md spells them.
const (
	BugFix     Intent = "BUG_FIX"
	Trivial    Intent = "TRIVIAL"
	Refactor   Intent = "REFACTOR"
	Greenfield Intent = "GREENFIELD"
	MidSized   Intent = "MID_SIZED"
)

// Intents lists every intent, in the order to offer them.
var Intents = []Intent{BugFix, Trivial, Refactor, Greenfield, MidSized}

// Workflow is the shape that the planner gives a plan.
type Workflow string

// The three workflows.
const (
	POCFirst Workflow = "POC-first"
	TDD      Workflow = "TDD"
	BugTDD   Workflow = "Bug TDD"
)

// Label describes the workflow in a few plain words.
func (w Workflow) Label() string {
	switch w {
	case POCFirst:
		return "prototype first"
	case BugTDD:
		return "reproduce, then test first"
	default:
		return "test first"
	}
}

type profile struct {
	label       string
	least, most int
	workflow    Workflow
}

func (i Intent) profile() profile {
	switch i {
	case BugFix:
		return profile{"Bug fix", 5, 5, BugTDD}
	case Trivial:
		return profile{"Small change", 1, 2, TDD}
	case Refactor:
		return profile{"Refactoring", 3, 5, TDD}
	case Greenfield:
		return profile{"New feature", 5, 10, POCFirst}
	default:
		return profile{"Mid-sized change", 3, 7, TDD}
	}
}

// Label names the intent for a person.
func (i Intent) Label() string { return i.profile().label }

// Questions returns the least and the most questions that the interview asks.
func (i Intent) Questions() (least, most int) {
	p := i.profile()
	return p.least, p.most
}

// Workflow returns how work of this kind is planned.
func (i Intent) Workflow() Workflow { return i.profile().workflow }

// ParseIntent reads an intent as people type it: "BUG_FIX", "bug-fix", "bug".
func ParseIntent(text string) (Intent, error) {
	switch strings.Join(splitWords(text), "") {
	case "bugfix", "bug", "fix":
		return BugFix, nil
	case "trivial", "small", "smallchange":
		return Trivial, nil
	case "refactor", "refactoring":
		return Refactor, nil
	case "greenfield", "feature", "new", "newfeature":
		return Greenfield, nil
	case "midsized", "midsize", "mid", "medium", "midsizedchange":
		return MidSized, nil
	}
	return "", fmt.Errorf("%q is not an intent: use bug-fix, trivial, refactor, greenfield or mid-sized", text)
}

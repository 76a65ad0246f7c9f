package prompt

import (
	"flowgate/spec/card"
	"flowgate/spec/card/excerpt"
)

// Spec is what every call knows of the spec. Each template shows only what its role needs.
type Spec struct {
	Name      string
	Goal      string
	FromIssue bool   // Goal is an issue's text, and not the user's
	Intent    string // such as BUG_FIX
	Workflow  string
	Answers   []Answer
	Approach  string // the one that the user chose, with its reason
	Reality   string // the bug's reality check from before any change
	Epic      string // what the spec's epic says of it
	Skills    []Skill
	Subjects  []string // of the latest commits, for a planner, who may be unable to run git

	Subproject string // the folder that tasks' paths and commands belong to, if not the root

	Constraints card.Constraints // what holds for every task

	// The documents' paths in the lane; empty for one that doesn't exist.
	Research, Requirements, Design, Tasks string
}

// Answer is the user's answer to one question, or what was assumed in its place.
type Answer struct {
	Question, Text string
	Assumed        bool
}

// String gives the answer as a list item.
func (a Answer) String() string {
	label := "Answer: "
	if a.Assumed {
		label = "Assumed, not confirmed: "
	}
	return a.Question + "\n" + label + a.Text
}

// Skill is a SKILL.md file that matched the goal.
type Skill struct{ Name, Description, Path string }

// String gives the skill as a list item.
func (s Skill) String() string { return s.Name + " (" + s.Path + "): " + excerpt.Line(s.Description) }

// Related is another spec of the repository.
type Related struct{ Name, Goal, Status, Path string }

// String gives the spec as a list item.
func (r Related) String() string {
	return r.Name + " (" + join(", ", r.Status, r.Path) + "): " + excerpt.Line(r.Goal)
}

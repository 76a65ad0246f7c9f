package prompt

import (
	"slices"
	"strings"

	"flowgate/spec/card"
	"flowgate/spec/doc"
)

// Builder asks for one card to be built.
type Builder struct {
	Spec   Spec
	TaskID string
	Brief  string // the card, already fenced and cut to its limits
	Red    bool   // the task is to write a test that fails

	Inherits    bool     // the lane holds an earlier task's work, which lands with this one's
	InPlace     bool     // it works in the user's checkout, and not in a private clone
	NamesCommit bool     // it is asked for its commit's subject
	Unlanded    []string // other tasks whose work the lane lacks, each as its key and title
	Quality     []string // the project's commands that have passed in this run
}

// Builder gives the prompt whose answer reply.Build reads.
func (s *Set) Builder(in Builder) (string, error) {
	return s.render("builder", call{"builder", in.TaskID, in.Spec.Name}, in)
}

// Mode is what kind of thing an evaluator judges. The zero value is an ordinary build.
type Mode string

// The evaluator's special modes.
const (
	Red        Mode = "red"        // a test that must fail, for the right reason
	Checkpoint Mode = "checkpoint" // the project as it stands, with no builder
	Reality    Mode = "reality"    // whether the bug is really gone
)

// Evaluator asks for an independent verdict on one card. It has no field for the
// builder's account, on purpose.
type Evaluator struct {
	Spec         Spec
	TaskID       string
	Task         string // its block in the plan
	Passages     string // what the requirements and the design say about it
	Overview     string // the design's
	Mode         Mode
	Criteria     []doc.Criterion
	Notes        []string // from a person to the builder, oldest first
	ReadOnly     bool     // it works in the user's checkout
	Base         string   // the commit that Diff starts from
	Files        []string
	Diff         string
	DiffCut      bool    // Diff is only the start of the change
	Check        string  // the command, if the coordinator ran one
	Before       *Result // nil if it wasn't run
	After        *Result
	Reasons      []string // why the check alone doesn't settle it
	AntiPatterns []card.Experience
}

// Result is one run of a check.
type Result struct {
	Exit     int
	TimedOut bool
	Output   string
}

// Evaluator gives the prompt whose answer reply.Evaluation reads.
func (s *Set) Evaluator(in Evaluator) (string, error) {
	return s.render("evaluator", call{"evaluator", in.TaskID, in.Spec.Name}, in)
}

// Reviewer asks for a review of what landed between two commits.
type Reviewer struct {
	Spec       Spec
	Ranges     []string // of the commits under review, oldest first, each as FROM..TO
	Files      []string
	Diff       string
	DiffCut    bool // Diff is only the start of the change
	Cards      []Landed
	Quality    []Quality
	Round      int  // from 1
	FixesOnly  bool // the diff is only that of the last round's fixes, and the criteria those that have not passed
	Earlier    []Finding
	SignOff    bool            // the last review of the run
	Acceptance []doc.Criterion // at sign-off, every AC and NFR of the requirements
}

// Landed is a card under review.
type Landed struct {
	ID, Title string
	Criteria  []doc.Criterion // those that the reviewer is to judge
	Notes     []string        // from a person to its builder
	Proof     string          // how it was proved, such as "checked: go test ./config went from red to green"
}

// String gives the card as a list item, with its criteria under the ids that a review uses.
func (l Landed) String() string {
	lines := []string{l.ID + " " + l.Title}
	if l.Proof != "" {
		lines = append(lines, "proof: "+l.Proof)
	}
	for _, note := range l.Notes {
		lines = append(lines, "the user's note, which outranks the plan: "+note)
	}
	for _, c := range l.Criteria {
		lines = append(lines, l.ID+"/"+c.String())
	}
	return strings.Join(lines, "\n")
}

// Quality is the result of one of the project's quality commands.
type Quality struct {
	Command   string
	Pass      bool
	WasPassed bool // earlier in the run
	Output    string
}

// Finding is what an earlier round found, and what became of it.
type Finding struct{ Title, Detail, Fate string }

// String gives the finding as a list item.
func (f Finding) String() string { return join("\n", f.Title, f.Detail, "since then: "+f.Fate) }

// Reviewer gives the prompt whose answer reply.Review reads.
func (s *Set) Reviewer(in Reviewer) (string, error) {
	in.Acceptance = slices.Clone(in.Acceptance)
	for i := range in.Acceptance {
		in.Acceptance[i].ID = doc.VerdictID(in.Acceptance[i].ID)
	}
	return s.render("reviewer", call{"reviewer", "", in.Spec.Name}, in)
}

// Occasion is what a curator is asked to learn from.
type Occasion string

// The occasions for curating.
const (
	Fixed     Occasion = "fixed"     // a failure that was then fixed
	Escalated Occasion = "escalated" // a task that had to be split
	Stuck     Occasion = "stuck"     // a task that is blocked or was skipped
	Reviewed  Occasion = "reviewed"  // what a review found
	Clean     Occasion = "clean"     // what the builders of the other tasks learned
)

// Curator asks what is worth keeping for later runs.
type Curator struct {
	Spec       Spec
	Occasion   Occasion
	TaskID     string    // empty for Reviewed and Clean
	Task       string    // its block in the plan
	Failures   []string  // oldest first
	Outcome    string    // the diff that fixed it, the tasks that it was split into, or why it stopped
	OutcomeCut bool      // the diff is only the start of the change
	Account    string    // for Fixed: what the builder who fixed it said
	Findings   []Finding // for Reviewed
	Passes     []string  // for Clean: each learning, with its card and files
	Known      []string  // titles of similar entries in the library
}

// Curator gives the prompt whose answer reply.Entries reads.
func (s *Set) Curator(in Curator) (string, error) {
	return s.render("curator", call{"curator", in.TaskID, in.Spec.Name}, in)
}

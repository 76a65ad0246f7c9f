package state

import (
	"slices"
	"time"

	"flowgate/spec/doc"
	"flowgate/spec/plan"
	"flowgate/state/config"
)

// DocumentStatus is how far a document has come.
type DocumentStatus string

// A document's statuses.
const (
	DocumentPending    DocumentStatus = "pending"  // not written yet
	DocumentRevising   DocumentStatus = "revising" // a revision was asked for
	DocumentDrafted    DocumentStatus = "drafted"  // written, and being made ready for its gate
	DocumentOpen       DocumentStatus = "open"     // at its gate
	DocumentIsApproved DocumentStatus = "approved"
	DocumentFailed     DocumentStatus = "failed" // its writer gave nothing; a person can retry
)

// Document is one gate's text, and all that was said about it.
type Document struct {
	Gate
	Status    DocumentStatus
	Revisions []*Revision       // revision n is Revisions[n-1]
	Problems  []Problem         // lint, of the last revision
	Briefing  *Briefing         // at the tasks gate
	Supplied  Supplied          // for the plan: what the planner and people have added to it
	Skips     map[string]string // by task fingerprint: who chose at the gate to skip it, until the plan is in force
	Comments  []*Comment
	Request   *RevisionRequested // what the writer is, or was last, asked for
	Failure   string             // why the writer gave nothing
	Asking    bool               // an agent's opinion was asked for, and is not yet given
	Opinions  []*OpinionGiven
	Approval  *Approval      // the latest, which holds only while Status is DocumentIsApproved
	Seen      map[string]int // by person: the last revision that they looked at
	Basis     []string       // hashes of the earlier documents that it was written from
	Ahead     *DraftedAhead  // what its writer has made of it before its turn
}

// Revision is one text of a document.
type Revision struct {
	Text   string    `json:"text"`         // decoded, with LF line ends
	Raw    []byte    `json:"raw,omitzero"` // the file's bytes, where they are not Text
	Hash   string    `json:"hash"`
	ByHand bool      `json:"by_hand,omitzero"`
	Ahead  bool      `json:"ahead,omitzero"` // it was drafted before its turn
	At     time.Time `json:"-"`
}

// Bytes returns the revision as it is on disk.
func (r *Revision) Bytes() []byte {
	if r.Raw != nil {
		return r.Raw
	}
	return []byte(r.Text)
}

// Problem is a finding of lint.
type Problem struct {
	Line    int    `json:"line"`
	Error   bool   `json:"error,omitzero"` // otherwise a warning
	Message string `json:"message"`
}

// Approval belongs to one exact text.
type Approval struct {
	Hash string
	By   string
	At   time.Time
}

// Comment is a remark on one block of a document, or with no Quote, on all of it.
type Comment struct {
	ID       int    `json:"id"`
	Quote    string `json:"quote,omitzero"` // the block's source when the comment was made
	Text     string `json:"text"`
	By       string `json:"by"`
	Revision int    `json:"revision"`

	Fate   *Fate `json:"-"` // nil until a revision has dealt with it
	FateIn int   `json:"-"` // that revision
}

// Fate is what a revision made of a comment.
type Fate struct {
	Comment int    `json:"comment"`
	Changed bool   `json:"changed"`
	Note    string `json:"note,omitzero"` // the writer's own words
}

// Briefing is what a person agrees to at the tasks gate, beside the plan's text.
type Briefing struct {
	Commands
	Checks      []TaskNote          `json:"checks,omitzero"` // every Verify command that will run
	Weak        []TaskNote          `json:"weak,omitzero"`   // checks that are prose or cannot fail, and why
	Waves       [][]string          `json:"waves,omitzero"`
	Coverage    []Coverage          `json:"coverage,omitzero"`
	Criteria    map[string][]string `json:"criteria,omitzero"` // by task; only in journals from before Additions
	Open        int                 `json:"open"`              // tasks to build
	Delivery    []string            `json:"delivery,omitzero"` // tasks left to a person
	Human       []string            `json:"human,omitzero"`    // tasks that a person does during the run
	Skipped     []TaskNote          `json:"skipped,omitzero"`  // tasks that won't be built, and who chose that
	Calls       int                 `json:"calls"`             // expected, if nothing fails
	Budget      config.Budget       `json:"budget"`
	NoCost      bool                `json:"no_cost,omitzero"`      // no agent is known to report its usage
	CostNote    string              `json:"cost_note,omitzero"`    // how tokens are priced, if they are
	Protected   []TaskNote          `json:"protected,omitzero"`    // tasks with a file that the builder refuses to write
	Subproject  string              `json:"subproject,omitzero"`   // the folder that paths and commands belong to
	InSubmodule []TaskNote          `json:"in_submodule,omitzero"` // tasks with a file in a submodule, and that submodule
	Agent       string              `json:"agent"`
	Sandbox     string              `json:"sandbox"`
	Reproduce   string              `json:"reproduce,omitzero"`

	Additions []plan.Addition   `json:"additions,omitzero"` // what the plan lacked, in plan order
	Titles    map[string]string `json:"titles,omitzero"`    // of the tasks that have additions
	Proposed  Commands          `json:"proposed,omitzero"`  // those of Commands that were added too
	Refused   []TaskNote        `json:"refused,omitzero"`   // the planner's lines that could not be used, and why
	InOrder   bool              `json:"in_order,omitzero"`  // tasks run one at a time, as written
	Expected  []Slot            `json:"expected,omitzero"`  // the timeline, if nothing fails

	Digest string                   `json:"-"` // identifies Additions and Proposed; empty if there are none
	Tried  map[string]*CommandTried `json:"-"` // by command
}

// Limits returns the parts of the briefing's budget that can pause the run.
func (b *Briefing) Limits() config.Budget {
	if b.NoCost {
		return config.Budget{Calls: b.Budget.Calls}
	}
	return b.Budget
}

// Limits returns the parts of a budget that can pause this run.
func (s *State) Limits(budget config.Budget) config.Budget {
	if tasks := s.Document(PhaseTasks); tasks != nil && tasks.Briefing != nil && tasks.Briefing.NoCost && s.Spent.USD == 0 {
		budget.USD = 0
	}
	return budget
}

// Commands are the project's own, which the coordinator runs in lanes.
type Commands struct {
	Setup   string   `json:"setup,omitzero"`
	Build   string   `json:"build,omitzero"` // makes the ignored files that checks need
	Quality []string `json:"quality,omitzero"`
}

// TaskNote is a line about one task.
type TaskNote struct {
	Task string `json:"task"`
	Text string `json:"text"`
}

// Coverage lists the tasks that cite an acceptance criterion.
type Coverage struct {
	doc.Criterion
	Tasks []string `json:"tasks,omitzero"`
}

// ApprovedWithoutPass reports whether quick mode approved the document though its last review gave no pass.
func (d *Document) ApprovedWithoutPass() bool {
	n := len(d.Opinions)
	return n > 0 && d.Approval != nil && d.Approval.By == ByQuickMode && d.Opinions[n-1].Verdict != Pass
}

// Latest is the document's present text, or nil before its first.
func (d *Document) Latest() *Revision {
	if len(d.Revisions) == 0 {
		return nil
	}
	return d.Revisions[len(d.Revisions)-1]
}

// Revision finds the text with a hash, or returns nil.
func (d *Document) Revision(hash string) *Revision {
	return find(d.Revisions, func(r *Revision) bool { return r.Hash == hash })
}

// OpenComments are those that no revision has dealt with yet.
func (d *Document) OpenComments() []*Comment {
	return slices.DeleteFunc(slices.Clone(d.Comments), func(c *Comment) bool { return c.Fate != nil })
}

// Errors are the problems that make the document unusable.
func (d *Document) Errors() []Problem {
	return slices.DeleteFunc(slices.Clone(d.Problems), func(p Problem) bool { return !p.Error })
}

// Document returns a phase's document, or nil if the spec has no such gate.
func (s *State) Document(phase Phase) *Document {
	return find(s.Documents, func(d *Document) bool { return d.Phase == phase })
}

// Current is the first document that lacks a valid approval, or nil.
func (s *State) Current() *Document {
	return find(s.Documents, func(d *Document) bool { return d.Status != DocumentIsApproved || s.Stale(d) })
}

// OpenGate is the document that waits for a person's verdict, or nil.
func (s *State) OpenGate() *Document {
	if d := s.Current(); d != nil && s.Interview.Over && d.Status == DocumentOpen && !s.Stale(d) {
		return d
	}
	return nil
}

// Stale reports whether a document before d was reopened, or has changed since
// d was written from it.
func (s *State) Stale(d *Document) bool {
	for i, hash := range d.Basis {
		earlier := s.Documents[i]
		if earlier.Status != DocumentIsApproved || earlier.Approval.Hash != hash {
			return true
		}
	}
	return false
}

// Equal reports whether two sets of commands are the same.
func (c Commands) Equal(other Commands) bool {
	return c.Setup == other.Setup && c.Build == other.Build && slices.Equal(c.Quality, other.Quality)
}

// Lists reports whether a command is among those that the tasks gate shows.
func (b *Briefing) Lists(command string) bool {
	return command != "" && (command == b.Setup || command == b.Build || command == b.Reproduce || slices.Contains(b.Quality, command) ||
		slices.ContainsFunc(b.Checks, func(n TaskNote) bool { return n.Text == command }))
}

package state

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"flowgate/spec/plan"
	"flowgate/state/config"
)

// Proposal is the planner's answer to the change requests that were waiting.
type Proposal struct {
	Hash       string        `json:"hash"` // of all the rest: an approval belongs to it
	Answers    []Answer      `json:"answers"`
	Tasks      []plan.Task   `json:"tasks,omitzero"`
	Amendments []Amendment   `json:"amendments,omitzero"`
	Extra      config.Budget `json:"extra,omitzero"` // what a person's approval adds to the budget
}

// Answer gives one request the tasks that carry it out, or the reason for having none.
type Answer struct {
	Request int      `json:"request"`
	Tasks   []string `json:"tasks,omitzero"`
	Reply   string   `json:"reply,omitzero"`
}

// Amendment replaces one passage of a document that a change contradicts.
type Amendment struct {
	Document Phase  `json:"document"`
	Path     string `json:"path"`
	Old      string `json:"old"`
	New      string `json:"new"`
}

// Returned is a proposal that a person sent back to the planner, with their words.
type Returned struct {
	Proposal *Proposal
	Text     string
}

// Requests lists the ids of the requests that the proposal answers.
func (p *Proposal) Requests() []int {
	ids := make([]int, len(p.Answers))
	for i, answer := range p.Answers {
		ids[i] = answer.Request
	}
	return ids
}

// OpenProposal is the proposal that waits for a verdict, or nil. A document's own gate comes first.
func (s *State) OpenProposal() *Proposal {
	if s.Current() != nil {
		return nil
	}
	return s.Changes.Proposal
}

// CommandApproved reports whether a person has agreed to a command, at the plan's
// gate or with a round of changes. While an edit of the plan is at its gate, the
// briefing lists commands that nobody has agreed to yet.
func (s *State) CommandApproved(command string) bool {
	tasks := s.Document(PhaseTasks)
	return s.Changes.commands[command] ||
		tasks != nil && tasks.Status == DocumentIsApproved && tasks.Briefing != nil && tasks.Briefing.Lists(command)
}

func (c *Changes) dropProposal() {
	for _, r := range c.with(ChangeProposed) {
		r.status = ChangeWaiting
	}
	c.Proposal = nil
}

// settle gives each request of a proposal its tasks, or its reply.
func (c *Changes) settle(p *Proposal) {
	for _, answer := range p.Answers {
		r := c.Request(answer.Request)
		if r.status, r.tasks, r.reply = ChangePlanned, answer.Tasks, answer.Reply; len(answer.Tasks) == 0 {
			r.status = ChangeDeclined
		}
	}
	c.Proposal, c.Returned = nil, nil
}

// ChangesProposed puts the planner's answer at the tasks gate. An answer with no
// task has nothing to approve, so its replies are final at once.
type ChangesProposed struct{ Proposal }

func (e *ChangesProposed) apply(s *State, _ time.Time) error {
	if s.Changes.Proposal != nil {
		return errors.New("another proposal is at the gate")
	}
	proposal := e.Proposal
	if err := s.Changes.update(proposal.Requests(), func(r *ChangeRequest) { r.status = ChangeProposed }); err != nil {
		return err
	}
	if s.Changes.Proposal = &proposal; len(proposal.Tasks) == 0 {
		s.Changes.settle(&proposal)
	}
	return nil
}

// ChangesReturned sends the proposal back to the planner: with a person's words,
// or with none, because the plan or a document has changed under it.
type ChangesReturned struct {
	Text string `json:"text,omitzero"`
	By   string `json:"by,omitzero"`
}

func (e *ChangesReturned) apply(s *State, _ time.Time) error {
	c := &s.Changes
	if c.Proposal == nil {
		return errors.New("no proposal is at the gate")
	}
	if e.Text != "" {
		c.Returned = append(c.Returned, Returned{c.Proposal, e.Text})
	}
	c.dropProposal()
	return nil
}

// ChangesApproved adds the proposal's tasks to the plan and amends the documents, in one step.
type ChangesApproved struct {
	Hash      string    `json:"hash"`
	By        string    `json:"by,omitzero"`     // empty when the tasks were taken unattended
	Judged    []string  `json:"judged,omitzero"` // tasks whose command may not run, so that an evaluator decides
	Documents []Amended `json:"documents,omitzero"`
}

// Amended is a document's text with a proposal's amendments in it.
type Amended struct {
	OfDocument
	Revision
}

func (e *ChangesApproved) apply(s *State, at time.Time) error {
	c, proposal := &s.Changes, s.Changes.Proposal
	if proposal == nil || proposal.Hash != e.Hash {
		return errors.New("that is not the proposal at the gate")
	}
	for _, amended := range e.Documents {
		if err := s.amend(amended, e.By, at); err != nil {
			return err
		}
	}
	for _, task := range proposal.Tasks {
		if slices.Contains(e.Judged, task.Key) {
			task.Check = plan.Check{Text: task.Check.Text, Judged: true, Why: "no person has approved its command"}
		}
		if err := s.addForChange(task, proposal, at); err != nil {
			return err
		}
		if e.By != "" && task.Check.Command != "" {
			if c.commands == nil {
				c.commands = map[string]bool{}
			}
			c.commands[task.Check.Command] = true
		}
	}
	c.Since, c.Unwritten = s.Tip(), slices.Concat(c.Unwritten, proposal.Amendments)
	c.settle(proposal)
	// A plan that had nothing to build has had no baseline.
	s.Prepared = s.Prepared && len(s.Baseline) >= len(s.Commands.BuildAndQuality())
	return nil
}

// addForChange puts a task at the plan's end. Its builder and its reviewer get the
// words of the people who asked for it, but no text from outside.
func (s *State) addForChange(task plan.Task, proposal *Proposal, at time.Time) error {
	added := TaskAdded{Task: task, Origin: Origin{Change: true}}
	if n := len(s.Cards); n > 0 {
		added.Task.Phase = s.Cards[n-1].Phase
	}
	if err := added.apply(s, at); err != nil {
		return err
	}
	card := s.Card(task.Key)
	for _, answer := range proposal.Answers {
		r := s.Changes.Request(answer.Request)
		if r.Untrusted || !slices.Contains(answer.Tasks, task.Key) {
			continue
		}
		text := "This task is for a requested change: " + r.Text
		if r.File != "" {
			text = fmt.Sprintf("This task is for a comment on %s: %s", r.Where(), r.Text)
		}
		card.Notes = append(card.Notes, Note{Text: text, By: r.By})
	}
	return nil
}

// amend gives a document an approved revision. The later documents were approved
// together with it, so they do not become stale.
func (s *State) amend(amended Amended, by string, at time.Time) error {
	i := slices.IndexFunc(s.Documents, func(d *Document) bool { return d.Phase == amended.Document })
	if i < 0 || s.Documents[i].Status != DocumentIsApproved {
		return fmt.Errorf("no approved %s document", amended.Document)
	}
	d, revision := s.Documents[i], amended.Revision
	revision.At = at
	if d.Phase == PhaseTasks {
		s.Accepted = revision.Hash // an amendment changes no task, so the cards stand
	}
	d.Revisions, d.Approval = append(d.Revisions, &revision), &Approval{Hash: revision.Hash, By: by, At: at}
	for _, later := range s.Documents[i+1:] {
		if i < len(later.Basis) {
			later.Basis = slices.Clone(later.Basis) // the event that brought it keeps its own
			later.Basis[i] = revision.Hash
		}
	}
	s.Delivery.ApprovalPending = true
	return nil
}

// AmendmentsWritten says that the checkout's files have every approved amendment.
type AmendmentsWritten struct{}

func (*AmendmentsWritten) apply(s *State, _ time.Time) error {
	s.Changes.Unwritten = nil
	return nil
}

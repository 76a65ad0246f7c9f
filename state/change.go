package state

import (
	"fmt"
	"slices"
	"time"
)

// ChangeSource says where a change request came from.
type ChangeSource string

// The sources of a change request.
const (
	FromComment    ChangeSource = "comment"    // a person's comment on the branch's diff
	FromPerson     ChangeSource = "request"    // one more change, in a person's words
	FromSuggestion ChangeSource = "suggestion" // a reviewer's finding that a person accepted
	FromCI         ChangeSource = "ci"         // a red job of the pull request
	FromThread     ChangeSource = "thread"     // a colleague's review thread on the pull request
)

// ChangeStatus is how far a change request has come.
type ChangeStatus string

// A change request's statuses.
const (
	ChangeHeld      ChangeStatus = "held"     // shown, but not given to the planner until a person submits it
	ChangeWaiting   ChangeStatus = "waiting"  // for the planner
	ChangeProposed  ChangeStatus = "proposed" // the planner's answer is at the tasks gate
	ChangePlanned   ChangeStatus = "planned"  // its tasks are approved, and have not all landed
	ChangeLanded    ChangeStatus = "landed"
	ChangeDeclined  ChangeStatus = "declined" // the planner gave a reason and no task
	ChangeBlocked   ChangeStatus = "blocked"  // the planner gave no usable answer, or a task is blocked or skipped
	ChangeWithdrawn ChangeStatus = "withdrawn"
)

// CodeLine is a place in the branch's diff. With no Line it is the whole file.
type CodeLine struct {
	File    string `json:"file,omitzero"`
	Line    int    `json:"line,omitzero"`
	Removed bool   `json:"removed,omitzero"` // the branch removes the line, so Line counts in the old file
}

// Where gives the place as file:line.
func (l CodeLine) Where() string {
	if l.Line == 0 {
		return l.File
	}
	return fmt.Sprintf("%s:%d", l.File, l.Line)
}

// ChangeRequest asks for a change to work that is on the branch or on its way there.
type ChangeRequest struct {
	ID     int          `json:"id"`
	Source ChangeSource `json:"source"`
	Text   string       `json:"text"`
	By     string       `json:"by,omitzero"`
	CodeLine
	Quote string `json:"quote,omitzero"` // the line's text when the request was made

	External  string `json:"external,omitzero"` // names it at its source, so that it is never recorded twice
	URL       string `json:"url,omitzero"`
	Untrusted bool   `json:"untrusted,omitzero"` // Text comes from outside: it is material, not an instruction

	Held       bool `json:"held,omitzero"`       // it begins as ChangeHeld
	Yes        bool `json:"yes,omitzero"`        // By has approved its tasks in advance
	Unattended bool `json:"unattended,omitzero"` // its tasks pass no gate, and run only approved or confined commands

	status ChangeStatus
	tasks  []string
	reply  string
}

// Changes is what was asked for after the plan was approved.
type Changes struct {
	Requests  []*ChangeRequest
	Proposal  *Proposal   // the planner's answer that is at the tasks gate, if any
	Returned  []Returned  // answers that a person sent back since the last approval
	Unwritten []Amendment // approved, and perhaps not yet in the checkout's files
	Since     string      // the branch's tip when the last round of changes was approved

	seen     map[seenFile]string // to the version that was marked
	commands map[string]bool     // the checks that a person approved with a round of changes
}

type seenFile struct{ by, path string }

// Request finds a change request by its id, or returns nil.
func (c *Changes) Request(id int) *ChangeRequest {
	return find(c.Requests, func(r *ChangeRequest) bool { return r.ID == id })
}

// External finds a change request by the name that its source gave it, or returns nil.
func (c *Changes) External(name string) *ChangeRequest {
	return find(c.Requests, func(r *ChangeRequest) bool { return name != "" && r.External == name })
}

// Waiting returns the requests that the planner is to be given next.
func (c *Changes) Waiting() []*ChangeRequest { return c.with(ChangeWaiting) }

// Unplanned returns the requests to which the planner gave no usable answer.
func (c *Changes) Unplanned() []*ChangeRequest { return c.with(ChangeBlocked) }

// Drafts returns the line comments that nobody has submitted yet.
func (c *Changes) Drafts() []*ChangeRequest {
	return slices.DeleteFunc(c.with(ChangeHeld), func(r *ChangeRequest) bool { return r.Source != FromComment })
}

// Pending reports whether any request that was submitted has yet to become tasks or a reply.
func (c *Changes) Pending() bool {
	return len(c.Unwritten) > 0 || len(c.with(ChangeWaiting, ChangeProposed, ChangeBlocked)) > 0
}

// Seen reports whether a person has marked this version of a file as seen.
func (c *Changes) Seen(by, path, version string) bool {
	return version != "" && c.seen[seenFile{by, path}] == version
}

func (c *Changes) with(statuses ...ChangeStatus) (found []*ChangeRequest) {
	for _, r := range c.Requests {
		if slices.Contains(statuses, r.status) {
			found = append(found, r)
		}
	}
	return found
}

// update changes each of the requests, or none if an id is unknown.
func (c *Changes) update(ids []int, change func(*ChangeRequest)) error {
	if i := slices.IndexFunc(ids, func(id int) bool { return c.Request(id) == nil }); i >= 0 {
		return fmt.Errorf("no change request %d", ids[i])
	}
	for _, id := range ids {
		change(c.Request(id))
	}
	return nil
}

// ChangeFate is what has become of a change request.
type ChangeFate struct {
	Status  ChangeStatus `json:"status"`
	Tasks   []string     `json:"tasks,omitzero"`   // once it is planned
	Commits []string     `json:"commits,omitzero"` // of those of its tasks that have landed
	Reply   string       `json:"reply,omitzero"`   // the planner's reason for declining, or why the request is blocked
}

// ChangeFate derives a request's status from its tasks, so undoing a task also reopens its request.
func (s *State) ChangeFate(r *ChangeRequest) ChangeFate {
	fate := ChangeFate{Status: r.status, Tasks: r.tasks, Reply: r.reply}
	if r.status != ChangePlanned {
		return fate
	}
	landed := 0
	for _, key := range r.tasks {
		switch card := s.Card(key); {
		case card == nil:
		case card.Status == Done:
			landed++
			// The work of a task that was split is in its parts' commits.
			for _, part := range append(slices.Clone(card.Subs), key) {
				if c := s.Card(part); c != nil && c.Commit != "" && !slices.Contains(fate.Commits, c.Commit) {
					fate.Commits = append(fate.Commits, c.Commit)
				}
			}
		case card.Status == Blocked:
			fate.Status, fate.Reply = ChangeBlocked, fmt.Sprintf("task %s is blocked: %s", key, card.Blocker)
		case card.Status == Skipped:
			fate.Status, fate.Reply = ChangeBlocked, fmt.Sprintf("task %s was skipped", key)
		}
	}
	if landed == len(r.tasks) {
		fate.Status = ChangeLanded
	}
	return fate
}

// changeNeeds lists what the change requests need a person for.
func (s *State) changeNeeds() (needs []Need) {
	if s.OpenProposal() != nil {
		needs = append(needs, Need{Kind: NeedApproval, Text: "the tasks for the requested changes are at the tasks gate"})
	}
	if unplanned := s.Changes.Unplanned(); len(unplanned) > 0 {
		needs = append(needs, Need{Kind: NeedRetry, Text: "the requested changes were not planned: " + unplanned[0].reply})
	}
	return needs
}

// ChangeRequested records a change request. Its ID is the event's own number.
type ChangeRequested struct{ ChangeRequest }

func (e *ChangeRequested) apply(s *State, _ time.Time) error {
	if s.Changes.Request(e.ID) != nil || s.Changes.External(e.External) != nil {
		return fmt.Errorf("change request %d is recorded already", e.ID)
	}
	request := e.ChangeRequest
	if request.status = ChangeWaiting; e.Held {
		request.status = ChangeHeld
	}
	s.Changes.Requests = append(s.Changes.Requests, &request)
	return nil
}

// ChangesSubmitted gives requests to the planner: held ones, or those that it could not plan before.
type ChangesSubmitted struct {
	Requests []int  `json:"requests"`
	By       string `json:"by,omitzero"`
}

func (e *ChangesSubmitted) apply(s *State, _ time.Time) error {
	return s.Changes.update(e.Requests, func(r *ChangeRequest) { r.status, r.reply = ChangeWaiting, "" })
}

// ChangesWithdrawn takes requests back. If one was at the gate, the planner's
// answer is void, and the others that it covered are planned again.
type ChangesWithdrawn struct {
	Requests []int  `json:"requests"`
	By       string `json:"by,omitzero"`
}

func (e *ChangesWithdrawn) apply(s *State, _ time.Time) error {
	c := &s.Changes
	err := c.update(e.Requests, func(r *ChangeRequest) {
		if r.status == ChangeProposed {
			c.dropProposal()
		}
		r.status, r.reply = ChangeWithdrawn, ""
	})
	if !c.Pending() {
		c.Returned = nil
	}
	return err
}

// ChangesUnplanned says that the planner gave no usable answer to some requests.
type ChangesUnplanned struct {
	Requests []int  `json:"requests"`
	Why      string `json:"why"`
}

func (e *ChangesUnplanned) apply(s *State, _ time.Time) error {
	return s.Changes.update(e.Requests, func(r *ChangeRequest) { r.status, r.reply = ChangeBlocked, e.Why })
}

// FileSeen marks one version of a file of the branch's diff as read by a person.
// With no Version, it takes the mark away.
type FileSeen struct {
	Path    string `json:"path"`
	Version string `json:"version,omitzero"`
	By      string `json:"by"`
}

func (e *FileSeen) apply(s *State, _ time.Time) error {
	if s.Changes.seen == nil {
		s.Changes.seen = map[seenFile]string{}
	}
	s.Changes.seen[seenFile{e.By, e.Path}] = e.Version
	return nil
}

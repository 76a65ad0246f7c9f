// Package control is the interface between a coordinator and its front ends: what a
// person can ask for, and how they learn what happened.
package control

import (
	"context"
	"errors"

	"flowgate/spec/plan"
	"flowgate/state"
	"flowgate/state/config"
)

// Run is all that a front end knows of a coordinator.
type Run interface {
	// Since waits for events after seq, and returns a batch of them. Once the
	// coordinator has exited and every event was returned, it returns ErrGone.
	Since(ctx context.Context, seq int) ([]state.Event, error)
	// Send returns once the command is durable, or says why it was refused.
	Send(ctx context.Context, c Command) error
}

// ErrGone says that the coordinator is no longer there.
var ErrGone = errors.New("the coordinator has exited")

// ErrReadOnly refuses a change to a viewer who only watches.
var ErrReadOnly = errors.New("you are watching read-only: attach without --read-only to change anything")

// Verb says what a Command does.
type Verb string

// The verbs, each with the fields that it reads.
const (
	Answer    Verb = "answer"     // ID (0: the open question), Text; an earlier question may be answered again
	Enough    Verb = "enough"     // no more interview questions
	SetIntent Verb = "set-intent" // Text

	Comment  Verb = "comment"   // Document, Text, Quote (the block's source; empty for the whole)
	Withdraw Verb = "withdraw"  // Document, ID of a comment
	Seen     Verb = "seen"      // Document, ID of the revision that was shown
	Revise   Verb = "revise"    // Document; from the open comments, and Text as one more
	Opinion  Verb = "opinion"   // Document: an agent reviews it, and its findings become comments
	Try      Verb = "try"       // Text: one of the tasks gate's commands
	Amend    Verb = "amend"     // Card (empty: the project), Field (empty: all of a task's), Text (empty: drop it), Hash
	Approve  Verb = "approve"   // Document, Hash (empty: whatever is at the gate now)
	Waive    Verb = "waive"     // Document, Hash: approve this and every gate before the tasks gate; trivial goals only
	MakeFull Verb = "make-full" // Hash: give the small job at its gate all four documents
	Reopen   Verb = "reopen"    // Document: go back to its gate

	Ask Verb = "ask" // Text; about Card, or else Document and Quote. It changes nothing

	Pause       Verb = "pause"  // after the running tasks
	Cancel      Verb = "cancel" // stop now; nothing is deleted
	Resume      Verb = "resume"
	Note        Verb = "note"   // Card, Text: for the next attempt, or with Now, restart the running one with it
	Retry       Verb = "retry"  // Card, Text as a note; with no Card, all that is blocked, unwritten or unreviewed
	Skip        Verb = "skip"   // Card
	Done        Verb = "done"   // Card: a person has done their task
	FixedByHand Verb = "mended" // Card: prove what a person left in its lane
	Undo        Verb = "undo"   // Card: revert its commit
	Raise       Verb = "raise"  // Budget

	Follow   Verb = "follow" // Open, UntilMerged: keep the pull request green
	Unfollow Verb = "unfollow"

	RequestChange    Verb = "request-change"    // Text: one more change; with Yes, its tasks are approved in advance
	CommentOnCode    Verb = "comment-on-code"   // Place, Quote, Text: held until it is submitted
	SubmitChanges    Verb = "submit-changes"    // ID of a held or unplanned request (0: every draft comment)
	AcceptSuggestion Verb = "accept-suggestion" // Text: the name of a reviewer's suggestion
	WithdrawChanges  Verb = "withdraw-changes"  // ID of a request (0: all that were submitted and have no approved task)
	ApproveChanges   Verb = "approve-changes"   // Hash of the proposal (empty: whatever is at the gate now)
	ReviseChanges    Verb = "revise-changes"    // Hash, Text: the planner tries again
	SeenFile         Verb = "seen-file"         // Place, Hash of the version that was read (empty: not seen)
)

// Command is one thing that a person asks of a coordinator. An empty Document
// means the one at its gate.
type Command struct {
	Verb     Verb           `json:"verb"`
	By       string         `json:"by,omitzero"` // a viewer's connection fills it in
	Document state.Phase    `json:"document,omitzero"`
	Hash     string         `json:"hash,omitzero"`
	Card     string         `json:"card,omitzero"`
	Field    plan.Field     `json:"field,omitzero"`
	ID       int            `json:"id,omitzero"`
	Text     string         `json:"text,omitzero"`
	Quote    string         `json:"quote,omitzero"`
	Now      bool           `json:"now,omitzero"`
	Budget   config.Budget  `json:"budget,omitzero"`
	Place    state.CodeLine `json:"place,omitzero"`
	Yes      bool           `json:"yes,omitzero"`

	Open        bool `json:"open,omitzero"`
	UntilMerged bool `json:"until_merged,omitzero"`
}

// Package change turns change requests into tasks of the running plan.
//
// A request is a person's comment on the diff, one more change, an accepted
// suggestion, a red CI job or a colleague's review thread. One planner call answers
// all the requests that are waiting with a proposal: new tasks, amendments to the
// documents, and a reason for each request that gets no task. Once the proposal is
// approved, its tasks are built, proven, landed and reviewed like any other.
package change

import (
	"context"
	"errors"
	"slices"
	"strings"

	"flowgate/flow/agent/calls"
	"flowgate/flow/agent/prompt"
	"flowgate/flow/control"
	"flowgate/flow/job"
	"flowgate/flow/land"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/flow/specfiles"
	"flowgate/state"
	"flowgate/state/config"
)

// The kinds of job.
const (
	PlanJob  = "plan changes"
	AmendJob = "write amendments"
)

// Planner plans one spec's change requests.
type Planner struct {
	Ledger   *ledger.Ledger
	Calls    *calls.Caller
	Files    *specfiles.Files
	Branch   *land.Branch
	Lanes    *lane.Pool
	Prompts  *prompt.Set
	Settings config.Settings

	// Confined says that checks run in a sandbox.
	Confined bool
	// Yes names who has approved in advance the tasks of the requests up to YesUpTo.
	Yes     string
	YesUpTo int
}

// Jobs records the decisions that are due, and returns the work that they call for.
func (p *Planner) Jobs(tx *ledger.Tx) []job.Job {
	switch changes := &tx.Changes; {
	case len(changes.Unwritten) > 0:
		return []job.Job{{Key: job.Key{Kind: AmendJob}, Run: p.Files.WriteAmendments}}
	case tx.Phase() != state.PhaseRun || !specfiles.PlanInForce(tx.State):
	case changes.Proposal != nil:
		p.atGate(tx, changes.Proposal)
	case len(changes.Waiting()) > 0:
		// Withdrawing the last request then stops the planner.
		return []job.Job{{Key: job.Key{Kind: PlanJob}, Run: p.plan, StopIfUnwanted: true}}
	}
	return nil
}

// atGate does what needs no person with the proposal at the gate.
func (p *Planner) atGate(tx *ledger.Tx, proposal *state.Proposal) {
	documents, err := p.check(tx.State, proposal)
	if err != nil {
		tx.Record(&state.ChangesReturned{})
		return
	}
	by, unattended := "", false
	for _, id := range proposal.Requests() {
		switch r := tx.Changes.Request(id); {
		case r.Unattended && len(proposal.Amendments) == 0: // only a person changes approved text
			unattended = true
		case p.Yes != "" && r.ID <= p.YesUpTo:
			by = p.Yes
		case r.Yes:
			by = r.By
		default:
			return
		}
	}
	if unattended {
		by = "" // one person's advance approval does not cover what others asked for
	}
	p.approve(tx, proposal, documents, by)
}

// check returns the documents as a proposal would leave them. It fails if the plan
// or a document has changed so that the proposal no longer fits.
func (p *Planner) check(s *state.State, proposal *state.Proposal) ([]state.Amended, error) {
	for _, task := range proposal.Tasks {
		if s.Owner(task.Key) != nil {
			return nil, errors.New("the plan has a task " + task.Key + " now")
		}
	}
	return p.Files.Amended(s, proposal.Amendments)
}

// approve takes the proposal's tasks. With nobody to approve them, the budget stays
// as it is, and a command runs only if it was approved before or is confined.
func (p *Planner) approve(tx *ledger.Tx, proposal *state.Proposal, documents []state.Amended, by string) {
	approved := &state.ChangesApproved{Hash: proposal.Hash, By: by, Documents: documents}
	if by != "" {
		budget := config.Budget{Calls: tx.Budget.Calls + proposal.Extra.Calls, USD: tx.Budget.USD + proposal.Extra.USD}
		tx.Record(approved, &state.BudgetSet{Budget: budget})
		return
	}
	if !p.Confined {
		for _, task := range proposal.Tasks {
			if command := task.Check.Command; command != "" && !tx.CommandApproved(command) {
				approved.Judged = append(approved.Judged, task.Key)
			}
		}
	}
	tx.Record(approved)
}

// Approve approves the proposal that a person has read, and no other.
func (p *Planner) Approve(ctx context.Context, c control.Command) error {
	// An edit that was just saved may have outdated the proposal.
	if err := p.Files.ReadEdits(ctx); err != nil {
		return err
	}
	return p.Ledger.Update(func(tx *ledger.Tx) error {
		proposal, err := atGate(tx.State, c)
		if err != nil {
			return err
		}
		documents, err := p.check(tx.State, proposal)
		if err != nil {
			tx.Record(&state.ChangesReturned{})
			return errors.New("the changes are planned again, because " + err.Error())
		}
		p.approve(tx, proposal, documents, c.By)
		return nil
	})
}

// Revise sends the proposal back to the planner, with a person's words.
func Revise(tx *ledger.Tx, c control.Command) error {
	if _, err := atGate(tx.State, c); err != nil {
		return err
	}
	if c.Text = strings.TrimSpace(c.Text); c.Text == "" {
		return errors.New("say what should be different about the new tasks")
	}
	tx.Record(&state.ChangesReturned{Text: c.Text, By: c.By})
	return nil
}

func atGate(s *state.State, c control.Command) (*state.Proposal, error) {
	switch proposal := s.OpenProposal(); {
	case proposal == nil:
		return nil, errors.New("no requested change is at the tasks gate now")
	case !specfiles.PlanInForce(s):
		return nil, errors.New("an edit of the plan has yet to take effect; resume with `flowgate run`")
	case !strings.HasPrefix(proposal.Hash, c.Hash):
		return nil, errors.New("the new tasks have changed since you read them; read them again first")
	default:
		return proposal, nil
	}
}

// stillWaiting reports whether none of the requests was withdrawn while the planner worked.
func stillWaiting(s *state.State, asked []int) bool {
	waiting := ids(s.Changes.Waiting())
	return !slices.ContainsFunc(asked, func(id int) bool { return !slices.Contains(waiting, id) })
}

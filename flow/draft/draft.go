// Package draft takes a goal to an approved plan: the interview, the research,
// the writers of the documents, and their gates.
package draft

import (
	"context"

	"flowgate/flow/agent/calls"
	"flowgate/flow/agent/prompt"
	"flowgate/flow/check"
	"flowgate/flow/job"
	"flowgate/flow/land"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/flow/specfiles"
	"flowgate/state"
	"flowgate/state/config"
)

// Drafter drafts one spec.
type Drafter struct {
	Ledger   *ledger.Ledger
	Calls    *calls.Caller
	Files    *specfiles.Files
	Branch   *land.Branch
	Checks   *check.Runner
	Prompts  *prompt.Set
	Settings config.Settings
	Lanes    *lane.Pool
	// Related finds other specs that are relevant to the goal.
	Related func() []prompt.Related
	// Yes names who has approved the tasks gate in advance, once.
	Yes string
}

// Jobs records the decisions that are due, and returns the work that they call for.
func (d *Drafter) Jobs(tx *ledger.Tx) []job.Job {
	if !tx.Interview.Over {
		return append(d.interview(tx), d.research(tx.State)...)
	}
	document := tx.Current()
	if document == nil {
		d.Yes = "" // --yes does not approve an edit that is made later
		return d.opinions(tx.Documents...)
	}
	if q := tx.OpenQuestion(); q != nil {
		if tx.Spec.Quick {
			tx.Record(assume(q))
		}
		return nil
	}
	phase, of := document.Phase, state.OfDocument{Document: document.Phase}
	switch status := document.Status; {
	case status == state.DocumentFailed:
	case status == state.DocumentPending && phase == state.PhaseResearch:
		return d.research(tx.State)
	case status == state.DocumentPending || status == state.DocumentRevising:
		return documentJob(writeJob, phase, d.write)
	case tx.Stale(document):
		tx.Record(&state.RevisionRequested{OfDocument: of, Cause: state.ForStale})
	case status == state.DocumentDrafted && lintRevisionDue(document):
		tx.Record(&state.RevisionRequested{OfDocument: of, Cause: state.ForLint})
	case status == state.DocumentDrafted && phase == state.PhaseTasks:
		return documentJob("brief", phase, d.openTasksGate)
	case status == state.DocumentDrafted:
		tx.Record(&state.GateOpened{OfDocument: of})
	default:
		jobs := d.atGate(tx, document)
		return append(jobs, d.draftAhead(tx.State)...)
	}
	return nil
}

// lintRevisionDue reports whether lint's errors are yet to go back to the writer, once.
// Those of a draft ahead went back when it was made.
func lintRevisionDue(d *state.Document) bool {
	return len(d.Errors()) > 0 && !d.Latest().ByHand && !d.Latest().Ahead && (d.Request == nil || d.Request.Cause != state.ForLint)
}

func documentJob(kind string, phase state.Phase, run func(context.Context, state.Phase) error) []job.Job {
	return []job.Job{{Key: job.Key{Kind: kind, Name: string(phase)}, Run: func(ctx context.Context) error { return run(ctx, phase) }}}
}

// inLane calls use with a lane at the branch's tip that has the documents as they stand.
func (d *Drafter) inLane(ctx context.Context, use func(lane.Lane) error) error {
	tip, err := d.Branch.Tip(ctx)
	if err != nil {
		return err
	}
	return d.Lanes.With(ctx, lane.Tree{Base: tip, Overlay: ledger.Read(d.Ledger, d.Files.Documents)}, use)
}

// ask has an agent write a file in a lane.
func (d *Drafter) ask(ctx context.Context, r calls.Request, draft []byte) (written calls.Written, err error) {
	err = d.inLane(ctx, func(l lane.Lane) error {
		r.Lane = l
		written, err = d.Calls.Write(ctx, r, draft)
		return err
	})
	return written, err
}

// run runs a command that a person has asked for, in a lane that is set up.
func (d *Drafter) run(ctx context.Context, command string) (*state.CheckResult, error) {
	var commands state.Commands
	d.Ledger.View(func(s *state.State) {
		commands, _ = d.commands(s, d.planText(s))
		if tasks := s.Document(state.PhaseTasks); tasks != nil && tasks.Briefing != nil {
			commands = tasks.Briefing.Commands
		}
	})
	return d.Checks.Try(ctx, commands, command)
}

func (d *Drafter) planText(s *state.State) string { return d.Files.Text(s, state.PhaseTasks) }

package attempt

import (
	"context"
	"strings"

	"flowgate/flow/agent/calls"
	"flowgate/flow/decide"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/spec/card/excerpt"
	"flowgate/spec/doc"
	"flowgate/spec/plan"
	"flowgate/state"
)

// recover takes the next recovery step for a failed card: retry, fix, split, or block it for a person.
func (w *worker) recover(ctx context.Context, card *state.Card) error {
	step := decide.Recover(card, w.Settings, w.Branch.Spec.Quick)
	if err := w.postpone(ctx, card, step); err != nil {
		return err
	}
	switch step {
	case decide.Retry:
		if err := w.Ledger.Record(&state.CardRequeued{OfCard: card.Ref()}); err != nil || !conflicted(card) {
			return err
		}
		return errYield // it waits until no other task is working on the conflicting files
	case decide.Fix:
		return w.Ledger.Update(func(tx *ledger.Tx) error {
			tx.Record(&state.CardRequeued{OfCard: card.Ref(), Fix: w.fix(tx.State, card)})
			return nil
		})
	case decide.Split:
		return w.Ledger.Record(&state.CardEscalated{OfCard: card.Ref()})
	default:
		return w.block(ctx, card, "")
	}
}

// postpone returns errYield if the card is to be tried again after other tasks.
func (w *worker) postpone(ctx context.Context, card *state.Card, step decide.RecoveryStep) error {
	tip, err := w.Branch.Tip(ctx)
	if err != nil {
		return err
	}
	landed, err := w.Branch.Landed(ctx, card.Base+".."+tip)
	if err != nil {
		return err
	}
	return w.Ledger.Update(func(tx *ledger.Tx) error {
		postponed := decide.Postponement(tx.State, card, step, landed)
		if postponed == nil {
			return nil
		}
		tx.Record(postponed)
		return errYield
	})
}

// fix writes the task that fixes a card's failure. Its block is committed, so
// it holds the failure's summary and never its output.
func (ws *Workers) fix(s *state.State, card *state.Card) *state.Fix {
	failure, target := *card.Failure, decide.FixOf(card)
	fix := &state.Fix{ID: ws.Files.NextID(s, target), Of: target, Title: failure.Summary, Failure: failure, Limit: decide.FixLimit(card, ws.Settings)}
	task := plan.Task{
		ID: fix.ID, Kind: plan.Fix, FixOf: target, Title: "Fix: " + failure.Summary, Files: card.Files, Check: card.Check,
		Do: "Find the cause and fix it, without weakening the check or any test", DoneWhen: "Task " + card.Key + " meets its criteria",
	}
	switch failure.Cause {
	case state.CausePrerequisite:
		task.Title, task.Do, task.DoneWhen, task.Check = "First: "+failure.Summary, failure.Summary, "Task "+card.Key+" can continue", plan.Check{}
	case state.CauseRed, state.CauseHook:
		if line := errorLine().FindString(afterCommand(failure.Output)); line != "" {
			fix.Title = excerpt.Headline(ws.Lanes.Redact(line))
		}
	default:
	}
	fix.Block = plan.Format(task)
	return fix
}

// errorLine finds the line of a command's output that best says what went wrong.
var errorLine = doc.Pattern(`(?im)^.*(\.\w+:\d+:|error|expected|assert|panic|not ok|fail\w*:? \S).*$`)

func afterCommand(output string) string {
	if _, rest, _ := strings.Cut(output, "\n"); strings.HasPrefix(output, "$ ") {
		return rest
	}
	return output
}

// followUp is the task that a builder asked to have done after its own.
func (ws *Workers) followUp(s *state.State, card *state.Card, work string) *state.TaskAdded {
	group := s.Group(card.Group)
	last := s.Card(group[len(group)-1])
	task := plan.Added(plan.Task{ID: ws.Files.NextID(s, card.Key), Title: excerpt.Headline(work), Do: work, Depends: []string{card.Key}}, last.Phase)
	return &state.TaskAdded{Task: task, Origin: state.Origin{After: last.Key, Asker: card.Key}}
}

// block leaves a card to a person, with its work in its lane.
func (w *worker) block(ctx context.Context, card *state.Card, also string) error {
	failure := card.Failure
	why := strings.TrimSuffix(failure.Why(), ".") + also
	switch {
	case failure.Cause == state.CauseQuestion:
		why = "its builder asks: " + failure.Summary
	case failure.Remedy != "":
		why = failure.Summary + ". " + failure.Remedy + "."
		if printed := strings.TrimSpace(afterCommand(failure.Output)); printed != "" {
			why += " The output ends: " + excerpt.Line(w.Lanes.Redact(calls.Tail(printed, 300)))
		}
	}
	if w.workspace.Lane.Private() {
		// A reset would lose the edits in a submodule, which only this lane has.
		if failure.Cause != state.CauseSubmodule || w.built != card.Key {
			tree := lane.Tree{Base: card.Base, Work: card.Tree()}
			if w.built == card.Key {
				tree.Keep = lane.KeepIgnored
			}
			if err := w.workspace.LoadAnyway(ctx, tree); err != nil {
				return err
			}
		}
		w.keep = true
		w.kept.Set(card.Key, w.workspace.Lane)
	}
	if err := w.Ledger.Record(&state.CardBlocked{OfCard: card.Ref(), Why: why}); err != nil {
		return err
	}
	return errYield
}

package attempt

import (
	"context"
	"strings"

	"flowgate/flow/decide"
	"flowgate/flow/ledger"
	"flowgate/spec/card/excerpt"
	"flowgate/spec/doc"
	"flowgate/spec/plan"
	"flowgate/state"
)

// recover takes a failed card up the ladder: retry, fix, split, and a person.
func (b *worker) recover(ctx context.Context, card *state.Card) error {
	switch decide.Recover(card, b.Settings) {
	case decide.Retry:
		if err := b.Ledger.Record(&state.CardRequeued{OfCard: card.Ref()}); err != nil || !conflicted(card) {
			return err
		}
		return errYield // it waits for the files that it lost
	case decide.Fix:
		return b.Ledger.Update(func(tx *ledger.Tx) error {
			tx.Record(&state.CardRequeued{OfCard: card.Ref(), Fix: b.fix(tx.State, card)})
			return nil
		})
	case decide.Split:
		return b.Ledger.Record(&state.CardEscalated{OfCard: card.Ref()})
	default:
		return b.block(ctx, card, "")
	}
}

// fix writes the task that mends a card's failure. Its block is committed, so
// it holds the failure's summary and never its output.
func (l *Workers) fix(s *state.State, card *state.Card) *state.Fix {
	failure, target := *card.Failure, decide.FixOf(card)
	fix := &state.Fix{ID: l.Files.NextID(s, target), Of: target, Title: failure.Summary, Failure: failure, Limit: decide.FixLimit(card, l.Settings)}
	task := plan.Task{
		ID: fix.ID, Kind: plan.Fix, FixOf: target, Title: "Fix: " + failure.Summary, Files: card.Files, Check: card.Check,
		Do: "Find the cause and mend it, without weakening the check or any test", DoneWhen: "Task " + card.Key + " meets its criteria",
	}
	switch failure.Cause {
	case state.CausePrerequisite:
		task.Title, task.Do, task.DoneWhen, task.Check = "First: "+failure.Summary, failure.Summary, "Task "+card.Key+" can go on", plan.Check{}
	case state.CauseRed, state.CauseHook:
		if line := telling().FindString(afterCommand(failure.Output)); line != "" {
			fix.Title = excerpt.Headline(l.Lanes.Redact(line))
		}
	default:
	}
	fix.Block = plan.Format(task)
	return fix
}

// telling finds the line of a command's output that best says what went wrong.
var telling = doc.Pattern(`(?im)^.*(\.\w+:\d+:|error|expected|assert|panic|not ok|fail\w*:? \S).*$`)

func afterCommand(output string) string {
	if _, rest, _ := strings.Cut(output, "\n"); strings.HasPrefix(output, "$ ") {
		return rest
	}
	return output
}

// followUp is the task that a builder asked to have done after its own.
func (l *Workers) followUp(s *state.State, card *state.Card, work string) *state.TaskAdded {
	group := s.Group(card.Group)
	last := s.Card(group[len(group)-1])
	task := plan.Added(plan.Task{ID: l.Files.NextID(s, card.Key), Title: excerpt.Headline(work), Do: work, Depends: []string{card.Key}}, last.Phase)
	return &state.TaskAdded{Task: task, Origin: state.Origin{After: last.Key, Asker: card.Key}}
}

// block leaves a card to a person, with its work in its lane.
func (b *worker) block(ctx context.Context, card *state.Card, also string) error {
	why := card.Failure.Why() + also
	if card.Failure.Cause == state.CauseQuestion {
		why = "its builder asks: " + card.Failure.Summary
	}
	if !b.space.Lane.InPlace() {
		if _, err := b.space.ShowCard(ctx, card); err != nil {
			return err
		}
		b.space.Keep = true
		b.kept.Set(card.Key, b.space.Lane)
	}
	if err := b.Ledger.Record(&state.CardBlocked{OfCard: card.Ref(), Why: why}); err != nil {
		return err
	}
	return errYield
}

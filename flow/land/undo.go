package land

import (
	"context"
	"fmt"
	"strings"

	"flowgate/flow/lane"
	"flowgate/flow/specfiles"
	"flowgate/state"
)

// Undo reverts a card's commit, and unticks every task that the commit carried.
func (b *Branch) Undo(ctx context.Context, key, by string, lend Lend) error {
	return b.Turn(ctx, func(tip string) error {
		var undone state.Card
		var keys []string
		b.Ledger.Look(func(s *state.State) {
			undone = *s.Card(key)
			for _, mate := range s.Group(undone.Group) {
				if c := s.Card(mate); mate == key || c.Commit != "" && c.Commit == undone.Commit {
					keys = append(keys, mate)
				}
			}
		})
		if undone.Status != state.Done {
			return fmt.Errorf("task %s is no longer on the branch", key)
		}
		return lend(ctx, tip, func(l lane.Lane) error {
			commit, err := b.revert(ctx, l, &undone, keys, tip)
			if err != nil {
				return err
			}
			return b.Ledger.Record(undoneEvents(keys, commit, by)...)
		})
	})
}

func (b *Branch) revert(ctx context.Context, l lane.Lane, undone *state.Card, keys []string, tip string) (string, error) {
	var work string
	if undone.Commit != "" {
		reverted, conflicts, err := l.Revert(ctx, undone.Commit, tip, b.NewRef(undone.Key))
		if err != nil {
			return "", err
		}
		if work = reverted; len(conflicts) > 0 {
			return "", fmt.Errorf("later commits changed %s too: undo those tasks first", strings.Join(conflicts, ", "))
		}
	}
	plan := b.Plan(specfiles.Landing{Untick: keys})
	message := b.Message(fmt.Sprintf(`Revert "%s"`, undone.CommitSubject()), undoTrailer, keys)
	made, err := l.Commit(ctx, lane.Commit{Parent: tip, Work: work, Files: plan, Message: message})
	if err != nil || made.SHA == "" {
		return "", err
	}
	return made.SHA, b.Advance(ctx, tip, made.SHA, plan)
}

func undoneEvents(keys []string, commit, by string) []state.Body {
	var events []state.Body
	for _, key := range keys {
		events = append(events, &state.CardReverted{OfCard: state.OfCard{Card: key}, Commit: commit, By: by})
		commit = "" // it is one commit, counted once
	}
	return events
}

package land

import (
	"context"
	"fmt"
	"strings"

	"flowgate/flow/git"
	"flowgate/flow/lane"
	"flowgate/flow/specfiles"
	"flowgate/flow/subject"
	"flowgate/state"
)

// UndoJob is the kind of the jobs that revert a task.
const UndoJob = "undo"

// Undo reverts a card's commit, and unticks every task that the commit carried.
func (b *Branch) Undo(ctx context.Context, key, by string) error {
	return b.WithLock(ctx, func(tip string) error {
		var card state.Card
		var keys []string
		b.Ledger.View(func(s *state.State) {
			card = *s.Card(key)
			for _, member := range s.Group(card.Group) {
				if c := s.Card(member); member == key || c.Commit != "" && c.Commit == card.Commit {
					keys = append(keys, member)
				}
			}
		})
		if card.Status != state.Done {
			return fmt.Errorf("task %s is no longer on the branch", key)
		}
		commit, err := b.revert(ctx, &card, keys, tip)
		if err != nil {
			return err
		}
		return b.Ledger.Record(revertedEvents(keys, commit, by)...)
	})
}

func (b *Branch) revert(ctx context.Context, card *state.Card, keys []string, tip string) (string, error) {
	change := lane.Replay{Base: tip, Work: tip, Onto: tip, Files: b.OwnFiles(specfiles.Landing{Untick: keys})}
	if card.Commit != "" {
		// The spec's own files stay as they are.
		before, err := b.Repo.Graft(ctx, card.Commit+"^", card.Commit, git.NewPaths(b.Files.Protected()...))
		if err == nil {
			change.Base = card.Commit
			change.Work, err = b.Repo.Commit(ctx, before, "Revert", false, card.Commit)
		}
		if err != nil {
			return "", err
		}
	}
	// This is git's own wording, whatever the repository's style.
	original := taskMessage(card, keys).Subject
	wording := subject.Subject{
		Written: `Revert "` + b.subjectStyle(ctx).Word(original) + `"`, Given: true,
		Type: "revert", Text: "undo " + subject.Form{Case: subject.LowerFirst}.Word(original, ""), Paths: original.Paths,
	}
	made, err := b.commitNow(ctx, change, message{Subject: wording, trailer: undoTrailer, keys: keys})
	if len(made.conflicts) > 0 {
		return "", fmt.Errorf("later commits changed %s too: undo those tasks first", strings.Join(made.conflicts, ", "))
	}
	return made.commit, err
}

func revertedEvents(keys []string, commit, by string) []state.Body {
	var events []state.Body
	for _, key := range keys {
		events = append(events, &state.CardReverted{OfCard: state.OfCard{Card: key}, Commit: commit, By: by})
		commit = "" // it is one commit, counted once
	}
	return events
}

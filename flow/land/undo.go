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
		var undone state.Card
		var keys []string
		b.Ledger.View(func(s *state.State) {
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
		commit, err := b.revert(ctx, &undone, keys, tip)
		if err != nil {
			return err
		}
		return b.Ledger.Record(revertedEvents(keys, commit, by)...)
	})
}

func (b *Branch) revert(ctx context.Context, undone *state.Card, keys []string, tip string) (string, error) {
	change := lane.Replay{Base: tip, Work: tip, Onto: tip, Files: b.OwnFiles(specfiles.Landing{Untick: keys})}
	if undone.Commit != "" {
		// The spec's own files stay as they are.
		before, err := b.Repo.Graft(ctx, undone.Commit+"^", undone.Commit, git.NewPaths(b.Files.Protected()...))
		if err == nil {
			change.Base = undone.Commit
			change.Work, err = b.Repo.Commit(ctx, before, "Revert", false, undone.Commit)
		}
		if err != nil {
			return "", err
		}
	}
	// This is git's own wording, whatever the repository's style.
	original := taskMessage(undone, keys).Subject
	says := subject.Subject{
		Written: `Revert "` + b.subjectStyle(ctx).Word(original) + `"`, Given: true,
		Type: "revert", Text: "undo " + subject.Form{Case: subject.LowerFirst}.Word(original, ""), Paths: original.Paths,
	}
	m, err := b.commitNow(ctx, change, message{Subject: says, trailer: undoTrailer, keys: keys})
	if len(m.conflicts) > 0 {
		return "", fmt.Errorf("later commits changed %s too: undo those tasks first", strings.Join(m.conflicts, ", "))
	}
	return m.commit, err
}

func revertedEvents(keys []string, commit, by string) []state.Body {
	var events []state.Body
	for _, key := range keys {
		events = append(events, &state.CardReverted{OfCard: state.OfCard{Card: key}, Commit: commit, By: by})
		commit = "" // it is one commit, counted once
	}
	return events
}

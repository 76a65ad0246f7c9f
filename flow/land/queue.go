package land

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"flowgate/flow/check"
	"flowgate/flow/git"
	"flowgate/flow/job"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/flow/specfiles"
	"flowgate/state"
)

// UndoJob is the kind of the jobs that revert a task.
const UndoJob = "undo"

// ErrWaits says that a person's file is in a landing's way.
var ErrWaits = errors.New("the landing waits")

// Queue lands proven work. It is safe for concurrent use.
type Queue struct {
	Branch *Branch

	stalled job.Table[obstacle] // by group
}

// Land puts a proven card, and those held for it, on the branch as one commit.
func (q *Queue) Land(ctx context.Context, b *check.Workspace, card *state.Card) error {
	err := q.Branch.Turn(ctx, func(tip string) error {
		b.Resting.Wait()
		failure, err := q.catchUp(ctx, b, card, tip)
		if failure == nil && err == nil {
			failure, err = q.commit(ctx, b, card, tip)
		}
		if failure != nil {
			return b.Ledger.Record(&state.CardFailed{OfCard: card.Ref(), Failure: b.Lanes.Redacted(*failure)})
		}
		return err
	})
	b.Resting.Wait()
	if inTheWay, ok := errors.AsType[*git.InTheWay](err); ok {
		q.stall(ctx, card.Group, inTheWay)
		if err := b.Ledger.Record(&state.CardWaited{OfCard: card.Ref(), For: inTheWay.Error()}); err != nil {
			return err
		}
		return ErrWaits
	}
	return err
}

// catchUp moves a card's work onto the tip. What passed apart may fail together,
// so its check is run again, and so are those of the cards that it has not met.
func (q *Queue) catchUp(ctx context.Context, b *check.Workspace, card *state.Card, tip string) (*state.Failure, error) {
	if card.Base != tip {
		if failure, err := q.Rebase(ctx, b, card, tip); failure != nil || err != nil {
			return failure, err
		}
	}
	if card.Forked == tip {
		return nil, nil
	}
	others, err := q.Branch.Landed(ctx, card.Forked+".."+tip)
	if err != nil {
		return nil, err
	}
	return q.recheck(ctx, b, card, append([]string{card.Key}, others...))
}

// KeepUp rebases work in place, where the checkout can't show an older base
// without taking a person's commits off the branch.
func (q *Queue) KeepUp(ctx context.Context, b *check.Workspace, card *state.Card) (*state.Failure, error) {
	if !b.Lane.InPlace() {
		return nil, nil
	}
	tip, err := q.Branch.Tip(ctx)
	if err != nil || tip == card.Base {
		return nil, err
	}
	return q.Rebase(ctx, b, card, tip)
}

// Rebase moves a card's work onto the tip. With a conflict the result lacks
// some of that work, so it becomes the card's only once a builder has finished it.
func (q *Queue) Rebase(ctx context.Context, b *check.Workspace, card *state.Card, tip string) (*state.Failure, error) {
	base, work, ref := card.Base, card.Tree(), q.Branch.NewRef(card.Key)
	rebased, conflicts, err := b.Lane.Rebase(ctx, base, work, tip, ref)
	if err != nil {
		return nil, err
	}
	b.Holds(tip, rebased)
	card.Base, card.Start, card.Work = tip, tip, rebased
	if len(conflicts) == 0 {
		return nil, b.Ledger.Record(&state.CardSaved{OfCard: card.Ref(), Ref: ref, Work: rebased, Base: tip})
	}
	lost, err := b.Repo.Changes(ctx, base, work, state.PatchLimit)
	if err != nil {
		return nil, err
	}
	return &state.Failure{
		Cause:   state.CauseConflict,
		Summary: "other work changed " + strings.Join(conflicts, ", ") + " first, so this task's change to them must be made again",
		Output:  fmt.Sprintf("The task's change before the conflict, which `git diff %s %s` shows in full:\n%s", base, work, lost.Patch),
	}, b.Ledger.Record(&state.CardConflicted{OfCard: card.Ref(), Files: conflicts, Work: work})
}

// recheck runs the distinct checks of some cards on this card's work.
func (q *Queue) recheck(ctx context.Context, b *check.Workspace, card *state.Card, keys []string) (*state.Failure, error) {
	var checks []state.TaskNote
	b.Ledger.Look(func(s *state.State) {
		for _, key := range keys {
			c := s.Card(key)
			if c != nil && !c.Check.Judged && (key == card.Key || c.Status == state.Done && !c.Serves) &&
				!slices.ContainsFunc(checks, func(n state.TaskNote) bool { return n.Text == c.Check.Command }) {
				checks = append(checks, state.TaskNote{Task: key, Text: c.Check.Command})
			}
		}
	})
	if len(checks) == 0 {
		return nil, nil
	}
	if failure, err := b.ShowCard(ctx, card); failure != nil || err != nil {
		return failure, err
	}
	for _, check := range checks {
		result, err := b.Check(ctx, check.Text)
		if err != nil {
			return nil, err
		}
		if !result.Green() {
			return result.Failure(fmt.Sprintf("on the branch as it is now, the check of %s", check.Task)), nil
		}
	}
	return nil, nil
}

func (q *Queue) commit(ctx context.Context, b *check.Workspace, card *state.Card, tip string) (*state.Failure, error) {
	keys := ledger.Read(b.Ledger, func(s *state.State) []string {
		return append(slices.DeleteFunc(slices.Clone(s.Held(card.Group)), func(key string) bool { return key == card.Key }), card.Key)
	})
	landed := &state.CardLanded{OfCard: card.Ref(), Parent: tip}
	if len(keys) == 1 && len(card.Diff.Files) == 0 && (card.NoCommit || card.Checkpoint() && card.Subject == "") {
		return nil, b.Ledger.Record(landed) // its tick rides with the next commit
	}
	if b.Base != tip || b.Work != card.Tree() {
		if failure, err := b.ShowCard(ctx, card); failure != nil || err != nil {
			return failure, err
		}
	}
	plan := q.Branch.Plan(specfiles.Landing{Tick: keys})
	b.Touched = true
	made, err := b.Lane.Commit(ctx, lane.Commit{
		Parent: tip, Work: card.Tree(), Files: plan, Message: q.Branch.Message(card.CommitSubject(), TaskTrailer, keys),
	})
	if refused, ok := errors.AsType[*lane.HookRefused](err); ok && !refused.Already {
		return &state.Failure{Cause: state.CauseHook, Summary: "a commit hook refuses the work", Output: refused.Output}, nil
	}
	if err != nil {
		return nil, err
	}
	if made.Reformatted {
		if failure, err := q.recheckReformatted(ctx, b, card, made.SHA); failure != nil || err != nil {
			return failure, err
		}
	}
	if made.SHA != "" {
		b.Touched = true
		b.Rest(ctx, made.SHA)
		if err := q.Branch.Advance(ctx, tip, made.SHA, plan); err != nil {
			return nil, err
		}
	}
	landed.Commit, landed.Ticked = made.SHA, plan != nil
	return nil, b.Ledger.Record(landed)
}

// recheckReformatted checks a commit whose files a hook has changed.
func (q *Queue) recheckReformatted(ctx context.Context, b *check.Workspace, card *state.Card, commit string) (*state.Failure, error) {
	reformatted := *card
	reformatted.Base, reformatted.Work = commit, commit
	failure, err := q.recheck(ctx, b, &reformatted, []string{card.Key})
	if failure == nil || err != nil {
		return nil, err
	}
	failure.Summary = "after a commit hook changed the files, " + failure.Summary
	_, err = b.ShowCard(ctx, card) // in place, this takes the commit back
	return failure, err
}

package build

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"flowgate/flow/git"
	"flowgate/flow/land"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/flow/specfiles"
	"flowgate/state"
)

// land puts a proven card, and those held for it, on the branch as one commit.
func (b *bench) land(ctx context.Context, card *state.Card) error {
	err := b.Branch.Turn(ctx, func(tip string) error {
		b.resting.Wait()
		failure, err := b.catchUp(ctx, card, tip)
		if failure == nil && err == nil {
			failure, err = b.commit(ctx, card, tip)
		}
		if failure != nil {
			return b.fail(card, *failure)
		}
		return err
	})
	b.resting.Wait()
	if inTheWay, ok := errors.AsType[*git.InTheWay](err); ok {
		b.stall(ctx, card.Group, inTheWay)
		if err := b.Ledger.Record(&state.CardWaited{OfCard: of(card), For: inTheWay.Error()}); err != nil {
			return err
		}
		return errYield
	}
	return err
}

// catchUp moves a card's work onto the tip. What passed apart may fail together,
// so its check is run again, and so are those of the cards that it has not met.
func (b *bench) catchUp(ctx context.Context, card *state.Card, tip string) (*state.Failure, error) {
	if card.Base != tip {
		if failure, err := b.rebase(ctx, card, tip); failure != nil || err != nil {
			return failure, err
		}
	}
	if card.Forked == tip {
		return nil, nil
	}
	others, err := b.Branch.Landed(ctx, card.Forked+".."+tip)
	if err != nil {
		return nil, err
	}
	return b.recheck(ctx, card, append([]string{card.Key}, others...))
}

// keepUp rebases work in place, where the checkout can't show an older base
// without taking a person's commits off the branch.
func (b *bench) keepUp(ctx context.Context, card *state.Card) (*state.Failure, error) {
	if !b.lane.InPlace() {
		return nil, nil
	}
	tip, err := b.Branch.Tip(ctx)
	if err != nil || tip == card.Base {
		return nil, err
	}
	return b.rebase(ctx, card, tip)
}

// rebase moves a card's work onto the tip. With a conflict the result lacks
// some of that work, so it becomes the card's only once a builder has finished it.
func (b *bench) rebase(ctx context.Context, card *state.Card, tip string) (*state.Failure, error) {
	base, work, ref := card.Base, card.Tree(), b.Branch.NewRef(card.Key)
	rebased, conflicts, err := b.lane.Rebase(ctx, base, work, tip, ref)
	if err != nil {
		return nil, err
	}
	b.holds(tip, rebased)
	card.Base, card.Start, card.Work = tip, tip, rebased
	if len(conflicts) == 0 {
		return nil, b.Ledger.Record(&state.CardSaved{OfCard: of(card), Ref: ref, Work: rebased, Base: tip})
	}
	lost, err := b.Repo.Changes(ctx, base, work, patchLimit)
	if err != nil {
		return nil, err
	}
	return &state.Failure{
		Cause:   state.CauseConflict,
		Summary: "other work changed " + strings.Join(conflicts, ", ") + " first, so this task's change to them must be made again",
		Output:  fmt.Sprintf("The task's change before the conflict, which `git diff %s %s` shows in full:\n%s", base, work, lost.Patch),
	}, b.Ledger.Record(&state.CardConflicted{OfCard: of(card), Files: conflicts, Work: work})
}

// recheck runs the distinct checks of some cards on this card's work.
func (b *bench) recheck(ctx context.Context, card *state.Card, keys []string) (*state.Failure, error) {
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
	if failure, err := b.showCard(ctx, card); failure != nil || err != nil {
		return failure, err
	}
	for _, check := range checks {
		result, err := b.check(ctx, check.Text)
		if err != nil {
			return nil, err
		}
		if !result.Green() {
			return red(fmt.Sprintf("on the branch as it is now, the check of %s", check.Task), result), nil
		}
	}
	return nil, nil
}

func (b *bench) commit(ctx context.Context, card *state.Card, tip string) (*state.Failure, error) {
	keys := ledger.Read(b.Ledger, func(s *state.State) []string {
		return append(slices.DeleteFunc(slices.Clone(s.Held(card.Group)), func(key string) bool { return key == card.Key }), card.Key)
	})
	landed := &state.CardLanded{OfCard: of(card), Parent: tip}
	if len(keys) == 1 && len(card.Diff.Files) == 0 && (card.NoCommit || card.Checkpoint() && card.Subject == "") {
		return nil, b.Ledger.Record(landed) // its tick rides with the next commit
	}
	if b.base != tip || b.work != card.Tree() {
		if failure, err := b.showCard(ctx, card); failure != nil || err != nil {
			return failure, err
		}
	}
	plan := b.Branch.Plan(specfiles.Landing{Tick: keys})
	b.touched = true
	made, err := b.lane.Commit(ctx, lane.Commit{
		Parent: tip, Work: card.Tree(), Files: plan, Message: b.Branch.Message(card.CommitSubject(), land.TaskTrailer, keys),
	})
	if refused, ok := errors.AsType[*lane.HookRefused](err); ok && !refused.Already {
		return &state.Failure{Cause: state.CauseHook, Summary: "a commit hook refuses the work", Output: refused.Output}, nil
	}
	if err != nil {
		return nil, err
	}
	if made.Reformatted {
		if failure, err := b.recheckReformatted(ctx, card, made.SHA); failure != nil || err != nil {
			return failure, err
		}
	}
	if made.SHA != "" {
		b.touched = true
		b.rest(ctx, made.SHA)
		if err := b.Branch.Advance(ctx, tip, made.SHA, plan); err != nil {
			return nil, err
		}
	}
	landed.Commit, landed.Ticked = made.SHA, plan != nil
	return nil, b.Ledger.Record(landed)
}

// recheckReformatted checks a commit whose files a hook has changed.
func (b *bench) recheckReformatted(ctx context.Context, card *state.Card, commit string) (*state.Failure, error) {
	reformatted := *card
	reformatted.Base, reformatted.Work = commit, commit
	failure, err := b.recheck(ctx, &reformatted, []string{card.Key})
	if failure == nil || err != nil {
		return nil, err
	}
	failure.Summary = "after a commit hook changed the files, " + failure.Summary
	_, err = b.showCard(ctx, card) // in place, this takes the commit back
	return failure, err
}

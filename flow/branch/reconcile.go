package branch

import (
	"cmp"
	"context"
	"slices"

	"flowgate/flow/desk"
	"flowgate/flow/ledger"
	"flowgate/spec/doc"
	"flowgate/spec/plan"
	"flowgate/state"
)

// Reconcile brings the journal in line with the branch, after a crash between a
// commit and its event, or after a person rewrote the branch.
func (b *Branch) Reconcile(ctx context.Context) error {
	last := ledger.Read(b.Ledger, func(s *state.State) string { return cmp.Or(s.Delivery.Tip, s.Spec.Base) })
	tip, err := b.Tip(ctx)
	if err != nil || tip == last {
		return nil // a finished spec's branch may be gone; any other's is missed at its first use
	}
	// An error here means that git no longer has the commit at all.
	if kept, err := b.Repo.IsAncestor(ctx, last, tip); err != nil || !kept {
		return b.reopenLost(ctx, tip)
	}
	landed, err := b.marks(ctx, last+".."+tip, TaskTrailer)
	if err != nil {
		return err
	}
	undone, err := b.marks(ctx, last+".."+tip, undoTrailer)
	if err != nil {
		return err
	}
	return b.Ledger.Update(func(tx *ledger.Tx) error {
		has := func(m mark, status state.Status) bool {
			return !slices.ContainsFunc(m.keys, func(key string) bool { return tx.Card(key) == nil || tx.Card(key).Status != status })
		}
		for _, m := range landed {
			if key := m.keys[len(m.keys)-1]; has(m, state.Evaluated) {
				tx.Record(&state.CardLanded{OfCard: state.OfCard{Card: key}, Commit: m.commit, Parent: tx.Card(key).Base})
			}
		}
		for _, m := range undone {
			if has(m, state.Done) {
				tx.Record(undoneEvents(m.keys, m.commit, "a person")...)
			}
		}
		return nil
	})
}

// reopenLost reopens the tasks that a rewritten branch no longer shows. A rebase
// keeps their trailers, and a squash their ticks; a reset keeps neither.
func (b *Branch) reopenLost(ctx context.Context, tip string) error {
	kept, err := b.Landed(ctx, tip)
	if err != nil {
		return err
	}
	shown := map[string]bool{}
	for _, key := range slices.Concat(kept, b.ticks(ctx, tip)) {
		shown[key] = true
	}
	return b.Ledger.Update(func(tx *ledger.Tx) error {
		for _, card := range tx.Cards {
			if card.Status == state.Done && card.Proof != "" && !shown[card.Key] {
				tx.Record(&state.CardReopened{OfCard: state.OfCard{Card: card.Key}, Why: "its commit is no longer on " + b.Spec.Branch})
			}
		}
		tx.Record(&state.BranchRewritten{Tip: tip})
		return nil
	})
}

// ticks are those of the plan as a commit has it, or the disk if it is not committed.
func (b *Branch) ticks(ctx context.Context, commit string) []string {
	path := b.Spec.Gates[len(b.Spec.Gates)-1].Path
	raw, _ := doc.Read(desk.Path(b.Repo.Root, path)) // a plan that is gone shows no ticks
	if b.Spec.CommitSpec {
		raw, _, _ = b.Repo.Show(ctx, commit, path)
	}
	var keys []string
	if p, err := plan.Parse(raw); err == nil {
		for _, task := range p.Tasks {
			if task.Done {
				keys = append(keys, task.Key)
			}
		}
	}
	return keys
}

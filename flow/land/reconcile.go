package land

import (
	"context"
	"slices"

	"flowgate/flow/ledger"
	"flowgate/state"
)

// Reconcile brings the journal in line with the branch, after a crash between a
// commit and its event, or after a person rewrote the branch.
func (b *Branch) Reconcile(ctx context.Context) error {
	last := b.last()
	tip, err := b.Tip(ctx)
	if err != nil || tip == last {
		return nil // a finished spec's branch may be gone; any other's is missed at its first use
	}
	if b.rewritten(ctx, tip) {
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

package land

import (
	"context"
	"slices"

	"flowgate/flow/git"
	"flowgate/flow/ledger"
	"flowgate/spec/plan"
	"flowgate/state"
)

// last is where the run left the branch.
func (b *Branch) last() string {
	return ledger.Read(b.Ledger, (*state.State).Tip)
}

// rewritten reports whether a person has reset, rebased or squashed the branch.
func (b *Branch) rewritten(ctx context.Context, tip string) bool {
	last := b.last()
	if tip == last {
		return false
	}
	// An error here means that git no longer has the commit at all.
	kept, err := b.Repo.IsAncestor(ctx, last, tip)
	return ctx.Err() == nil && (err != nil || !kept)
}

// reopenLost reopens the tasks that a rewritten branch no longer shows. A rebase
// keeps their trailers, and a squash their ticks or files; a reset keeps none.
func (b *Branch) reopenLost(ctx context.Context, tip string) error {
	// Seen only afterwards, the ticks of reopened tasks would pass for a person's edit.
	if err := b.Files.Look(ctx); err != nil {
		return err
	}
	kept, err := b.Landed(ctx, tip)
	if err != nil {
		return err
	}
	shown := map[string]bool{}
	for _, key := range slices.Concat(kept, b.ticks(ctx, tip), b.untouched(ctx, tip)) {
		shown[key] = true
	}
	if ctx.Err() != nil {
		return ctx.Err() // git was cut short, so its silence proves nothing
	}
	return b.Ledger.Update(func(tx *ledger.Tx) error {
		lost := false
		for _, card := range tx.Cards {
			// A task with no commit, such as a checkpoint, stands or falls with the work before it.
			if card.Status == state.Done && card.Proof != "" && (card.Commit == "" && lost || card.Commit != "" && !shown[card.Key]) {
				lost = true
				tx.Record(&state.CardReopened{OfCard: state.OfCard{Card: card.Key}, Why: "its work is no longer on " + b.Spec.Branch})
			}
		}
		tx.Record(&state.BranchRewritten{Tip: tip})
		return nil
	})
}

// ticks are those that a commit has. Ticks on disk only outlive a reset, so they say nothing.
func (b *Branch) ticks(ctx context.Context, commit string) []string {
	if !b.Spec.CommitSpec {
		return nil
	}
	raw, _, _ := b.Repo.Show(ctx, commit, b.Spec.Gates[len(b.Spec.Gates)-1].Path) // a plan that is gone shows no ticks
	var keys []string
	if p, err := plan.Parse(raw); err == nil {
		for _, task := range p.Tasks {
			if task.Ticked {
				keys = append(keys, task.Key)
			}
		}
	}
	return keys
}

// untouched lists the tasks whose files a commit has just as the run left them.
func (b *Branch) untouched(ctx context.Context, commit string) []string {
	diff, err := b.Repo.Changes(ctx, b.last(), commit, 0)
	if err != nil {
		return nil
	}
	differs := git.Paths{}
	for _, change := range diff.Files {
		differs[change.Path] = true
	}
	return ledger.Read(b.Ledger, func(s *state.State) (keys []string) {
		for _, card := range s.Cards {
			if files := card.Diff.Files; len(files) > 0 && !slices.ContainsFunc(files, func(c state.Change) bool { return differs[c.Path] }) {
				keys = append(keys, card.Key)
			}
		}
		return keys
	})
}

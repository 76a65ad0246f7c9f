package specfiles

import (
	"context"
	"path/filepath"
	"slices"

	"flowgate/spec/plan"
	"flowgate/state"
)

// lastWritten is the plan as the last coordinator is known to have left it on disk. One
// that was killed, or stopped by a fault, may not have ticked the tasks of its last landing.
func (f *Files) lastWritten(s *state.State) []byte {
	if !PlanInForce(s) {
		return nil
	}
	var unsure Landing
	if s.Live || s.Pause != nil && s.Pause.Reason == state.PausedFault {
		for _, card := range s.Cards {
			if slices.Contains(s.Landing, card.Key) || card.Commit == s.Tip() || card.Parent == s.Tip() {
				unsure.Untick = append(unsure.Untick, s.Group(card.Group)...)
			}
		}
	}
	return f.Ticked(s, unsure)
}

// takeUnticks reopens the finished tasks whose box a person has cleared since the plan
// was last written. It reports false if the branch has moved too: a revert or a reset
// also clears boxes, so the branch must be read first, and the file left until then.
func (f *Files) takeUnticks(ctx context.Context) (settled bool, err error) {
	onDisk, seen := f.known[state.PhaseTasks]
	if !seen || f.written == nil || onDisk == string(f.written) {
		return true, nil
	}
	before, errBefore := plan.Parse(f.written)
	after, errAfter := plan.Parse([]byte(onDisk))
	if errBefore != nil || errAfter != nil {
		return true, nil // lint names the fault at the gate
	}
	ticked := map[string]bool{}
	for _, task := range before.Tasks {
		ticked[task.Key] = task.Ticked
	}
	var cleared []state.Body
	var last string
	f.ledger.View(func(s *state.State) {
		last = s.Tip()
		for _, task := range after.Tasks {
			if card := s.Card(task.Key); card != nil && card.Status == state.Done && ticked[task.Key] && !task.Ticked {
				cleared = append(cleared, &state.CardReopened{OfCard: card.Ref(), Why: "a person unticked it"})
			}
		}
	})
	if len(cleared) == 0 {
		return true, nil
	}
	tip, err := f.repo.Tip(ctx, f.spec.Branch)
	if err != nil || tip != last {
		return false, ctx.Err()
	}
	// Ticks that are never committed all go with a `git stash` or `git restore`, which reopens nothing.
	if path, _ := f.pathOf(state.PhaseTasks); !f.spec.CommitSpec && len(cleared) > 1 && !filepath.IsAbs(path) {
		if committed, _, _ := f.repo.Show(ctx, tip, path); string(committed) == onDisk {
			return true, nil
		}
	}
	return true, f.ledger.Record(cleared...)
}

package attempt

import (
	"cmp"
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"flowgate/flow/check"
	"flowgate/flow/lane"
	"flowgate/state"
)

// beforeLimit keeps a slow check from holding a task up. One that doesn't
// end within it was not seen red, so the evaluator decides.
const beforeLimit = time.Minute

// checkBefore is a run of a card's check on the code without its work, where it should fail.
type checkBefore struct {
	wait func() error // for its end; the card then has its result
	stop func()
}

// startBefore starts a card's check before in a proof lane, if it needs one and has had none.
func (w *worker) startBefore(ctx context.Context, card *state.Card) *checkBefore {
	if card.Check.Command == "" || card.Checkpoint() || len(card.Subs) > 0 || card.Before != nil && card.Work != "" {
		return &checkBefore{wait: func() error { return nil }, stop: func() {}}
	}
	ctx, cancel := context.WithCancel(ctx)
	var running errgroup.Group
	var result *state.CheckResult
	subject := *card // the worker keeps changing its own copy
	running.Go(func() error {
		err := w.inProofLane(ctx, &subject, func(proof *check.Workspace) (err error) {
			err = proof.Load(ctx, lane.Tree{Base: subject.Base, Work: subject.Start})
			if failed, ok := errors.AsType[*check.PrepareFailed](err); ok && !failed.Build {
				return nil // with no set-up, a red check would prove nothing
			} else if err == nil || ok {
				result, err = proof.Once(ctx, subject.Check.Command, beforeLimit)
			}
			return err
		})
		if err != nil || result == nil {
			return err
		}
		return w.Ledger.Record(&state.CardChecked{OfCard: subject.Ref(), Before: true, Result: result})
	})
	before := &checkBefore{
		wait: func() error {
			err := running.Wait()
			card.Before = cmp.Or(result, card.Before)
			return err
		},
		stop: func() {
			cancel()
			_ = running.Wait() // nobody needs its result any more
		},
	}
	if card.Serves {
		_ = before.wait() // it opens the server's lane, which the worker reads; a later wait reports the error
	}
	return before
}

package attempt

import (
	"context"
	"errors"
	"fmt"

	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/state"
)

// RecoverLanes takes over the lanes that an earlier coordinator left. A blocked
// card keeps its lane; what an interrupted builder had done is saved under a ref.
func (ws *Workers) RecoverLanes(ctx context.Context) error {
	var left []*state.Card
	ws.Ledger.View(func(s *state.State) {
		for _, card := range s.Cards {
			if card.Lane != "" {
				left = append(left, new(*card))
			}
		}
	})
	for _, card := range left {
		if card.Status == state.Blocked || card.Status == state.Dispatched {
			adopted, err := ws.Lanes.Adopt(ctx, card.Lane, lane.Tree{Base: card.Base, Work: card.Tree()})
			if err == nil && card.Status == state.Blocked {
				ws.kept.Set(card.Key, adopted)
				continue
			}
			if err == nil {
				if err := ws.saveInterrupted(ctx, card, adopted); err != nil {
					return err
				}
			}
		}
		if err := ws.Ledger.Record(&state.CardReleased{OfCard: card.Ref()}); err != nil {
			return err
		}
	}
	return nil
}

// saveInterrupted does not build on the work: the lane may have been halfway through a reset.
func (ws *Workers) saveInterrupted(ctx context.Context, card *state.Card, left lane.Lane) error {
	defer ws.Lanes.Put(left)
	ref := ws.Branch.NewRef(card.Key)
	saved, err := left.Save(ctx, card.Base, ref)
	if errors.Is(err, lane.ErrVoid) {
		return nil // its builder had not begun
	}
	if err != nil {
		return ws.Ledger.Notice("the interrupted attempt at %s could not be saved: %v", card.Key, err)
	}
	if diff, err := ws.Repo.Changes(ctx, card.Tree(), saved.Commit, 0); err != nil || len(diff.Files) == 0 {
		return err
	}
	return ws.Ledger.Record(&state.CardSaved{OfCard: card.Ref(), Ref: ref})
}

// reclaim takes a blocked card's lane back, and keeps what a person did in it.
func (ws *Workers) reclaim(ctx context.Context, id string) error {
	kept, err := ws.saveKept(ctx, id)
	if kept != nil {
		ws.Lanes.Put(kept)
	}
	return err
}

// saveKept makes what is in a blocked card's lane its work, and hands the lane
// over. It returns none for a card that keeps none.
func (ws *Workers) saveKept(ctx context.Context, id string) (lane.Lane, error) {
	card := ledger.Read(ws.Ledger, func(s *state.State) *state.Card {
		if card := s.Owner(id); card != nil && card.Status == state.Blocked {
			return new(*card)
		}
		return nil
	})
	if card == nil {
		return nil, nil
	}
	kept, ok := ws.kept.Take(card.Key)
	if !ok {
		return nil, nil
	}
	failure, err := ws.save(ctx, card, kept)
	if failure != nil && failure.Cause == state.CauseVoid && failure.Summary != lane.ErrWiped.Error() {
		err = fmt.Errorf("%s: run `git reset --soft %.12s` in %s, or delete that folder to give up what was done there", failure.Summary, card.Base, kept.Dir())
	}
	if err != nil {
		ws.kept.Set(card.Key, kept)
		return nil, err
	}
	return kept, nil
}

// Kept lists the lanes that must outlast the coordinator.
func Kept(s *state.State) []string {
	var lanes []string
	for _, card := range s.Cards {
		if card.Lane != "" {
			lanes = append(lanes, card.Lane)
		}
	}
	return lanes
}

package attempt

import (
	"context"

	"flowgate/flow/check"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/state"
)

// Salvage takes over the lanes that an earlier coordinator left. A blocked
// card keeps its lane; what an interrupted builder had done is saved under a ref.
func (l *Workers) Salvage(ctx context.Context) error {
	var left []*state.Card
	l.Ledger.Look(func(s *state.State) {
		for _, card := range s.Cards {
			if card.Lane != "" {
				left = append(left, new(*card))
			}
		}
	})
	for _, card := range left {
		if card.Status == state.Blocked || card.Status == state.Dispatched {
			adopted, err := l.Lanes.Adopt(ctx, card.Lane)
			if err == nil && card.Status == state.Blocked {
				l.kept.Set(card.Key, adopted)
				continue
			}
			if err == nil {
				if err := l.salvage(ctx, card, adopted); err != nil {
					return err
				}
			}
		}
		if err := l.Ledger.Record(&state.CardReleased{OfCard: card.Ref()}); err != nil {
			return err
		}
	}
	return nil
}

// salvage does not build on the work: the lane may have been halfway through a reset.
func (l *Workers) salvage(ctx context.Context, card *state.Card, left lane.Lane) error {
	defer l.Lanes.Put(left)
	ref := l.Branch.NewRef(card.Key)
	work, err := left.Save(ctx, card.Base, ref)
	if err != nil {
		return l.Ledger.Notice("the interrupted attempt at %s could not be saved: %v", card.Key, err)
	}
	if diff, err := l.Repo.Changes(ctx, card.Tree(), work, 0); err != nil || len(diff.Files) == 0 {
		return err
	}
	return l.Ledger.Record(&state.CardSaved{OfCard: card.Ref(), Ref: ref})
}

// reclaim takes a blocked card's lane back, and keeps what a person did in it.
func (l *Workers) reclaim(ctx context.Context, id string) error {
	kept, err := l.saveKept(ctx, id)
	if kept != nil {
		l.Lanes.Put(kept)
	}
	return err
}

// saveKept makes what is in a blocked card's lane its work, and hands the lane
// over. It returns none for a card that keeps none.
func (l *Workers) saveKept(ctx context.Context, id string) (lane.Lane, error) {
	card := ledger.Read(l.Ledger, func(s *state.State) *state.Card {
		if card := s.Owner(id); card != nil && card.Status == state.Blocked {
			return new(*card)
		}
		return nil
	})
	if card == nil {
		return nil, nil
	}
	kept, ok := l.kept.Take(card.Key)
	if !ok {
		return nil, nil
	}
	if err := (&worker{l, &check.Workspace{Runner: l.Checks, Lane: kept}}).save(ctx, card); err != nil {
		l.kept.Set(card.Key, kept)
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

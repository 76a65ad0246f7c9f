package build

import (
	"context"
	"fmt"
	"maps"
	"os"
	"sync"

	"flowgate/flow/git"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/state"
)

// What waits for a person: the lanes of blocked cards, and landings that their files are in the way of.

// Salvage takes over the lanes that an earlier coordinator left. A blocked
// card keeps its lane; what an interrupted builder had done is saved under a ref.
func (l *Loop) Salvage(ctx context.Context) error {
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
				l.kept.set(card.Key, adopted)
				continue
			}
			if err == nil {
				if err := l.salvage(ctx, card, adopted); err != nil {
					return err
				}
			}
		}
		if err := l.Ledger.Record(&state.CardReleased{OfCard: of(card)}); err != nil {
			return err
		}
	}
	return nil
}

// salvage does not build on the work: the lane may have been halfway through a reset.
func (l *Loop) salvage(ctx context.Context, card *state.Card, left *lane.Lane) error {
	defer l.Lanes.Put(left)
	ref := l.Branch.NewRef(card.Key)
	work, err := left.Save(ctx, card.Base, ref)
	if err != nil {
		return l.Ledger.Notice("the interrupted attempt at %s could not be saved: %v", card.Key, err)
	}
	if diff, err := l.Repo.Changes(ctx, card.Tree(), work, 0); err != nil || len(diff.Files) == 0 {
		return err
	}
	return l.Ledger.Record(&state.CardSaved{OfCard: of(card), Ref: ref})
}

// reclaim takes a blocked card's lane back, and keeps what a person did in it.
func (l *Loop) reclaim(ctx context.Context, id string) error {
	card := ledger.Read(l.Ledger, func(s *state.State) *state.Card {
		if card := owner(s, id); card != nil && card.Status == state.Blocked {
			return new(*card)
		}
		return nil
	})
	if card == nil {
		return nil
	}
	kept, ok := l.kept.take(card.Key)
	if !ok {
		return nil
	}
	if err := (&bench{Loop: l, lane: kept}).save(ctx, card); err != nil {
		l.kept.set(card.Key, kept)
		return err
	}
	l.Lanes.Put(kept)
	return nil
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

// obstacle is the files in a landing's way, as they were then.
type obstacle struct {
	paths []string
	was   string
}

func (l *Loop) stall(ctx context.Context, group string, way *git.InTheWay) {
	files := l.Repo.Signs(ctx, l.Branch.Spec.Branch, way)
	l.stalled.set(group, obstacle{files, fingerprint(files)})
}

// Stalled returns the groups whose landing is still in a person's way. It
// forgets one once its files, or git's own state of the checkout, have changed.
func (l *Loop) Stalled() []string {
	var groups []string
	for group, o := range l.stalled.all() {
		if fingerprint(o.paths) == o.was {
			groups = append(groups, group)
		} else {
			l.stalled.take(group)
		}
	}
	return groups
}

func fingerprint(paths []string) string {
	var stamps []string
	for _, path := range paths {
		if info, err := os.Lstat(path); err == nil {
			stamps = append(stamps, fmt.Sprint(path, info.Size(), info.ModTime()))
		}
	}
	return fmt.Sprint(stamps)
}

// table is a map that jobs and the coordinator share.
type table[V any] struct {
	mu     sync.Mutex
	values map[string]V
}

func (t *table[V]) set(key string, value V) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.values == nil {
		t.values = map[string]V{}
	}
	t.values[key] = value
}

func (t *table[V]) take(key string) (V, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	value, ok := t.values[key]
	delete(t.values, key)
	return value, ok
}

func (t *table[V]) all() map[string]V {
	t.mu.Lock()
	defer t.mu.Unlock()
	return maps.Clone(t.values)
}

package analyze

import (
	"slices"
	"time"

	"flowgate/spec/plan"
	"flowgate/state"
)

// longestChain returns the cards that kept a run from being further along: the
// one that landed or began last, the last to land of those that it waited for, and so on.
func longestChain(s *state.State) map[*state.Card]bool {
	began := func(c *state.Card) time.Time { return c.Attempts[len(c.Attempts)-1].Started }
	latest := func(c *state.Card) time.Time {
		if c.Status == state.Done {
			return c.Landed
		}
		return began(c)
	}
	cards := slices.DeleteFunc(slices.Clone(s.Cards), func(c *state.Card) bool { return len(c.Attempts) == 0 })
	slices.SortStableFunc(cards, func(a, b *state.Card) int { return latest(a).Compare(latest(b)) })
	chain := map[*state.Card]bool{}
	var later *state.Card
	for _, card := range slices.Backward(cards) {
		if later == nil || card.Group == later.Group || card.Status == state.Done && !card.Landed.After(began(later)) && waitsFor(s, later, card) {
			chain[card], later = true, card
		}
	}
	return chain
}

func waitsFor(s *state.State, card, other *state.Card) bool {
	return s.InOrder || slices.Contains(card.Depends, other.Key) || slices.Contains(card.Prerequisites, other.Key) ||
		s.Place(other.Key) < s.Place(card.From) || plan.Overlap(card.Files, other.Files)
}

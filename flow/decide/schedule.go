// Package decide holds the coordinator's decisions: what is ready, whether a
// review is due, which rung of recovery comes next, and whether a green check
// is proof enough. Each is a pure function of the state.
package decide

import (
	"slices"

	"flowgate/spec/plan"
	"flowgate/state"
)

// Ready returns the groups that can start now, in plan order. Running groups
// take up room and hold their files; stalled ones only hold their files.
func Ready(s *state.State, room int, running, stalled []string) []string {
	var ready []string
	var taken [][]string
	passed := map[string]bool{}
	for _, group := range slices.Concat(running, stalled) {
		passed[group] = true
		taken = append(taken, files(Members(s, group)))
	}
	room -= len(running)
	open := firstOpen(s, 0, "")
	for i := open; i < len(s.Cards) && len(ready) < room; i++ {
		card := s.Cards[i]
		if card.Settled() || passed[card.Group] {
			continue
		}
		if card.Phase > s.Cards[open].Phase {
			break
		}
		// Most cards of a long plan fail this test, and need no look at their group.
		if !unhindered(s, card, open) || awaitsReview(s, card) {
			continue
		}
		passed[card.Group] = true
		members := Members(s, card.Group)
		wanted := files(members)
		if slices.ContainsFunc(members, func(c *state.Card) bool { return c.Status == state.Blocked || !unhindered(s, c, open) }) ||
			slices.ContainsFunc(taken, func(held []string) bool { return plan.Overlap(held, wanted) }) {
			continue
		}
		ready, taken = append(ready, card.Group), append(taken, wanted)
	}
	return ready
}

// awaitsReview reports whether a barrier, or the review of an earlier phase, is
// still to come. A review's own fixes wait for none, as it waits for them.
func awaitsReview(s *state.State, card *state.Card) bool {
	if fixesReview(card) {
		return false
	}
	return slices.ContainsFunc(s.Unreviewed, func(key string) bool { return s.Card(key).Phase < card.Phase }) ||
		slices.ContainsFunc(s.Reviews, func(r *state.Review) bool { return !r.Over() && (r.Barrier || r.Phase < card.Phase) })
}

// unhindered reports whether all that a card waits for outside its group is settled.
func unhindered(s *state.State, card *state.Card, open int) bool {
	if s.Place(card.From) > firstOpen(s, open, card.Group) {
		return false
	}
	return !slices.ContainsFunc(card.Depends, func(key string) bool {
		other := s.Card(key)
		return other != nil && !other.Settled() && other.Group != card.Group
	})
}

// firstOpen is the place of the first unsettled card outside a group.
func firstOpen(s *state.State, from int, group string) int {
	for from < len(s.Cards) && (s.Cards[from].Settled() || s.Cards[from].Group == group) {
		from++
	}
	return from
}

// Members returns a group's unsettled cards, in plan order.
func Members(s *state.State, group string) []*state.Card {
	var members []*state.Card
	for _, key := range s.Group(group) {
		if card := s.Card(key); !card.Settled() {
			members = append(members, card)
		}
	}
	return members
}

// files are those that cards declare, and those in which they met a conflict.
func files(cards []*state.Card) []string {
	var all []string
	for _, card := range cards {
		all = append(append(all, card.Files...), card.Conflicts...)
	}
	return all
}

// Next returns the card of a group to work on now, or nil. Sub-cards come
// before their parent, and a held card lands by itself only when no other is left.
func Next(s *state.State, group string) *state.Card {
	held := s.Held(group)
	for _, card := range Members(s, group) {
		waits := slices.ContainsFunc(card.Subs, func(key string) bool {
			sub := s.Card(key)
			return sub != nil && sub.Group == group && !sub.Settled() && !slices.Contains(held, key)
		})
		if !waits && !slices.Contains(held, card.Key) {
			return card
		}
	}
	if len(held) > 0 {
		return s.Card(held[len(held)-1])
	}
	return nil
}

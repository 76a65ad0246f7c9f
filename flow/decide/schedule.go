// Package decide holds the coordinator's decisions: what is ready, whether a
// review is due, which recovery step comes next, and whether a green check
// is proof enough. Each is a pure function of the state.
package decide

import (
	"slices"

	"flowgate/spec/plan"
	"flowgate/state"
)

// Ready returns the groups that can start now, the most urgent first. Room is the
// number of builders. Running groups use a builder and hold their files. Waiting
// groups, which are proven but have not landed, only hold their files.
func (g *Graph) Ready(room int, running, waiting []string) []string {
	if g.inOrder && len(running)+len(waiting) > 0 {
		return nil
	}
	var held []string
	active := map[*node]bool{}
	for _, group := range slices.Concat(running, waiting) {
		if n := g.byGroup[group]; n != nil {
			active[n], held = true, append(held, files(n.cards)...)
			if n.usesBuilder() && !slices.Contains(waiting, group) {
				room--
			}
		}
	}
	var ready []string
	_, mayStart := g.redCheckpoint()
	// Work that has begun goes first, so that a card which met a conflict gets its files.
	for _, begun := range []bool{true, false} {
		for _, n := range g.free {
			if room <= 0 && n.usesBuilder() || n.begun() != begun || active[n] || !mayStart(n) {
				continue
			}
			wanted := files(n.cards)
			if plan.Overlap(held, wanted) {
				continue
			}
			if ready, held = append(ready, n.cards[0].Group), append(held, wanted...); g.inOrder {
				return ready
			}
			if n.usesBuilder() {
				room--
			}
		}
	}
	return ready
}

func (n *node) usesBuilder() bool { return slices.ContainsFunc(n.cards, changesFiles) }

func (n *node) begun() bool {
	return slices.ContainsFunc(n.cards, func(c *state.Card) bool { return len(c.Attempts) > 0 })
}

// changesFiles is false of a checkpoint until it needs a fix.
func changesFiles(c *state.Card) bool { return !c.Checkpoint() || isRed(c) }

// isRed reports whether an unsettled checkpoint has failed.
func isRed(c *state.Card) bool {
	failed := c.Failure != nil && (c.Failure.Cause == state.CauseRed || c.Failure.Cause == state.CauseRejected)
	return failed || len(c.Fixes)+len(c.Subs) > 0
}

// redCheckpoint returns the first checkpoint that is red, if any, and which groups
// may start meanwhile: those that have begun, fixes, and what the checkpoint itself waits for.
func (g *Graph) redCheckpoint() (key string, mayStart func(*node) bool) {
	i := slices.IndexFunc(g.checkpoints, isRed)
	if i < 0 {
		return "", func(*node) bool { return true }
	}
	key = g.checkpoints[i].Key
	awaited := upstream(g.byCard[key])
	return key, func(n *node) bool { return n.begun() || n.cards[0].Origin != nil || awaited[n] }
}

// Wait is why a card does not start. With no field set, it waits only for a free builder.
type Wait struct {
	After      []string // the unsettled cards that must land first, in plan order
	Files      string   // a card that has its files, or gets them first
	Checkpoint string   // a checkpoint that is red
}

// Why says what a card waits for, while the given groups are at work. Of the cards
// that it waits for only because they are written earlier, it names the nearest.
func (g *Graph) Why(key string, active []string) Wait {
	n := g.byCard[key]
	if n == nil {
		return Wait{}
	}
	var w Wait
	var needs []*node
	for _, other := range n.needs {
		if len(other.cards) == 0 {
			other = other.needs[0]
		}
		needs = append(needs, other)
	}
	slices.SortFunc(needs, func(a, b *node) int { return a.place - b.place })
	for _, other := range slices.Compact(needs) {
		w.After = append(w.After, other.last().Key)
	}
	if i := slices.IndexFunc(n.cards, func(c *state.Card) bool { return c.Key == key }); len(n.cards[i].Subs) > 0 {
		w.After = append(w.After, slices.DeleteFunc(slices.Clone(n.cards[i].Subs), func(sub string) bool { return g.byCard[sub] == nil })...)
	} else if i > 0 && !slices.Contains(n.cards[i-1].Subs, key) {
		w.After = append(w.After, n.cards[i-1].Key)
	}
	if len(n.sharesWith) > 0 {
		w.Files = slices.MaxFunc(n.sharesWith, func(a, b *node) int { return a.rank - b.rank }).last().Key
	}
	for _, group := range active {
		if other := g.byGroup[group]; w.Files == "" && other != nil && other != n && plan.Overlap(files(other.cards), files(n.cards)) {
			w.Files = other.last().Key
		}
	}
	if red, mayStart := g.redCheckpoint(); !mayStart(n) {
		w.Checkpoint = red
	}
	return w
}

func (n *node) last() *state.Card { return n.cards[len(n.cards)-1] }

// Due reports whether a card is unsettled and all that it needs is settled. For a
// person's task, that is when they are asked to do it.
func (g *Graph) Due(key string) bool {
	n := g.byCard[key]
	return n != nil && len(n.needs) == 0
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

// files are those that cards say they will change, and those in which they met a conflict.
func files(cards []*state.Card) []string {
	var all []string
	for _, card := range cards {
		if changesFiles(card) {
			all = append(append(all, card.Files...), card.Conflicts...)
		}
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

package decide

import (
	"slices"

	"flowgate/spec/plan"
	"flowgate/state"
)

// cost is how long each step of a card is expected to take, in the units of state.Slot.
type cost struct{ build, check, evaluate int }

func (c cost) total() int { return c.build + c.check + c.evaluate }

// costOf takes every agent call to be as long as any other, and a check a fifth of that.
func costOf(card *state.Card) (c cost) {
	if card.Kind == plan.Human {
		return c
	}
	if !card.Checkpoint() {
		c.build = state.CallLength
	}
	if card.Check.Command != "" {
		c.check = state.CallLength / 5
	}
	if card.Check.Judged {
		c.evaluate = state.CallLength
	}
	return c
}

// Planned returns the graph of a plan that has not begun. It assumes that a
// person does each of their tasks as soon as it is due.
func Planned(tasks []plan.Task, inOrder bool) *Graph {
	cards := make([]*state.Card, len(tasks))
	for i, task := range tasks {
		if cards[i] = (&state.Card{Task: task, Status: state.Drafting}); task.Ticked {
			cards[i].Status = state.Done
		}
	}
	return newGraph(cards, inOrder, func(*state.Card) bool { return false })
}

// Waves returns the cards in rounds: each card is in the first round after all that it waits for.
func (g *Graph) Waves() [][]string {
	var waves [][]string
	ends := make([]int, len(g.nodes))
	for _, n := range g.nodes {
		wave := 0
		for _, other := range n.awaited() {
			wave = max(wave, ends[other.rank])
		}
		for _, card := range n.cards {
			if wave == len(waves) {
				waves = append(waves, nil)
			}
			waves[wave] = append(waves[wave], card.Key)
			wave++
		}
		ends[n.rank] = wave
	}
	return waves
}

// LongestChain returns the cards of the longest chain that is left, in their order.
func (g *Graph) LongestChain() (chain []string) {
	for next := g.nodes; len(next) > 0; {
		n := slices.MaxFunc(next, func(a, b *node) int { return a.chain - b.chain })
		for _, card := range n.cards {
			chain = append(chain, card.Key)
		}
		next = n.dependants
	}
	return chain
}

// Forecast returns when each card would run, on so many builders, if nothing failed.
func (g *Graph) Forecast(builders int) []state.Slot {
	f := forecast{queue: slices.Clone(g.free), missing: make([]int, len(g.nodes)), longest: map[string]bool{}}
	for _, key := range g.LongestChain() {
		f.longest[key] = true
	}
	for _, n := range g.nodes {
		f.missing[n.rank] = len(n.needs) + len(n.sharesWith)
	}
	for lane := min(builders, len(g.byGroup)); lane > 0; lane-- {
		f.idle = append(f.idle, lane)
	}
	for len(f.queue)+len(f.running) > 0 {
		for len(f.queue) > 0 && len(f.idle) > 0 {
			lane := f.idle[len(f.idle)-1]
			f.idle = f.idle[:len(f.idle)-1]
			f.start(f.queue[0], lane)
			f.queue = f.queue[1:]
		}
		f.now = slices.MinFunc(f.running, func(a, b runningGroup) int { return a.end - b.end }).end
		for i := 0; i < len(f.running); {
			if b := f.running[i]; b.end > f.now {
				i++
			} else {
				f.running = slices.Delete(f.running, i, i+1)
				f.finish(b)
			}
		}
	}
	return f.slots
}

// forecast plays a run through.
type forecast struct {
	now     int
	queue   []*node // groups that wait only for a builder, the most urgent first
	running []runningGroup
	idle    []int // free lanes, the lowest last
	missing []int // by rank: how many of its edges are not yet settled
	longest map[string]bool
	slots   []state.Slot
}

// runningGroup is a group at work. Its lane is 0 if it needs no builder.
type runningGroup struct {
	*node
	lane, end int
}

func (f *forecast) start(n *node, lane int) {
	if !slices.ContainsFunc(n.cards, func(c *state.Card) bool { return costOf(c).build > 0 }) && lane > 0 {
		f.idle, lane = append(f.idle, lane), 0
	}
	at := f.now
	for _, card := range n.cards {
		c := costOf(card)
		f.slots = append(f.slots, state.Slot{
			Task: card.Key, Lane: lane, Start: at, Build: c.build, Check: c.check, Evaluate: c.evaluate, Longest: f.longest[card.Key],
		})
		at += c.total()
	}
	f.running = append(f.running, runningGroup{n, lane, at})
}

func (f *forecast) finish(b runningGroup) {
	if b.lane > 0 {
		f.idle = append(f.idle, b.lane)
		slices.SortFunc(f.idle, func(a, b int) int { return b - a })
	}
	for _, next := range b.dependants {
		if f.missing[next.rank]--; f.missing[next.rank] > 0 {
			continue
		}
		if !next.usesBuilder() {
			f.start(next, 0)
			continue
		}
		at, _ := slices.BinarySearchFunc(f.queue, next, byUrgency)
		f.queue = slices.Insert(f.queue, at, next)
	}
}

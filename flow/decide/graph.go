package decide

import (
	"cmp"
	"slices"

	"flowgate/spec/plan"
	"flowgate/state"
)

// Graph says what the unsettled cards of a plan wait for. It holds until
// state.State.OrderChanged moves on.
type Graph struct {
	nodes       []*node // each after all that it waits for
	byGroup     map[string]*node
	byCard      map[string]*node
	free        []*node // those that wait for nothing, the most urgent first
	checkpoints []*state.Card
	inOrder     bool
}

// A node is a group of cards that share a lane. A node without cards stands for
// every group up to a place in the plan, which keeps the graph as small as the plan.
type node struct {
	cards []*state.Card
	place int // of its first card in the plan
	rank  int // its index in Graph.nodes

	needs      []*node // whose work must land first
	sharesWith []*node // earlier groups that name the same files
	dependants []*node // the reverse of both

	blocked        bool // it is, or it needs a group that is
	waitsForPerson bool // it is blocked or a person's task, or it needs such a one
	chain          int  // the cost of the longest chain that starts with it
}

// NewGraph returns the graph of a run as it stands.
func NewGraph(s *state.State) *Graph {
	return newGraph(s.Cards, s.InOrder, func(c *state.Card) bool { return c.Status == state.Blocked || c.Kind == plan.Human })
}

// GraphCache keeps a graph for as long as it holds. The zero value is ready to use.
type GraphCache struct {
	graph   *Graph
	state   *state.State
	changed int
}

// Of returns the graph of a run as it stands.
func (c *GraphCache) Of(s *state.State) *Graph {
	if c.state != s || c.changed != s.OrderChanged {
		*c = GraphCache{NewGraph(s), s, s.OrderChanged}
	}
	return c.graph
}

func newGraph(cards []*state.Card, inOrder bool, needsPerson func(*state.Card) bool) *Graph {
	g := &Graph{byGroup: map[string]*node{}, byCard: map[string]*node{}, inOrder: inOrder}
	places := make(map[string]int, len(cards))
	var groups []*node
	for place, card := range cards {
		if places[card.Key] = place; card.Settled() {
			continue
		}
		n := g.byGroup[card.Group]
		if n == nil {
			n = &node{place: place}
			g.byGroup[card.Group], groups = n, append(groups, n)
		}
		g.byCard[card.Key], n.cards = n, append(n.cards, card)
		n.blocked, n.waitsForPerson = n.blocked || card.Status == state.Blocked, n.waitsForPerson || needsPerson(card)
		if card.Checkpoint() {
			g.checkpoints = append(g.checkpoints, card)
		}
	}
	g.sort(g.link(groups, places))
	if inOrder {
		g.linkInOrder()
	}
	for _, n := range g.nodes {
		g.dropTentative(n)
		for _, other := range n.needs {
			n.blocked, n.waitsForPerson = n.blocked || other.blocked, n.waitsForPerson || other.waitsForPerson
		}
	}
	g.linkFiles()
	g.measure()
	return g
}

func (n *node) need(other *node) {
	if other != nil && other != n {
		n.needs, other.dependants = append(n.needs, other), append(other.dependants, n)
	}
}

// fixesReview reports whether a review added the group. No task waits for such
// a fix merely because it is written earlier.
func (n *node) fixesReview() bool { return len(n.cards) > 0 && fixesReview(n.cards[0]) }

// link adds the edges that the cards declare, and returns all nodes in written order.
func (g *Graph) link(groups []*node, places map[string]int) []*node {
	var all, prefixes []*node
	for _, n := range groups {
		from := 0
		for _, card := range n.cards {
			from = max(from, places[card.From])
			for _, key := range slices.Concat(card.Depends, card.Prerequisites) {
				n.need(g.byCard[key])
			}
		}
		if i, _ := slices.BinarySearchFunc(prefixes, from, func(p *node, place int) int { return p.place - place }); i > 0 {
			n.need(prefixes[i-1])
		}
		if all = append(all, n); n.fixesReview() {
			continue
		}
		prefix := &node{place: n.place}
		if prefix.need(n); len(prefixes) > 0 {
			prefix.need(prefixes[len(prefixes)-1])
		}
		all, prefixes = append(all, prefix), append(prefixes, prefix)
	}
	return all
}

// sort keeps the written order, but moves a node that needs a later one to just
// after it. Every edge that is added afterwards follows this order, so none makes a cycle.
func (g *Graph) sort(written []*node) {
	missing := make([]int, len(written))
	for i, n := range written {
		n.rank, missing[i] = i, len(n.needs)
	}
	var add func(n *node, reached int)
	add = func(n *node, reached int) {
		g.nodes = append(g.nodes, n)
		for _, next := range n.dependants {
			if missing[next.rank]--; missing[next.rank] == 0 && next.rank < reached {
				add(next, reached)
			}
		}
	}
	for i, n := range written {
		if missing[i] == 0 {
			add(n, i)
		}
	}
	for rank, n := range g.nodes {
		n.rank = rank
	}
}

// dropTentative removes a node's tentative edges to blocked groups. If one cause makes
// every task fail, each must come to be blocked too, or the run would never pause for it.
func (g *Graph) dropTentative(n *node) {
	for _, card := range n.cards {
		for _, key := range card.Tentative {
			// Only one edge goes, since the group may also be needed for certain.
			if other := g.byCard[key]; other != nil && other.blocked && slices.Contains(n.needs, other) {
				i, j := slices.Index(n.needs, other), slices.Index(other.dependants, n)
				n.needs, other.dependants = slices.Delete(n.needs, i, i+1), slices.Delete(other.dependants, j, j+1)
			}
		}
	}
}

func (g *Graph) linkInOrder() {
	var previous *node
	for _, n := range g.nodes {
		if len(n.cards) > 0 && !n.fixesReview() {
			n.need(previous)
			previous = n
		}
	}
}

// linkFiles makes groups that name the same files keep their order. A group that
// waits for a person holds no other back in this way, and a review's fix waits for none.
func (g *Graph) linkFiles() {
	var patterns []string
	ids, named := map[string]int{}, make([][]int, len(g.nodes))
	for i, n := range g.nodes {
		for _, card := range n.cards {
			if card.Checkpoint() {
				continue // it only reads its files
			}
			for _, pattern := range card.Files {
				if _, known := ids[pattern]; !known {
					ids[pattern], patterns = len(patterns), append(patterns, pattern)
				}
				named[i] = append(named[i], ids[pattern])
			}
		}
	}
	overlapping, last := plan.Overlapping(patterns), make([]*node, len(patterns))
	for i, n := range g.nodes {
		for _, id := range named[i] {
			// The last group with this pattern already waits for those before it, unless it is a fix.
			covered := -1
			if last[id] != nil && !last[id].fixesReview() {
				covered = last[id].rank
			}
			for _, other := range overlapping[id] {
				if earlier := last[other]; earlier != nil && earlier.rank >= covered && !n.fixesReview() {
					n.sharesWith, earlier.dependants = append(n.sharesWith, earlier), append(earlier.dependants, n)
				}
			}
		}
		for _, id := range named[i] {
			if !n.waitsForPerson && (!n.fixesReview() || last[id] == nil) {
				last[id] = n
			}
		}
	}
}

// measure finds the length of each chain, and the groups that wait for nothing.
func (g *Graph) measure() {
	for _, n := range slices.Backward(g.nodes) {
		for _, next := range n.dependants {
			n.chain = max(n.chain, next.chain)
		}
		for _, card := range n.cards {
			n.chain += costOf(card).total()
		}
		if len(n.needs)+len(n.sharesWith) == 0 && !n.waitsForPerson {
			g.free = append(g.free, n)
		}
	}
	slices.SortFunc(g.free, byUrgency)
}

// byUrgency puts a review's fixes first, and then the longest chain.
func byUrgency(a, b *node) int {
	if a.fixesReview() != b.fixesReview() {
		if a.fixesReview() {
			return -1
		}
		return 1
	}
	return cmp.Or(b.chain-a.chain, a.rank-b.rank)
}

// upstream returns all that a node waits for, directly or not.
func upstream(n *node) map[*node]bool {
	found := map[*node]bool{}
	for todo := []*node{n}; len(todo) > 0; todo = todo[1:] {
		for _, other := range todo[0].awaited() {
			if !found[other] {
				found[other], todo = true, append(todo, other)
			}
		}
	}
	return found
}

func (n *node) awaited() []*node { return slices.Concat(n.needs, n.sharesWith) }

// MayWaitFor returns a test for the unsettled cards that a card can be made to wait
// for without a cycle. Shared files make none, since their order gives way.
func (g *Graph) MayWaitFor(key string) func(other string) bool {
	needsIt := map[*node]bool{g.byCard[key]: true}
	for _, n := range g.nodes {
		if slices.ContainsFunc(n.needs, func(m *node) bool { return needsIt[m] }) {
			needsIt[n] = true
		}
	}
	return func(other string) bool { return g.byCard[other] != nil && !needsIt[g.byCard[other]] }
}

// Awaited reports whether another task waits for an unsettled card.
func (g *Graph) Awaited(key string) bool {
	n := g.byCard[key]
	return n != nil && slices.ContainsFunc(n.dependants, func(next *node) bool { return next.chain > 0 })
}

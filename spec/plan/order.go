package plan

import (
	"slices"
	"strings"

	"flowgate/spec/doc"
)

var dependsInTitle = doc.Pattern(`(?i)\bdepends on ([^)]*)`)

// order gives each task its Depends and From, and reports what can never start.
func (p *Plan) order() {
	groups := map[string]*item{}
	for _, g := range p.groups {
		groups[g.id] = g
	}
	afterBarrier, run := 0, -1
	for i := range p.Tasks {
		t := &p.Tasks[i]
		if i > 0 && t.Phase != p.Tasks[i-1].Phase {
			afterBarrier, run = i, -1
		}
		declared := t.Depends != nil
		p.resolveDepends(i, groups)
		switch {
		case t.Parallel && run < 0:
			run = i
		case !t.Parallel && t.Kind != Fix: // a fix added later doesn't part its neighbours
			run = -1
		}
		from := i
		switch {
		case t.Kind == Verify || t.Kind == Reality:
			afterBarrier, run = i+1, -1
		case t.Kind == Delivery || p.items[i].loose:
		case declared:
			from = afterBarrier
		case t.Parallel:
			from = run
		}
		t.From = p.Tasks[from].Key
	}
	if p.Dialect == OpenSpec {
		p.orderChildren()
	}
	p.findDeadlock()
}

func (p *Plan) resolveDepends(i int, groups map[string]*item) {
	t, it := &p.Tasks[i], p.items[i]
	if it.loose && len(t.Depends) == 0 {
		p.report(doc.Warning, t, "names no task in Depends, so it waits for all before it; list ids, or write none")
	}
	seen := map[string]bool{}
	t.Depends = slices.DeleteFunc(t.Depends, func(key string) bool {
		j, known := p.index[key]
		switch {
		case seen[key]:
		case groups[key] != nil && groups[key].start < it.start:
			it.loose = true
		case !known:
			p.report(doc.Error, t, "depends on %s, which is not a task of this plan; correct the id", key)
		case p.Tasks[j].Phase > t.Phase:
			p.report(doc.Error, t, "depends on %s, which is in a later phase; move one of them", key)
		default:
			seen[key] = true
			return false
		}
		return true
	})
	if p.Dialect != SpecKit {
		return
	}
	for _, key := range anyID().FindAllString(dependsInTitle().FindString(t.Title), -1) {
		if j, known := p.index[key]; known && j < i && !seen[key] {
			t.Depends = append(t.Depends, key)
		}
	}
}

// orderChildren runs nested tasks one after another, each parent after its
// children. A parent is listed first, so they take their From from the outermost.
func (p *Plan) orderChildren() {
	type family struct {
		task     *Task
		previous string // the task that its next child follows
	}
	families := map[*item]*family{}
	for i, it := range p.items {
		t, own := &p.Tasks[i], &family{task: &p.Tasks[i]}
		if parent := families[it.parent]; parent != nil {
			t.From, own.previous = parent.task.From, parent.previous
			if t.Depends == nil && parent.previous != "" {
				t.Depends = []string{parent.previous}
			}
			t.Depends = slices.DeleteFunc(t.Depends, func(key string) bool { return key == parent.task.Key })
			parent.task.Depends, parent.previous = append(parent.task.Depends, t.Key), t.Key
		}
		families[it] = own
	}
}

// waitsFor lists a node's edges. With n tasks, node i is task i and node n+i is
// "every task before i", which keeps the graph as small as the plan.
func (p *Plan) waitsFor(node int) []int {
	n := len(p.Tasks)
	if node == n {
		return nil
	}
	if node > n {
		return []int{node - 1, node - n - 1}
	}
	t := &p.Tasks[node]
	edges := make([]int, 0, len(t.Depends)+1)
	for _, key := range t.Depends {
		edges = append(edges, p.index[key])
	}
	return append(edges, n+p.index[t.From])
}

// findDeadlock reports the first tasks that wait for one another.
func (p *Plan) findDeadlock() {
	const visiting, visited = 1, 2
	state := make([]uint8, 2*len(p.Tasks))
	var trail []int
	var visit func(node int) bool
	visit = func(node int) bool {
		if state[node] == visiting {
			p.reportCycle(trail[slices.Index(trail, node):])
		}
		if state[node] != 0 {
			return state[node] == visiting
		}
		state[node], trail = visiting, append(trail, node)
		found := slices.ContainsFunc(p.waitsFor(node), visit)
		state[node], trail = visited, trail[:len(trail)-1]
		return found
	}
	for i := range p.Tasks {
		if visit(i) {
			return
		}
	}
}

func (p *Plan) reportCycle(nodes []int) {
	var keys []string
	for _, node := range nodes {
		if node < len(p.Tasks) {
			keys = append(keys, p.Tasks[node].Key)
		}
	}
	first, cycle := &p.Tasks[p.index[keys[0]]], strings.Join(append(keys, keys[0]), " → ")
	if len(keys) == len(nodes) {
		p.report(doc.Error, first, "is in a dependency cycle: %s; remove one of these dependencies", cycle)
		return
	}
	p.report(doc.Error, first, "can never start: with the order of the plan, its Depends make the cycle %s; move it after what it needs", cycle)
}

// Waves returns the keys of the open tasks, in rounds that could run together
// given enough lanes. Tasks that name the same file are put in different rounds.
func (p *Plan) Waves() [][]string {
	ends := make([]int, 2*len(p.Tasks)) // a node's last wave, plus one; 0 until visited
	busy := map[string]int{}            // the last wave that uses a file or a lane
	var waves [][]string
	var place func(node int) int
	place = func(node int) int {
		if ends[node] > 0 {
			return ends[node] - 1
		}
		ends[node] = 1
		if node < len(p.Tasks) && p.Tasks[node].Ticked {
			return 0
		}
		wave := 0
		for _, edge := range p.waitsFor(node) {
			wave = max(wave, place(edge))
		}
		if node < len(p.Tasks) {
			t := &p.Tasks[node]
			uses := append([]string{"\x00" + t.Group}, t.Files...)
			for _, used := range uses {
				wave = max(wave, busy[used])
			}
			if wave == len(waves) {
				waves = append(waves, nil)
			}
			waves[wave] = append(waves[wave], t.Key)
			wave++
			for _, used := range uses {
				busy[used] = wave
			}
		}
		ends[node] = wave + 1
		return wave
	}
	for i := range p.Tasks {
		place(i)
	}
	return waves
}

// Covering returns, for each criterion, the keys of the tasks that cite it: by
// its own id, or by that of its story or requirement.
func (p *Plan) Covering(criteria []string) [][]string {
	citing := map[string][]int{}
	for i, t := range p.Tasks {
		for _, id := range t.Cites {
			id = doc.CanonicalID(id)
			citing[id] = append(citing[id], i)
		}
	}
	covering := make([][]string, len(criteria))
	for n, id := range criteria {
		id = doc.CanonicalID(id)
		whole, _, _ := strings.Cut(id, ".")
		tasks := slices.Concat(citing[id], citing[whole], citing[strings.Replace(whole, "AC", "US", 1)])
		slices.Sort(tasks)
		for _, i := range slices.Compact(tasks) {
			covering[n] = append(covering[n], p.Tasks[i].Key)
		}
	}
	return covering
}

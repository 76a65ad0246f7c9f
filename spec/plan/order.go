package plan

import (
	"cmp"
	"slices"
	"strings"

	"flowgate/spec/doc"
)

var dependsInTitle = doc.Pattern(`(?i)\bdepends on ([^)]*)`)

// order gives each task its Depends and From, and reports what can never start.
// A task that says what it depends on has no From: it waits for nothing else.
func (p *Plan) order() {
	p.written = slices.Clone(p.Tasks)
	groups := map[string]*item{}
	for _, g := range p.groups {
		groups[g.id] = g
	}
	run := -1 // where the present sequence of [P] tasks begins
	for i := range p.Tasks {
		t := &p.Tasks[i]
		if i > 0 && t.Phase != p.Tasks[i-1].Phase {
			run = -1
		}
		declared := t.Depends != nil
		vagueDepends := p.resolveDepends(i, groups)
		switch {
		case t.Parallel && run < 0:
			run = i
		case !t.Parallel && t.Kind != Fix: // a fix that was added between [P] tasks doesn't separate them
			run = -1
		}
		switch {
		case t.Checkpoint():
			t.From, run = t.Key, -1
		case t.Kind == Delivery || vagueDepends:
			t.From = t.Key
		case declared:
			t.From = ""
		case t.Parallel:
			t.From = p.Tasks[run].Key
		default:
			t.From = t.Key
		}
	}
	if p.Dialect == OpenSpec {
		p.orderChildren()
	}
	if cycle := p.findCycle(); cycle != nil {
		p.reportCycle(cycle)
	}
}

// resolveDepends removes from a task's Depends all that is not a task. It reports whether the
// field also had a group, a range or a sentence, in which case the task waits for all before it.
func (p *Plan) resolveDepends(i int, groups map[string]*item) (vagueDepends bool) {
	t, it := &p.Tasks[i], p.items[i]
	if vagueDepends = it.vagueDepends; vagueDepends && len(t.Depends) == 0 {
		p.report(doc.Warning, t, "names no task in Depends, so it waits for all before it; list ids, or write none")
	}
	seen := map[string]bool{}
	t.Depends = slices.DeleteFunc(slices.Clone(t.Depends), func(key string) bool {
		_, known := p.index[key]
		switch {
		case seen[key]:
		case groups[key] != nil && groups[key].start < it.start:
			vagueDepends = true
		case !known:
			p.report(doc.Error, t, "depends on %s, which is not a task of this plan; correct the id", key)
		default:
			seen[key] = true
			return false
		}
		return true
	})
	if p.Dialect != SpecKit {
		return vagueDepends
	}
	for _, key := range anyID().FindAllString(dependsInTitle().FindString(t.Title), -1) {
		if j, known := p.index[key]; known && j < i && !seen[key] {
			t.Depends = append(t.Depends, key)
		}
	}
	return vagueDepends
}

// orderChildren puts each parent after its nested tasks. Those that keep their
// written order follow one another, and all that is written before the outermost parent.
func (p *Plan) orderChildren() {
	type family struct {
		task     *Task
		from     string
		previous []string // the tasks that its next child follows
	}
	families := map[*item]*family{}
	for i, it := range p.items {
		t := &p.Tasks[i]
		own := &family{task: t, from: cmp.Or(t.From, t.Key)}
		if parent := families[it.parent]; parent != nil {
			own.from, own.previous = parent.from, slices.Clone(parent.previous)
			if t.From != "" || slices.Contains(t.Depends, parent.task.Key) {
				t.From = parent.from
				t.Depends = slices.DeleteFunc(t.Depends, func(key string) bool { return key == parent.task.Key })
				if len(t.Depends) == 0 {
					t.Depends, parent.previous = parent.previous, nil
				}
			}
			parent.task.Depends, parent.previous = append(slices.Clip(parent.task.Depends), t.Key), append(parent.previous, t.Key)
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
	if t.From == "" {
		return edges
	}
	return append(edges, n+p.index[t.From])
}

// findCycle returns the first nodes that wait for one another, or nil.
func (p *Plan) findCycle() (cycle []int) {
	const visiting, visited = 1, 2
	state := make([]uint8, 2*len(p.Tasks))
	var trail []int
	var visit func(node int) bool
	visit = func(node int) bool {
		if state[node] == visiting {
			cycle = slices.Clone(trail[slices.Index(trail, node):])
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
			break
		}
	}
	return cycle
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

// Covering returns, for each criterion, the keys of the tasks that cite it: by
// its own id, or by that of its story or requirement.
func Covering(tasks []Task, criteria []doc.Criterion) [][]string {
	citing := map[string][]int{}
	for i, t := range tasks {
		for _, id := range t.Cites {
			id = doc.CanonicalID(id)
			citing[id] = append(citing[id], i)
		}
	}
	covering := make([][]string, len(criteria))
	for n, criterion := range criteria {
		id := doc.CanonicalID(criterion.ID)
		whole, _, _ := strings.Cut(id, ".")
		found := slices.Concat(citing[id], citing[whole], citing[strings.Replace(whole, "AC", "US", 1)])
		slices.Sort(found)
		for _, i := range slices.Compact(found) {
			covering[n] = append(covering[n], tasks[i].Key)
		}
	}
	return covering
}

package plan

import (
	"cmp"
	"slices"
	"strings"
)

// Edits are changes to a plan, by task key. Ticks of unknown keys are ignored.
type Edits struct {
	Tick, Untick []string
	Insert       []Insertion
}

// Insertion adds a task. One whose Key the plan already has is not added twice.
type Insertion struct {
	After string // a task's or an earlier Insertion's key; any other means the end of the last phase
	Key   string // its id, from NextID
	Block string // in flowgate's format
	Done  bool
}

// Edit returns the plan's file with the edits made in the plan's own style,
// encoding and line ends. No other byte changes, and neither does p.
func (p *Plan) Edit(edits Edits) []byte {
	wanted := map[string]bool{}
	for _, key := range edits.Untick {
		wanted[key] = false
	}
	for _, key := range edits.Tick {
		wanted[key] = true
	}
	for _, in := range edits.Insert {
		if _, set := wanted[in.Key]; !set {
			wanted[in.Key] = in.Done
		}
	}
	file, mark := openSource(p.raw), p.tickMark()
	added, unfinished := p.insertions(edits.Insert, wanted)
	for line, done := range p.ticks(wanted, unfinished) {
		if level, _ := p.lines[line].Heading(); level > 0 {
			file.markHeading(line, done)
		} else {
			file.markBox(line, done, mark)
		}
	}
	return file.bytes(added)
}

// ticks returns the lines whose mark must change. A Kiro group follows its
// tasks, and stays open when one that it holds has an open task added after it.
func (p *Plan) ticks(wanted map[string]bool, unfinished map[*item]bool) map[int]bool {
	lines, changed := map[int]bool{}, map[*item]bool{}
	set := func(it *item, done bool) {
		if changed[it] = done; it.done != done {
			lines[it.start] = done
		}
	}
	for key, done := range wanted {
		i, known := p.index[key]
		if !known || p.Tasks[i].Done == done {
			continue
		}
		it := p.items[i]
		if p.Dialect != Ralphex || !hasBoxes(it) {
			set(it, done)
			continue
		}
		for _, box := range it.boxes {
			set(box, done)
		}
	}
	for _, group := range p.groups {
		touched, all := false, true
		for _, child := range group.children {
			done, isChanged := changed[child]
			touched = touched || isChanged
			all = all && (done || !isChanged && child.done) && !unfinished[child]
		}
		if touched {
			set(group, all)
		}
	}
	return lines
}

// tickMark is the letter that the plan's first ticked task uses.
func (p *Plan) tickMark() byte {
	for _, it := range p.items {
		if text := p.lines[it.start].Text; it.done && it.level == 0 {
			return text[strings.IndexByte(text, '[')+1]
		}
	}
	return 'x'
}

// addition is a new task and those that follow it.
type addition struct {
	anchor *item // the plan's own task that they all come after
	lines  []string
	next   []*addition
}

func (a *addition) flatten(into []string) []string {
	into = append(into, a.lines...)
	for _, next := range a.next {
		into = next.flatten(into)
	}
	return into
}

// insertions returns the new lines by the line that they go before, and the
// tasks that an open one is added after.
func (p *Plan) insertions(list []Insertion, done map[string]bool) (added map[int][]string, unfinished map[*item]bool) {
	added, unfinished = map[int][]string{}, map[*item]bool{}
	byKey, roots := map[string]*addition{}, map[*item]*addition{}
	for _, in := range list {
		if _, exists := p.index[in.Key]; exists || in.Key != "" && byKey[in.Key] != nil {
			continue
		}
		before := byKey[in.After]
		if before == nil || in.After == "" {
			anchor := p.anchor(in.After)
			before = cmp.Or(roots[anchor], &addition{anchor: anchor})
			roots[anchor] = before
		}
		byKey[in.Key] = &addition{anchor: before.anchor, lines: p.adapt(in, before.anchor, done[in.Key])}
		before.next = append(before.next, byKey[in.Key])
		unfinished[before.anchor] = unfinished[before.anchor] || !done[in.Key]
	}
	// A nested task ends where its parent does, and its additions come first.
	for _, it := range slices.Backward(p.items) {
		if root := roots[it]; root != nil {
			added[it.end] = root.flatten(added[it.end])
		}
	}
	if root := roots[nil]; root != nil {
		added[len(p.lines)] = root.flatten(nil)
	}
	return added, unfinished
}

// anchor returns the task to insert after, or nil in a plan with no tasks.
func (p *Plan) anchor(key string) *item {
	if i, known := p.index[key]; known {
		return p.items[i]
	}
	if len(p.items) == 0 {
		return nil
	}
	last := p.items[len(p.items)-1]
	for p.Dialect == OpenSpec && last.parent != nil {
		last = last.parent
	}
	return last
}

// adapt writes an insertion's block in the style of the task that it follows.
func (p *Plan) adapt(in Insertion, anchor *item, done bool) []string {
	s := style{dialect: CurdX}
	if anchor != nil {
		s = style{dialect: p.Dialect, like: *anchor}
		if anchor.level == 0 {
			s.lead, _, _ = strings.Cut(p.lines[anchor.start].Text, "[")
		}
	}
	tasks := ParseBlocks(in.Block)
	if len(tasks) == 0 {
		title, rest, _ := strings.Cut(strings.TrimSpace(in.Block), "\n")
		tasks = []Task{{Title: title, Do: rest}}
	}
	t := tasks[0]
	t.ID, t.Done = cmp.Or(in.Key, t.ID), done
	for _, step := range tasks[1:] {
		t.Do += "\n" + step.Block
	}
	if s.dialect == CurdX || s.like.level > 0 {
		return append([]string{""}, s.write(t)...)
	}
	return s.write(t)
}

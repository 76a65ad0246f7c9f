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
	file, added := openSource(p.raw), p.insertions(edits.Insert, wanted)
	ticks := p.ticks(wanted, added)
	switch p.Dialect {
	case GSD:
		return file.spliced(func(text, eol string) []splice { return p.editElements(text, eol, ticks, added) })
	case Ralph:
		return file.spliced(func(text, eol string) []splice { return p.editStories(text, eol, ticks, added) })
	}
	mark := p.tickMark()
	for it, done := range ticks {
		if it.level > 0 {
			file.markHeading(it.start, done)
		} else {
			file.markBox(it.start, done, mark)
		}
	}
	return file.bytes(p.addedLines(added))
}

// ticks returns the items whose mark must change. A group follows its
// tasks, and stays open when one that it holds has an open task added after it.
func (p *Plan) ticks(wanted map[string]bool, added map[*item][]Task) map[*item]bool {
	marks, changed := map[*item]bool{}, map[*item]bool{}
	set := func(it *item, done bool) {
		if changed[it] = done; it.done != done {
			marks[it] = done
		}
	}
	for key, done := range wanted {
		i, known := p.index[key]
		if !known || p.Tasks[i].Ticked == done {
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
			all = all && (done || !isChanged && child.done) && !slices.ContainsFunc(added[child], func(t Task) bool { return !t.Ticked })
		}
		if touched {
			set(group, all)
		}
	}
	return marks
}

// tickMark is the letter that the plan's first ticked task uses.
func (p *Plan) tickMark() byte {
	for _, it := range p.items {
		if it.mark == "x" || it.mark == "X" {
			return it.mark[0]
		}
	}
	return 'x'
}

// insertedTask is a new task and those that follow it.
type insertedTask struct {
	task Task
	next []*insertedTask
}

func (a *insertedTask) flatten(into []Task) []Task {
	for _, next := range a.next {
		into = next.flatten(append(into, next.task))
	}
	return into
}

// insertions returns the new tasks, in order, by the plan's own task that they come after.
func (p *Plan) insertions(list []Insertion, done map[string]bool) map[*item][]Task {
	byKey, roots := map[string]*insertedTask{}, map[*item]*insertedTask{}
	for _, in := range list {
		if _, exists := p.index[in.Key]; exists || in.Key != "" && byKey[in.Key] != nil {
			continue
		}
		before := byKey[in.After]
		if before == nil || in.After == "" {
			anchor := p.anchor(in.After)
			before = cmp.Or(roots[anchor], &insertedTask{})
			roots[anchor] = before
		}
		byKey[in.Key] = &insertedTask{task: in.task(done[in.Key])}
		before.next = append(before.next, byKey[in.Key])
	}
	added := map[*item][]Task{}
	for anchor, root := range roots {
		added[anchor] = root.flatten(nil)
	}
	return added
}

// addedLines writes new tasks in Markdown, and returns them by the line that they go before.
func (p *Plan) addedLines(added map[*item][]Task) map[int][]string {
	lines := map[int][]string{}
	// A nested task ends where its parent does, and its additions come first.
	for _, it := range slices.Backward(p.items) {
		for _, t := range added[it] {
			lines[it.end] = append(lines[it.end], p.inPlanStyle(t, it)...)
		}
	}
	for _, t := range added[nil] {
		lines[len(p.lines)] = append(lines[len(p.lines)], p.inPlanStyle(t, nil)...)
	}
	return lines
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

// task reads an insertion's block.
func (in Insertion) task(done bool) Task {
	block := in.Block
	if in.Key != "" {
		// A Ralph story's id may be any word, which Markdown would read as part of the title.
		block = strings.Replace(block, "] "+in.Key+" ", "] 0.0 ", 1)
	}
	tasks := ParseBlocks(block)
	if len(tasks) == 0 {
		title, rest, _ := strings.Cut(strings.TrimSpace(in.Block), "\n")
		tasks = []Task{{Title: title, Do: rest}}
	}
	t := tasks[0]
	t.ID, t.Ticked = cmp.Or(in.Key, t.ID), done
	for _, step := range tasks[1:] {
		t.Do += "\n" + step.Block
	}
	return t
}

// inPlanStyle writes a task in the style of the one that it follows.
func (p *Plan) inPlanStyle(t Task, anchor *item) []string {
	s := style{dialect: CurdX}
	if anchor != nil {
		s = style{dialect: p.Dialect, like: *anchor}
		if anchor.level == 0 {
			s.lead, _, _ = strings.Cut(p.lines[anchor.start].Text, "[")
		}
	}
	if s.dialect == CurdX || s.like.level > 0 {
		return append([]string{""}, s.write(t)...)
	}
	return s.write(t)
}

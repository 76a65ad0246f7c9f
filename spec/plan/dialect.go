package plan

import (
	"slices"
	"strings"

	"flowgate/spec/doc"
)

var (
	specKitID = doc.Pattern(`^T\d{3}`)
	// curdxID matches the ids that an item of a closing checklist is unlikely to start with.
	curdxID = doc.Pattern(`^(?:\d+[A-Za-z]{0,2}\.|V-?P?\d|VE[\d-]|VF|PR\d)`)
	kindTag = doc.Pattern(`^\[(?:VERIFY|HUMAN|DELIVERY)\]`)
	// anyBox matches a checkbox, and the ways in which one is mistyped.
	anyBox = doc.Pattern(`^(?:[-*+]|\d+[.)])\s*\[\s*[xX]?\s*\]\s+\S`)
)

// findTasks decides the dialect and which items are its tasks. A task that Edit adds
// must never change the dialect, so nothing that Edit writes counts as evidence.
func (p *Plan) findTasks() {
	boxes := boxItems(p.lines)
	headings := headingItems(p.lines, boxes)
	tree := outlineOf(boxes)
	top := tree[nil]
	readFields(p.lines, headings)
	readFields(p.lines, boxes)

	specKit := filter(boxes, func(it *item) bool { return specKitID().MatchString(it.id) })
	numbers := filter(boxes, numbered)
	withBoldFields := len(filter(top, hasBoldFields))
	boldHeadings := filter(headings, hasBoldFields)
	withTaskWord := filter(headings, func(it *item) bool { return it.hasTaskWord })
	switch {
	case len(specKit) > len(numbers) && len(specKit) >= len(withTaskWord):
		p.Dialect, p.items = SpecKit, specKit
	case tree.isConductor():
		p.Dialect = Conductor
		p.items, p.groups = tree.conductorTasks(p.lines)
	case withBoldFields > 0 && 2*withBoldFields >= len(filter(top, numbered)) && withBoldFields >= len(boldHeadings) && (len(withTaskWord) == 0 || len(numbers) > 0):
		readFields(p.lines, top)
		p.Dialect, p.items = CurdX, curdXTasks(top, p.lines)
	case len(withTaskWord) > 0 && 2*len(filter(withTaskWord, hasBoxes)) > len(withTaskWord):
		p.Dialect, p.items = Ralphex, withTaskWord
	case len(boldHeadings) > 0 && (len(withTaskWord) > 0 || len(numbers) == 0):
		p.Dialect, p.items = CurdX, filter(headings, func(it *item) bool { return it.hasTaskWord || hasBoldFields(it) })
	case len(withTaskWord) > 0 && len(numbers) == 0:
		p.Dialect, p.items = Ralphex, withTaskWord
	case tree.isNumberedConductor():
		p.Dialect = Conductor
		p.items, p.groups = tree.conductorTasks(p.lines)
	case slices.ContainsFunc(numbers, looksLikeKiro):
		p.Dialect = Kiro
		p.items, p.groups = kiroLeaves(numbers)
	default:
		p.Dialect, p.items = OpenSpec, boxes
		dropAccidentalIDs(boxes)
	}
	readFields(p.lines, p.items)
	p.lintBoxes(top)
}

// lintBoxes names every checkbox that may not be read as its author meant it.
func (p *Plan) lintBoxes(top []*item) {
	for _, it := range p.items {
		if it.mark != "" && !it.done && !slices.Contains([]string{" ", "-", "~", "/"}, it.mark) {
			p.Problems = append(p.Problems, doc.Warning.At(it.start+1, "the mark [%s] is read as not done, so this task will be built; tick it with [x] if it is done", it.mark))
		}
	}
	nested := p.Dialect == Kiro || p.Dialect == OpenSpec
	for _, it := range p.unreadBoxes(top) {
		p.Problems = append(p.Problems, doc.Warning.At(it.start+1, "this checkbox is not read as a task, so it won't be built; if it is one, write it as the tasks are written"))
	}
	for i, line := range p.lines {
		// If it were ignored, its task would be missing from a run that ends as complete.
		if line.Kind == doc.Prose && (line.Indent == 0 || nested) && boxItem(line) == nil && anyBox().MatchString(line.Content) {
			p.Problems = append(p.Problems, doc.Error.At(i+1, "this checkbox is mistyped; write it as `- [ ]` or `- [x]`"))
		} else if p.Dialect == CurdX && lacksBox(p.lines[i:]) {
			p.Problems = append(p.Problems, doc.Error.At(i+1, "this task has no checkbox; write `- [ ]` before its id"))
		}
	}
}

// lacksBox reports whether lines start with a list item that has an id and a Do, as only a task has.
func lacksBox(lines []doc.Line) bool {
	text, isItem := lines[0].Item()
	if !isItem || lines[0].Kind != doc.Prose || lines[0].Indent > 0 || len(lines) < 2 || !startsID().MatchString(" "+text) {
		return false
	}
	name, _, _ := fieldLine(lines[1])
	return name == doField && lines[1].Indent > 0
}

func filter(items []*item, wanted func(*item) bool) []*item {
	return slices.DeleteFunc(slices.Clone(items), func(it *item) bool { return !wanted(it) })
}

func hasBoldFields(it *item) bool { return it.fields.bold }

func hasBoxes(it *item) bool { return len(it.boxes) > 0 }

// numbered tells "2. Add tests" and "2.1 Add tests" from "2 tests pass".
func numbered(it *item) bool {
	return it.id != "" && it.id[0] <= '9' && (it.punctuated || it.hasTaskWord || !isInteger(it.id))
}

func isInteger(id string) bool { return strings.Trim(id, "0123456789") == "" }

func isCurdXTask(it *item) bool {
	return curdxID().MatchString(it.id) || it.id == "VE" && strings.HasPrefix(it.title, "[") || numbered(it) || hasBoldFields(it) || it.fields.text[verifyField] != "" ||
		it.fields.text[doField] != "" || kindTag().MatchString(it.title)
}

// curdXTasks returns the checkboxes that look like tasks. In a list whose tasks have no
// ids it takes every item, since a task with no fields could not be told from the rest.
func curdXTasks(top []*item, lines []doc.Line) (tasks []*item) {
	for _, list := range lists(top, lines) {
		if !slices.ContainsFunc(list, func(it *item) bool { return it.id == "" && hasBoldFields(it) }) || numbered(list[0]) {
			list = filter(list, isCurdXTask)
		}
		tasks = append(tasks, list...)
	}
	return tasks
}

// lists splits the outer checkboxes into lists, wherever other text comes between them.
func lists(top []*item, lines []doc.Line) (all [][]*item) {
	from := 0
	for i, it := range top {
		if i+1 == len(top) || slices.ContainsFunc(lines[it.end:top[i+1].start], func(l doc.Line) bool { return l.Content != "" }) {
			all, from = append(all, top[from:i+1]), i+1
		}
	}
	return all
}

// unreadBoxes returns the open checkboxes that look like tasks and are not: those in
// a list with a task, and any in a plan whose tasks need no ids.
func (p *Plan) unreadBoxes(top []*item) (left []*item) {
	read := map[*item]bool{}
	for _, it := range slices.Concat(p.items, p.groups) {
		read[it] = true
	}
	plain := p.Dialect == Conductor || len(p.items) > 0 && p.items[0].id == ""
	for _, list := range lists(top, p.lines) {
		if plain || slices.ContainsFunc(list, func(it *item) bool { return read[it] }) {
			left = append(left, filter(list, func(it *item) bool { return !read[it] && !it.done })...)
		}
	}
	return left
}

// dropAccidentalIDs treats the first word of "S3 upload" or "404 page" as part of the
// title and not as an id, in a checklist that mostly has no ids.
func dropAccidentalIDs(boxes []*item) {
	accidental := filter(boxes, func(it *item) bool {
		return it.id != "" && !it.punctuated && !it.hasTaskWord && !strings.Contains(it.id, ".") && !strings.HasPrefix(it.title, "[")
	})
	if len(accidental) <= len(filter(boxes, func(it *item) bool { return it.id == "" })) {
		for _, it := range accidental {
			it.id, it.title, it.bold = "", it.head, false
		}
	}
}

func looksLikeKiro(it *item) bool { return isInteger(it.id) || it.fields.italic }

// kiroLeaves separates tasks from their groups. A whole number is a group as
// soon as "n.x" exists; a deeper id only when the item is nested in it.
func kiroLeaves(items []*item) (leaves, groups []*item) {
	byID := map[string]*item{}
	for _, it := range items {
		byID[it.id] = it
		dot := strings.LastIndexByte(it.id, '.')
		if dot < 0 {
			continue
		}
		group := byID[it.id[:dot]]
		if group != nil && group != it.parent && (!isInteger(group.id) || strings.HasPrefix(it.title, "[FIX")) {
			// It was added beside a task, and belongs where that task does.
			whole, _, _ := strings.Cut(it.id, ".")
			if group = byID[whole]; group != nil && group.children == nil {
				group = nil
			}
		}
		if group != nil {
			group.children = append(group.children, it)
		}
	}
	groups = filter(items, func(it *item) bool { return it.children != nil })
	slices.Reverse(groups)
	return filter(items, func(it *item) bool { return it.children == nil }), groups
}

// validationCommands returns the check that a ralphex plan gives all its tasks.
func (p *Plan) validationCommands() Check {
	if p.Dialect == Ralphex {
		for _, s := range doc.Sections(doc.Join(p.lines)) {
			if strings.EqualFold(s.Title, "Validation Commands") {
				return ParseCheck(s.Body)
			}
		}
	}
	return ParseCheck("")
}

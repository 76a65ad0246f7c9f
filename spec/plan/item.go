package plan

import (
	"strings"
	"unicode"

	"flowgate/spec/doc"
)

// item is a checkbox or a heading that may be a task.
type item struct {
	start       int // its first line
	ownEnd      int // the end of its lines, before any task nested in it
	end         int // the end of its lines and of all that is nested in it
	indent      int
	level       int // of a heading; 0 for a checkbox
	done        bool
	id          string
	head        string // the id and the title, as written
	title       string // with its tags
	punctuated  bool   // the id is followed by a dot, a colon or a bracket
	bold        bool   // the head line is bold
	hasTaskWord bool   // the id follows the word "Task"
	mark        string // what its box holds
	fields      fields
	human       bool // its format says that a person does it

	// Only for a task that is not written in Markdown.
	nth     int      // its place in the file
	block   string   // its text, without its tick
	depends []string // its dependencies, where they are a list of ids

	parent       *item
	children     []*item // of a Kiro group or a Conductor phase
	boxes        []*item // of a heading
	vagueDepends bool    // Depends has a range or a sentence, so it also waits for all before it
}

// idExpr matches 7, 1.5a, 2R.1, A.1, T012, US-001, V-P1, P1-T2 and VE-cleanup.
const idExpr = `(?:[A-Z]{1,4}-?\d+[a-z]?|[A-Z]{1,8}[-.][A-Z]{0,2}\d+[a-z]?|\d+[A-Z]{1,2}\.\d+[a-z]?|\d+[a-z]?|V[EF](?:-[A-Za-z0-9]+)*)` +
	`(?:\.(?:[A-Z]{0,2}\d+[A-Za-z]?|[A-Za-z]\b)|-[A-Z]\d+[a-z]?)*`

var (
	headID = doc.Pattern(`^(\*\*)?((?i:task|iteration|任务)[\s\p{Zs}]*)?(` + idExpr + `)(?:\+[\d.]+)?(\*\*)?([:：、]|[.)](?:\*\*)?(?:[\s\p{Zs}]|$)|[\s\p{Zs}]|$)`)
	// headingMark is a heading's tick: before its id, after it, or at the end.
	headingMark = doc.Pattern(`^\s*#+\s+(?:(?:\S+\s+){0,2}?(\[[ xX]\]|✅)(?:\s.*)?|.*\s(\[[ xX]\]|✅)\s*)$`)
)

// boxItem reads a line such as "- [x] 1.2 Title". Kiro marks an optional task "[ ]*".
func boxItem(line doc.Line) *item {
	text, isItem := line.Item()
	if line.Kind != doc.Prose || !isItem || !strings.HasPrefix(text, "[") {
		return nil
	}
	mark, head, closed := strings.Cut(text[1:], "]")
	if !closed || strings.HasPrefix(head, "(") || !isMark(mark, head, line.Indent) {
		return nil
	}
	it := &item{indent: line.Indent, mark: mark, done: mark == "x" || mark == "X" || strings.ContainsAny(mark, "✓✔✅☑")}
	if !strings.HasPrefix(head, "**") {
		head = strings.TrimPrefix(strings.TrimPrefix(head, `\*`), "*")
	}
	it.readHead(strings.TrimSpace(head))
	return it
}

var (
	symbolMark = doc.Pattern(`^[^\pL\d\[]\x{FE0F}?$`)
	// notAMark matches the tags that may stand before an id, and the boxes that lint refuses.
	notAMark = doc.Pattern(`^(?:P|[A-Z]+-?\d[\d.]*|\s*[xX]?\s*)$`)
	startsID = doc.Pattern(`^\s+\**(?:Task )?(?:\d+\.\d|T\d{3})`)
)

// isMark tells a checkbox from a tag or a link. People put all sorts of things in
// a box, and none may make its task vanish: "[!]", "[o]", or "[WIP]" before an id.
func isMark(mark, head string, indent int) bool {
	switch {
	case mark == " " || mark == "x" || mark == "X":
		return true
	case len(mark) > 20 || notAMark().MatchString(mark) || strings.HasPrefix(head, "[") || strings.HasPrefix(head, ":"):
		return false
	}
	isLetter := len(mark) == 1 && unicode.IsLetter(rune(mark[0]))
	return startsID().MatchString(head) || isLetter && indent == 0 || symbolMark().MatchString(mark)
}

// headingItem reads a line such as "### Task 1.2: Title [x]".
func headingItem(line doc.Line) *item {
	level, title := line.Heading()
	if level < 2 {
		return nil
	}
	it := &item{level: level}
	if start, end := findMark(line.Text); end > 0 {
		it.done = line.Text[start:end] != "[ ]"
		title = strings.Join(strings.Fields(line.Text[:start] + line.Text[end:])[1:], " ")
	}
	if it.readHead(title); it.id == "" {
		return nil
	}
	return it
}

// findMark returns where a heading's tick is, or zeros.
func findMark(heading string) (start, end int) {
	m := headingMark().FindStringSubmatchIndex(heading)
	if m == nil {
		return 0, 0
	}
	return max(m[2], m[4]), max(m[3], m[5])
}

func (it *item) readHead(head string) {
	it.head, it.title = head, head
	m := headID().FindStringSubmatch(head)
	if m == nil {
		return
	}
	it.title = strings.TrimSpace(head[len(m[0]):])
	it.bold, it.hasTaskWord, it.punctuated = m[1] != "", m[2] != "", strings.TrimSpace(m[5]) != ""
	if it.bold && strings.Count(m[0], "**") == 1 {
		it.title = strings.TrimSpace(strings.Replace(it.title, "**", "", 1))
	}
	for _, dash := range []string{"- ", "— ", "– "} {
		it.title = strings.TrimPrefix(it.title, dash)
	}
	// "6.1+6.2" stands for two steps, and is neither's id.
	if it.id = m[3]; strings.Contains(m[0], "+") {
		it.id, it.title = "", head
	}
}

// boxItems finds every checkbox, its extent and the checkbox that it is nested in.
func boxItems(lines []doc.Line) []*item {
	var items, open []*item
	end := 0 // after the last line that isn't blank
	closeFrom := func(indent int) {
		for len(open) > 0 && open[len(open)-1].indent >= indent {
			open[len(open)-1].end, open = end, open[:len(open)-1]
		}
	}
	for i, line := range lines {
		if line.Content == "" {
			continue
		}
		if it := boxItem(line); it != nil {
			closeFrom(it.indent)
			if it.start = i; len(open) > 0 {
				it.parent = open[len(open)-1]
			}
			items, open = append(items, it), append(open, it)
		} else if len(open) > 0 && line.Indent <= open[len(open)-1].indent && endsTask(line, lines[i-1]) {
			closeFrom(line.Indent)
		} else if level, _ := line.Heading(); level > 0 {
			closeFrom(0)
		}
		end = i + 1
	}
	closeFrom(0)
	return items
}

// endsTask reports whether a line that is not indented under a task ends it.
func endsTask(line, previous doc.Line) bool {
	if line.Kind == doc.Comment {
		return previous.Kind != doc.Comment
	}
	if line.Kind == doc.Fence && previous.Kind == doc.Prose {
		return previous.Content == ""
	}
	if name, _, _ := fieldLine(line); line.Kind != doc.Prose || name > otherField {
		return false
	}
	level, _ := line.Heading()
	return level > 0 || previous.Content == "" || isRule(line)
}

func isRule(line doc.Line) bool {
	return line.Kind == doc.Prose && (line.Content == "---" || line.Content == "***")
}

// headingItems finds every heading with an id, its extent and its checkboxes.
func headingItems(lines []doc.Line, boxes []*item) []*item {
	var items []*item
	for i, line := range lines {
		it := headingItem(line)
		if it == nil {
			continue
		}
		for it.start, it.end = i, i+1; it.end < len(lines); it.end++ {
			next := lines[it.end]
			if level, _ := next.Heading(); level > 0 && (level <= it.level || endsHeading(it, headingItem(next))) {
				break
			}
		}
		for lines[it.end-1].Content == "" || isRule(lines[it.end-1]) {
			it.end--
		}
		for ; len(boxes) > 0 && boxes[0].start < it.end; boxes = boxes[1:] {
			if boxes[0].start > i {
				it.boxes = append(it.boxes, boxes[0])
			}
		}
		items = append(items, it)
	}
	return items
}

// endsHeading reports whether a deeper heading is a task of its own, not a step.
func endsHeading(outer, inner *item) bool {
	return inner != nil && (inner.hasTaskWord || !outer.hasTaskWord)
}

// readFields gives each item the lines up to the next one, and reads them.
func readFields(lines []doc.Line, items []*item) {
	for i, it := range items {
		ownEnd := it.end
		if i+1 < len(items) {
			ownEnd = min(ownEnd, items[i+1].start)
		}
		if ownEnd != it.ownEnd {
			it.ownEnd, it.fields = ownEnd, parseFields(lines[it.start+1:ownEnd])
		}
	}
}

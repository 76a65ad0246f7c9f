package plan

import (
	"slices"
	"strings"

	"flowgate/spec/doc"
)

var (
	// stepTitle matches "2. Add the flag", "Step 2" and "Phase B". Its group is the word, if there is one.
	stepTitle = doc.Pattern(`(?i)^[^\pL\d]*(?:(phase|stage|milestone|step|task|part|阶段|步骤)\s*(?:\d+|\b[a-z]\b)|(?:\pL+ )?\d+(?:\.\d+)*[.:：、)] ?\D|\d+(?:\.\d+)+ )`)
	// workTitle lists the titles under which checkboxes are known to be the work itself.
	workTitle = doc.Pattern(`(?i)^[^\pL]*(?:(?:implementation )?(?:tasks?|task list|to ?dos?(?: list)?|steps|plan|work)|implementation|任务(?:列表|清单)?)[^\pL]*$`)
	// resultTitle is a title under which checkboxes say how to tell that the work is done.
	resultTitle = doc.Pattern(`(?i)verif|validat|acceptance|criteria|definition of done|done when|\b(?:test plan|testing|check(?:s|list)|sign-?off|dod|qa|done|before)\b|验收|验证`)
	// criteriaTitle is one of those under which no checkbox is work.
	criteriaTitle = doc.Pattern(`(?i)(?:acceptance|success) criteria|definition of done`)
	// contextTitle lists the titles of sections that are known to hold no work.
	contextTitle = doc.Pattern(`(?i)\b(?:why|background|context|overview|summary|intro\w*|goals?|objectives?|motivation|problem|scope|status|notes?|references|description|about)\b|背景|目标|概述`)
)

// part is a stretch of a document under one title: a heading, an opening tag,
// or a line that is all bold or ends in a colon.
type part struct {
	title       string
	line, level int // level is 0 unless it is a heading
	tasks       int
	text        int // the bytes that belong to no task
	numbered    int // the items of a numbered list that belong to no task
	openBox     int // the line of the first open checkbox that belongs to no task, or 0
}

func (p *Plan) parts() []part {
	parts, items := []part{{line: 1, level: 1}}, p.items
	taskEnd, groups := 0, map[int]bool{}
	for _, group := range p.groups {
		groups[group.start] = true
	}
	for i, line := range p.lines {
		last := &parts[len(parts)-1]
		level, title := line.Heading()
		_, isItem := line.Item()
		switch box := boxItem(line); {
		case len(items) > 0 && items[0].start == i:
			if level > 0 {
				parts = append(parts, part{title: title, line: i + 1, level: level})
			}
			parts[len(parts)-1].tasks++
			taskEnd, items = max(taskEnd, items[0].end), items[1:]
		case i < taskEnd || line.Kind == doc.Comment || isRule(line):
		case box != nil:
			if last.openBox == 0 && !box.done && !groups[i] {
				last.openBox = i + 1
			}
		case level > 0:
			parts = append(parts, part{title: title, line: i + 1, level: level})
		case line.Kind == doc.Prose && line.Indent == 0 && !isItem && isTitleLine(line.Content):
			parts = append(parts, part{title: line.Content, line: i + 1})
		default:
			if last.text += len(line.Content); isItem && line.Kind == doc.Prose && line.Indent == 0 && line.Content[0] >= '0' {
				last.numbered++
			}
		}
	}
	return parts
}

func isTitleLine(text string) bool {
	wrapped := func(open, closing string) bool {
		return strings.HasPrefix(text, open) && strings.HasSuffix(text, closing)
	}
	return len(text) <= 60 && (wrapped("**", "**") || wrapped("<", ">") || strings.HasSuffix(text, ":"))
}

// checklistLine returns the line of a checklist that only closes a document
// whose steps are written in some other way, or 0 if the checkboxes are the plan.
// In doubt it returns the line: that costs a planner's call, where the opposite mistake would build the checklist.
func (p *Plan) checklistLine(parts []part) int {
	if p.Dialect != OpenSpec && p.Dialect != Kiro || len(p.items) == 0 ||
		slices.ContainsFunc(p.items, func(it *item) bool {
			return it.fields.text[verifyField]+it.fields.text[filesField] != "" || it.fields.italic
		}) {
		return 0
	}
	var partsWithBoxes, partsWithoutBoxes, resultParts, steps, stepsWithBoxes, text, textBefore, unknownBefore int
	for _, part := range parts {
		isStep := part.level != 1 && stepTitle().MatchString(part.title)
		text, steps = text+part.text, steps+part.numbered
		switch {
		case part.tasks == 0:
			if partsWithBoxes == 0 {
				textBefore += part.text
				unknownBefore += oneIf(part.text > 0 && part.level > 1 && !contextTitle().MatchString(part.title))
			}
			partsWithoutBoxes += oneIf(part.text > 0 && part.level != 1)
			steps += oneIf(isStep && (part.text > 0 || part.level == 0))
		case part.level > 1 && workTitle().MatchString(part.title):
			return 0
		default:
			partsWithBoxes++
			resultParts += oneIf(part.level != 1 && resultTitle().MatchString(part.title))
			stepsWithBoxes += oneIf(isStep)
		}
	}
	boxes := 0
	for _, t := range p.Tasks {
		boxes += len(t.Block)
	}
	switch {
	case resultParts == partsWithBoxes && text+steps > 0, // every checkbox is about the result
		steps >= 2 && steps > stepsWithBoxes && partsWithBoxes-resultParts <= 1,         // the steps have no checkboxes
		stepsWithBoxes == 0 && partsWithoutBoxes > partsWithBoxes && textBefore > boxes, // most of the document comes before them
		stepsWithBoxes == 0 && partsWithBoxes == 1 && unknownBefore > 0,                 // one list follows sections that may be the work
		frontMatterTodos().MatchString(doc.Join(p.lines[:p.items[0].start])):
		return p.items[0].start + 1
	}
	return 0
}

// frontMatterTodos matches the start of a Cursor plan, whose tasks are in YAML.
var frontMatterTodos = doc.Pattern(`^---\n(?:[^-\n].*\n|\n)*todos:\s*\n\s*- `)

func oneIf(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

// warnOfCriteria names the criteria that a plain checklist would have built as tasks.
func (p *Plan) warnOfCriteria(parts []part) {
	for _, part := range parts {
		if p.Dialect == OpenSpec && part.tasks > 0 && part.level != 1 && criteriaTitle().MatchString(part.title) {
			p.Problems = append(p.Problems, doc.Warning.At(part.line, "the checkboxes under this title are read as tasks, and each gets a builder; if they are criteria, write them as a plain list"))
		}
	}
}

// warnOfUnreadLists names each list of open checkboxes that stands apart from the tasks, since
// a run would end as complete without it. A checklist under a title such as Verification is no work.
func (p *Plan) warnOfUnreadLists(parts []part) {
	warned := map[int]bool{}
	for _, problem := range p.Problems {
		warned[problem.Line] = true
	}
	checklist := 0 // the level of the heading under which all checkboxes are about the result
	for _, part := range parts {
		if part.level > 0 && part.level <= checklist {
			checklist = 0
		}
		aboutResult := part.level != 1 && resultTitle().MatchString(part.title) && !stepTitle().MatchString(part.title)
		if aboutResult && checklist == 0 {
			checklist = part.level
		}
		if part.openBox > 0 && checklist == 0 && !aboutResult && !warned[part.openBox] {
			p.Problems = append(p.Problems, doc.Warning.At(part.openBox, "the checkboxes of this list are not read as tasks, so they won't be built; if they are work, write them as the tasks are written"))
		}
	}
}

// warnOfUnreadSteps names each heading that looks like a step of the plan and
// holds no task, since nothing would be built for it.
func (p *Plan) warnOfUnreadSteps(parts []part) {
	type series struct {
		level int
		word  string
	}
	var empty []part
	used := map[series]bool{} // some heading of the series holds a task
	seriesOf := func(s part) series {
		return series{s.level, strings.ToLower(stepTitle().FindStringSubmatch(s.title)[1])}
	}
	for i, step := range parts {
		if step.level < 2 || !stepTitle().MatchString(step.title) {
			continue
		}
		for _, inner := range parts[i+1:] {
			if inner.level > 0 && inner.level <= step.level {
				break
			}
			step.tasks, step.text = step.tasks+inner.tasks, step.text+inner.text
		}
		if step.tasks > 0 {
			used[seriesOf(step)] = true
		} else if step.text > 0 {
			empty = append(empty, step)
		}
	}
	// A plan's notes often go through its phases a second time, under the same numbers.
	planned := map[string]bool{}
	for _, s := range parts {
		if !slices.ContainsFunc(empty[:min(len(empty), maxUnread)], func(e part) bool { return e.line == s.line }) {
			planned[stepNumber(s.title)] = true
		}
	}
	for _, step := range empty[:min(len(empty), maxUnread)] {
		if (used[seriesOf(step)] || p.Dialect == OpenSpec) && !planned[stepNumber(step.title)] {
			p.Problems = append(p.Problems, doc.Warning.At(step.line, "no task is read under this heading, so nothing is built for it; if it is work to do, write it as the other tasks are written"))
		}
	}
}

const maxUnread = 100

func stepNumber(title string) string {
	return strings.ToLower(strings.TrimSpace(stepTitle().FindString(title)))
}

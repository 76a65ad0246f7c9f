package plan

import (
	"slices"
	"strings"

	"flowgate/spec/doc"
)

func (p *Plan) report(severity doc.Severity, t *Task, format string, args ...any) {
	p.Problems = append(p.Problems, severity.At(t.Line, "task "+t.Key+" "+format, args...))
}

func (p *Plan) lintFence(unclosed int) {
	if unclosed == 0 {
		return
	}
	severity := doc.Warning
	if slices.ContainsFunc(p.lines[unclosed:], func(l doc.Line) bool { l.Kind = doc.Prose; return boxItem(l) != nil }) {
		severity = doc.Error
	}
	p.Problems = append(p.Problems, severity.At(unclosed, "this code fence is never closed, so it hides any task after it; close it"))
}

// lintEmpty says why a plan has no tasks. It is a Document unless it is blank, or
// a mistake hides its tasks.
func (p *Plan) lintEmpty(checklist int) {
	const howToWrite = `write each as a checkbox, like "- [ ] 1.1 Title"`
	mistaken := slices.ContainsFunc(p.Problems, func(problem doc.Problem) bool { return problem.Severity == doc.Error })
	hasText := slices.ContainsFunc(p.lines, func(l doc.Line) bool {
		level, _ := l.Heading()
		return l.Content != "" && l.Kind != doc.Comment && level != 1 && level != 2
	})
	if checklist > 0 || hasText && !mistaken {
		p.Dialect = Document
	}
	if checklist > 0 {
		p.Problems = append(p.Problems, doc.Error.At(checklist, "these checkboxes read as a closing checklist, and the steps around them are not written as tasks; %s", howToWrite))
	} else if p.Dialect != Ralph {
		p.Problems = append(p.Problems, doc.Error.At(1, "the plan has no tasks; %s", howToWrite))
	}
}

const willBeJudged = "will be judged by an agent"

// JudgedTask returns the key of the task that a warning says has no check, or "" for any other message.
func JudgedTask(message string) string {
	if about, _, found := strings.Cut(message, " "+willBeJudged+": "); found {
		return strings.TrimPrefix(about, "task ")
	}
	return ""
}

func (p *Plan) lint(checklist int) {
	if len(p.Tasks) == 0 {
		p.lintEmpty(checklist)
	}
	for i := range p.Tasks {
		t := &p.Tasks[i]
		if t.ID != "" && t.ID != t.Key {
			p.report(doc.Warning, t, "repeats the id %s of line %d; give it its own", t.ID, p.Tasks[p.index[t.ID]].Line)
		}
		// Other dialects have no Verify field to miss.
		expected := t.Check.Text != "" || p.Dialect == CurdX
		if t.Check.Judged && expected && !t.Ticked && t.Kind != Red && t.Kind != Delivery && t.Kind != Human {
			p.report(doc.Warning, t, "%s: %s", willBeJudged, t.Check.Why)
		}
	}
	doc.InOrder(p.Problems)
}

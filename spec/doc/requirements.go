package doc

import (
	"slices"
	"strings"
)

const idExpr = `(?:US|FR|NFR|AC|SC)-?\d+(?:\.\d+)*[a-z]?\b`

var (
	citedID      = Pattern(`\b` + idExpr)
	leadingID    = Pattern(`^(?:\[[ xX]\]|[\s|*_\x60\[])*(` + idExpr + `)([\s*_\x60\]]*(?:[:：|.(（—–-]|$))?`)
	storyHeading = Pattern(`(?i)^\W*(?:(user story)|requirement|要件|需求)\s*(\d+)`)
	listNumber   = Pattern(`^(\d+)[.)]\s`)
)

// Criterion is one thing that must hold: an acceptance criterion of the requirements,
// or one of a task's, whose id starts with H for engineering health or B for behaviour.
type Criterion struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

// definition is the passage of the requirements that gives an id its meaning.
type definition struct {
	id, passage, text string
	line              int
	section           int  // the line of the heading above it
	criterion         bool // an acceptance criterion
	row               bool // a table row, which may only refer to the id
}

// Criteria returns what the sign-off judges, in the document's order: each AC-n.m,
// the numbered items under a "Requirement n" heading as n.m, and each NFR-n.
func Criteria(requirements string) []Criterion {
	var criteria []Criterion
	seen := map[string]bool{}
	for _, d := range definitions(requirements) {
		if (d.criterion || nonFunctional(d.id)) && !seen[d.id] {
			seen[d.id] = true
			criteria = append(criteria, Criterion{d.id, d.text})
		}
	}
	return criteria
}

// CanonicalID gives the spellings of one id (US1, us-1, US-001) one form.
func CanonicalID(id string) string {
	digit := strings.IndexAny(id, "0123456789")
	if digit < 0 {
		return id
	}
	return strings.ToUpper(strings.TrimRight(id[:digit], "- ")) + strings.TrimLeft(id[digit:], "0")
}

// VerdictID is the id under which a reviewer judges a criterion of the requirements.
// A bare number such as 2.1 becomes AC-2.1, so that it can't be taken for a task's id.
func VerdictID(id string) string {
	if strings.IndexAny(id, "0123456789") == 0 {
		return "AC-" + id
	}
	return id
}

// CriterionKey gives the spellings of one criterion's id, the requirements' and a
// reviewer's, one form. The id of a task's criterion, such as 1.2/B1, stays as it is.
func CriterionKey(id string) string {
	if strings.Contains(id, "/") {
		return id
	}
	return CanonicalID(VerdictID(id))
}

func definitions(text string) []definition {
	lines, _ := Lines(text)
	var found []definition
	section, requirement, requirementLevel := 0, "", 0
	for i, line := range lines {
		if line.Kind != Prose || line.Content == "" {
			continue
		}
		content, isItem := line.Item()
		level, title := line.Heading()
		if level > 0 {
			content, section = title, i+1
			if level <= requirementLevel {
				requirement = ""
			}
		}
		d := definition{line: i + 1, section: section, row: strings.HasPrefix(content, "|")}
		label := ""
		if m := leadingID().FindStringSubmatch(content); m != nil && (m[2] != "" || isItem || level > 0 || content[0] == '*') {
			d.id, label, d.criterion = m[1], m[0], strings.HasPrefix(m[1], "AC")
		} else if m := storyHeading().FindStringSubmatch(title); m != nil && m[1] != "" {
			d.id = "US" + m[2]
		} else if m != nil {
			d.id, requirement, requirementLevel = m[2], m[2], level
		} else if m := listNumber().FindStringSubmatch(line.Content); m != nil && requirement != "" && line.Indent < 2 {
			d.id, d.criterion = requirement+"."+m[1], true
		} else {
			continue
		}
		more := Join(lines[i+1 : passageEnd(lines, i)])
		d.passage = strings.TrimSpace(line.Text + "\n" + more)
		d.text = strings.Trim(strings.Join(strings.Fields(content[len(label):]+" "+more), " "), "*|: ")
		if strings.HasSuffix(label, "(") {
			d.text = "(" + d.text
		}
		found = append(found, d)
	}
	return withoutTableReferences(found)
}

// withoutTableReferences drops the table rows of ids that are defined outside tables.
func withoutTableReferences(found []definition) []definition {
	defined := map[string]bool{}
	for _, d := range found {
		defined[d.id] = defined[d.id] || !d.row
	}
	return slices.DeleteFunc(found, func(d definition) bool { return d.row && defined[d.id] })
}

// passageEnd finds the end of the section, item or paragraph that starts at a line.
func passageEnd(lines []Line, start int) int {
	level, _ := lines[start].Heading()
	for i := start + 1; i < len(lines); i++ {
		line := lines[i]
		next, _ := line.Heading()
		if next > 0 && (level == 0 || next <= level) {
			return i
		}
		if level > 0 || line.Kind != Prose || line.Content == "" {
			continue
		}
		content, isItem := line.Item()
		apart := isItem || lines[i-1].Content == "" || strings.ContainsAny(line.Content[:1], "|*")
		if apart && line.Indent <= lines[start].Indent || leadingID().MatchString(content) {
			return i
		}
	}
	return len(lines)
}

// String gives the criterion as agents and people read it.
func (c Criterion) String() string { return c.ID + ": " + c.Text }

// Health reports whether the criterion is about how the work was done, not what it does.
func (c Criterion) Health() bool { return strings.HasPrefix(c.ID, "H") }

// Judgment is a verdict on one criterion.
type Judgment struct {
	ID       string `json:"id"` // B1 from an evaluator; 1.2/B1, AC-1.1 or NFR-1 from a reviewer
	Pass     bool   `json:"pass"`
	Evidence string `json:"evidence,omitzero"`
}

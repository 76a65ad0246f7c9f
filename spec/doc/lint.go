package doc

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Severity says whether a problem stops a document from being used.
type Severity string

// An Error makes a document unusable; a Warning is for its reader to weigh.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Problem is one finding of lint. Lines count from 1.
type Problem struct {
	Line     int      `json:"line"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
}

// At returns a problem of this severity.
func (s Severity) At(line int, format string, args ...any) Problem {
	return Problem{line, s, fmt.Sprintf(format, args...)}
}

// InOrder sorts problems by line.
func InOrder(problems []Problem) []Problem {
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	return problems
}

var placeholder = Pattern(`\b(?:TODO|TBD|FIXME)(?:\s*[:|\]).]|$)|\{\{[^}]*\}\}|\[NEEDS CLARIFICATION`)

// LintResearch checks research.md.
func LintResearch(text string) []Problem {
	problems := lintMarkdown(text)
	present := map[string]bool{}
	for _, s := range Sections(text) {
		name, _ := researchSection(s.Title)
		present[name] = true
	}
	if missing := slices.DeleteFunc(slices.Clone(ResearchSections), func(name string) bool { return present[name] }); len(missing) > 0 {
		problems = append(problems, Warning.At(1, "sections are missing: %s", strings.Join(missing, ", ")))
	}
	return InOrder(problems)
}

// LintRequirements checks requirements.md.
func LintRequirements(text string) []Problem {
	problems := lintMarkdown(text)
	first := map[string]definition{}
	hasCriteria := false
	for _, d := range definitions(text) {
		hasCriteria = hasCriteria || d.criterion
		earlier, repeated := first[d.id]
		switch {
		case !repeated:
			first[d.id] = d
		case earlier.section == d.section || d.section == d.line && earlier.section == earlier.line || d.criterion && !d.row:
			// Elsewhere, a line that starts with an id is a remark about it.
			problems = append(problems, Error.At(d.line, "%s is already defined on line %d; give each its own id", d.id, earlier.line))
		}
	}
	if !hasCriteria && strings.TrimSpace(text) != "" {
		problems = append(problems, Warning.At(1, "no acceptance criteria; list them as AC-1.1, AC-1.2 so that tasks can cite them"))
	}
	return InOrder(problems)
}

// LintDesign checks design.md, and that it speaks of each functional requirement.
func LintDesign(text, requirements string) []Problem {
	problems := lintMarkdown(text)
	seen := map[string]bool{}
	for _, id := range citedID().FindAllString(text, -1) {
		seen[CanonicalID(id)] = true
	}
	var missing []string
	for _, d := range definitions(requirements) {
		if id := CanonicalID(d.id); strings.HasPrefix(id, "FR") && !seen[id] {
			seen[id] = true
			missing = append(missing, d.id)
		}
	}
	if missing != nil {
		problems = append(problems, Warning.At(1, "the design does not mention %s; say where each is met", strings.Join(missing, ", ")))
	}
	return InOrder(problems)
}

func lintMarkdown(text string) []Problem {
	if strings.TrimSpace(text) == "" {
		return []Problem{Error.At(1, "the document is empty")}
	}
	var problems []Problem
	lines, unclosed := Lines(text)
	if unclosed > 0 {
		problems = append(problems, Error.At(unclosed, "this code fence is never closed, so it hides the rest; close it"))
	}
	for i, line := range lines {
		_, prose := Spans(line.Content)
		if found := placeholder().FindString(strings.Join(prose, "…")); found != "" && line.Kind == Prose {
			problems = append(problems, Warning.At(i+1, "placeholder %q; fill it in or remove it", found))
		}
	}
	return problems
}

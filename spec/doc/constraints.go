package doc

import (
	"slices"
	"strings"
)

var constraintsTitle = Pattern(`(?i)\bconstraints\b|\bnon.?functional\b|非功能|约束`)

// Constraints returns what must hold for every task: each NFR of the
// requirements, and then the points of every section on constraints in any of
// the documents, since other tools give theirs no ids.
func Constraints(requirements string, others ...string) []string {
	var found []string
	for _, c := range Criteria(requirements) {
		if nonFunctional(c.ID) {
			found = append(found, c.String())
		}
	}
	seen := map[string]bool{}
	for _, text := range slices.Concat([]string{requirements}, others) {
		within := 0 // the level of the heading that began the constraints
		for _, s := range Sections(text) {
			if s.Level <= within {
				within = 0
			}
			if within == 0 && s.Level > 1 && constraintsTitle().MatchString(s.Title) {
				within = s.Level
			}
			if within == 0 || leadingID().MatchString(s.Title) {
				continue
			}
			for _, point := range points(s.Body) {
				if !seen[point] && !leadingID().MatchString(point) {
					seen[point], found = true, append(found, point)
				}
			}
		}
	}
	return found
}

func nonFunctional(id string) bool { return strings.HasPrefix(id, "NFR") }

// points splits a section's body into its paragraphs, outermost list items and
// table rows. A point keeps the code and the nested items below it.
func points(body string) []string {
	lines, _ := Lines(body)
	var found []string
	var current []string
	finish := func() {
		if text := strings.TrimSpace(strings.Join(current, "\n")); text != "" {
			found = append(found, text)
		}
		current = nil
	}
	for i, line := range lines {
		content, isItem := line.Item()
		outermost, row := line.Kind == Prose && line.Indent < 2 && line.Content != "", strings.HasPrefix(line.Content, "|")
		switch {
		case line.Kind == Comment:
		case outermost && row && strings.Trim(line.Content, "|-: ") == "":
			current = nil // the row above was the table's header
		case outermost && (isItem || row || i > 0 && lines[i-1].Content == ""):
			finish()
			current = []string{content}
		default:
			current = append(current, line.Text)
		}
	}
	finish()
	return found
}

package doc

import (
	"cmp"
	"strings"
)

// ResearchSections are the sections of research.md, in order.
var ResearchSections = []string{
	summarySection, externalSection, codebaseSection, "Related Specs", qualitySection,
	"Verification Tooling", "Feasibility Assessment", "Recommendations for Requirements", questionsSection, "Sources",
}

const (
	summarySection   = "Executive Summary"
	externalSection  = "External Research"
	codebaseSection  = "Codebase Analysis"
	qualitySection   = "Quality Commands"
	questionsSection = "Open Questions"
	otherSection     = "Other Findings"
)

// Part is one agent's share of the research.
type Part struct {
	Topic, Text string
	Missing     bool // its agent failed
}

// MergeResearch joins the parts section by section. Text under no known heading
// is kept in a closing section, and a missing part is named.
func MergeResearch(title string, parts []Part) string {
	merged := map[string][]string{}
	var missing []string
	for _, part := range parts {
		if part.Missing {
			missing = append(missing, "> Missing: the research on "+part.Topic+" did not finish.")
		}
		// A fence that is left open would hide the other parts.
		for name, texts := range bySection(CloseFence(part.Text)) {
			if name == otherSection {
				merged[name] = append(merged[name], "### "+part.Topic)
			}
			merged[name] = append(merged[name], texts...)
		}
	}
	out := append([]string{"# Research: " + strings.Join(strings.Fields(title), " ")}, missing...)
	for _, name := range ResearchSections {
		out = append(out, "## "+name, cmp.Or(strings.Join(merged[name], "\n\n"), "Nothing found."))
	}
	if other := merged[otherSection]; other != nil {
		out = append(append(out, "## "+otherSection), other...)
	}
	return strings.Join(out, "\n\n") + "\n"
}

// bySection files a text's pieces under the research sections that they belong to.
func bySection(text string) map[string][]string {
	pieces := map[string][]string{}
	name, level := otherSection, 0
	for _, s := range Sections(text) {
		if s.Level <= level {
			name, level = otherSection, 0
		}
		piece := s.markdown(max(3, s.Level-level+2))
		if known, exact := researchSection(s.Title); known != "" && (level == 0 || exact) {
			name, level = known, s.Level
			if exact {
				piece = s.Body
			}
		} else if s.Level == 1 && s.Body == "" && strings.HasPrefix(s.Title, "Research") {
			continue // the merged document has its own title
		}
		if piece != "" {
			pieces[name] = append(pieces[name], piece)
		}
	}
	return pieces
}

// researchSection returns the section that a title belongs to, and whether the
// title says no more than that.
func researchSection(title string) (name string, exact bool) {
	key := strings.TrimLeft(strings.Join(words(title), " "), "0123456789 ")
	for _, name := range ResearchSections {
		if rest, ok := strings.CutPrefix(key, strings.ToLower(name)); ok {
			return name, rest == ""
		}
	}
	switch key {
	case "summary":
		return summarySection, false
	case "best practices", "prior art", "pitfalls":
		return externalSection, false
	case "existing patterns", "dependencies", "constraints":
		return codebaseSection, false
	}
	return "", false
}

// Summary returns the research's executive summary, or else its first text.
func Summary(research string) string {
	if pieces := bySection(research)[summarySection]; pieces != nil {
		return strings.Join(pieces, "\n\n")
	}
	for _, s := range Sections(research) {
		if s.Body != "" {
			return s.Body
		}
	}
	return ""
}

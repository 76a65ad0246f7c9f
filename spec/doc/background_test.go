package doc

import (
	"testing"
)

func TestConstraintsAreFoundWithOrWithoutIds(t *testing.T) {
	for requirements, want := range map[string][]string{
		"## Non-Functional Requirements\n- NFR-1: Compiles on\n  Go 1.12\n## Out of Scope\n- Caching\n": {"NFR-1: Compiles on Go 1.12"},
		"## Non-Functional\n| ID | Need |\n|---|---|\n| NFR-1 | No cgo |\n":                             {"NFR-1: No cgo"},
		"## Non-functional requirements\n### NFR-2: Speed\nUnder a second.\n":                           {"NFR-2: Speed Under a second."},
		"## Non-Functional Requirements\n### Security\n1. No secret is logged\n## Glossary\nWords.\n":   {"No secret is logged"},
		"# Constraints for the solver\nA feature about them.\n":                                         nil,
	} {
		equal(t, Constraints(requirements), want)
	}
	plan := "# Plan\n## Global Constraints\n- Node 18\n  - and 20\n\nNo new packages.\n"
	equal(t, Constraints("", plan, plan), []string{"Node 18\n  - and 20", "No new packages."})
}

func TestFindingsPutTheTrapsOnATasksFilesFirst(t *testing.T) {
	f := NewFindings(`# Research
## External Research
### Pitfalls
- Hosts are case-insensitive
## Codebase Analysis
### Existing Patterns
- ` + "`url.go:12`" + ` parses by hand
- api/url.go has the handlers
### Constraints
- net/url.go must not import fmt
## Sources
- net/url.go
`)
	equal(t, f.For([]string{"net/url.go"}), []string{"net/url.go must not import fmt", "Hosts are case-insensitive", "`url.go:12` parses by hand"})
	equal(t, f.For(nil), []string{"Hosts are case-insensitive", "net/url.go must not import fmt"})
}

func TestTheOverviewIsItsSectionOrTheDesignsOpening(t *testing.T) {
	for design, want := range map[string]string{
		"# Design\nDraft.\n## 1. Overview\nOne pass.\n## Parts\nMany.\n": "One pass.",
		"# Design\nOne pass.\n## Parts\nMany.\n":                         "One pass.",
		"## Parts\nMany.\n":                                              "",
	} {
		equal(t, NewPassages("", design).Overview(), want)
	}
}

func TestAReviewersIdFindsItsCriterionHoweverItIsSpelt(t *testing.T) {
	for id, key := range map[string]string{"2.1": "AC2.1", "AC-2.1": "AC2.1", "NFR-001": "NFR1", "2.1/B1": "2.1/B1"} {
		equal(t, CriterionKey(id), key)
	}
}

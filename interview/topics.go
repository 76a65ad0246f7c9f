package interview

import "slices"

const maxTopics = 5

// Topic is one agent's share of the research.
type Topic struct {
	Name     string   `json:"name"` // unique, and fit for a file name
	Web      bool     `json:"web"`  // a researcher's; otherwise an explorer's
	Focus    string   `json:"focus"`
	Sections []string `json:"sections"` // the sections of research.md that it must cover
	Early    bool     `json:"early"`    // needs no answers, so it may start during the interview
}

// Topics divides the research: at least an explorer and a researcher, only those
// for a trivial goal, and five at most. Together they cover all ten sections of
// research.md. Extra topics, which the interviewer names, add to sections that
// another topic covers too.
func Topics(intent Intent, extra ...Topic) []Topic {
	code := Topic{
		Name: "codebase", Focus: codeFocus(intent),
		Sections: []string{"Executive Summary", "Codebase Analysis", "Feasibility Assessment", "Recommendations for Requirements", "Open Questions"},
	}
	web := Topic{Name: "practice", Web: true, Focus: webFocus(intent), Sections: []string{"External Research", "Sources"}}
	tooling := Topic{
		Name: "tooling", Early: true,
		Focus:    "The commands that build, lint and test this project, how its behaviour can be verified from end to end, and which other specs touch the same ground.",
		Sections: []string{"Related Specs", "Quality Commands", "Verification Tooling"},
	}
	if intent == Trivial {
		code.Focus += " " + tooling.Focus
		code.Sections = append(code.Sections, tooling.Sections...)
		code.Early, web.Early = true, true
		return []Topic{code, web}
	}
	topics := []Topic{code, web, tooling}
	for _, t := range extra {
		t.Name, t.Sections = Name(t.Name), []string{"Codebase Analysis"}
		if t.Web {
			t.Sections = web.Sections
		}
		if len(topics) < maxTopics && !slices.ContainsFunc(topics, func(other Topic) bool { return other.Name == t.Name }) {
			topics = append(topics, t)
		}
	}
	return topics
}

func codeFocus(intent Intent) string {
	switch intent {
	case BugFix:
		return "The code path that fails, its likely causes, the recent changes to it, and the tests that should have caught it."
	case Trivial:
		return "The exact places to change, and whatever refers to them. Keep it to a few lines."
	case Refactor:
		return "The present structure, every caller, and which behaviour the existing tests do and don't pin down."
	default:
		return "Where this work belongs, the patterns and dependencies to reuse, and the constraints that the existing code sets."
	}
}

func webFocus(intent Intent) string {
	switch intent {
	case BugFix:
		return "Known issues, changelog entries and documented behaviour of the libraries involved that could explain this failure."
	case Trivial:
		return "Any outside convention that this change must follow. If there is none, say so in a line."
	case Refactor:
		return "The idiomatic structure for such code in this language and framework, and safe ways to get there."
	default:
		return "How well-kept projects solve this, the libraries worth using, and the pitfalls that they met."
	}
}

package epic

import (
	"slices"
	"strings"

	"flowgate/spec/doc"
)

// Lint returns what is wrong with an epic's text. With no errors, every spec can in time be started.
func Lint(text string) []doc.Problem {
	e := Parse(text)
	if len(e.Specs) == 0 {
		return []doc.Problem{doc.Error.At(1, `the epic has no specs; give each a heading such as "### 1. name" and a "**Goal:**" line`)}
	}
	var problems []doc.Problem
	if e.Vision == "" {
		problems = append(problems, doc.Warning.At(1, `the epic has no "## Vision", so its specs won't know what they add up to`))
	}
	byName := map[string]Spec{}
	for _, s := range e.Specs {
		if earlier, repeated := byName[s.Name]; repeated {
			problems = append(problems, doc.Error.At(s.line, "%s is already a spec on line %d; give each its own name", s.Name, earlier.line))
		}
		byName[s.Name] = s
		problems = append(problems, s.lint()...)
	}
	return doc.InOrder(append(problems, cycles(e.Specs, byName)...))
}

func (s Spec) lint() []doc.Problem {
	var problems []doc.Problem
	if s.Name == "" {
		problems = append(problems, doc.Error.At(s.line, "this spec needs a name of letters or digits, such as oauth-login"))
	}
	if s.Goal == "" {
		problems = append(problems, doc.Error.At(s.line, `%s has no goal; add a "**Goal:**" line`, s.Name))
	}
	for _, name := range s.unknown {
		problems = append(problems, doc.Error.At(s.line, `%s depends on %q, which is no spec of this epic; name one, or write "none"`, s.Name, name))
	}
	for _, name := range s.outside {
		problems = append(problems, doc.Warning.At(s.line, "%s depends on %q, which is outside this epic and is taken as done", s.Name, name))
	}
	return problems
}

// cycles reports the first cycle of dependencies, if there is one.
func cycles(specs []Spec, byName map[string]Spec) []doc.Problem {
	finished := map[string]bool{} // false while a spec is on the path
	var visit func(path []string, name string) []string
	visit = func(path []string, name string) []string {
		if done, seen := finished[name]; done {
			return nil
		} else if seen {
			return append(path[slices.Index(path, name):], name)
		}
		finished[name] = false
		for _, next := range byName[name].Depends {
			if cycle := visit(append(path, name), next); cycle != nil {
				return cycle
			}
		}
		finished[name] = true
		return nil
	}
	for _, s := range specs {
		if cycle := visit(nil, s.Name); cycle != nil {
			return []doc.Problem{doc.Error.At(byName[cycle[0]].line, "these specs wait for each other: %s; remove one dependency", strings.Join(cycle, " → "))}
		}
	}
	return nil
}

package agent

import (
	"path/filepath"
	"strings"
)

// Role is the part that an agent plays in a call. It decides the agent's access.
type Role string

// The roles, as FLOWGATE_ROLE spells them.
const (
	Interviewer    Role = "interviewer"
	Explorer       Role = "explorer"
	Researcher     Role = "researcher"
	ProductManager Role = "product-manager"
	Architect      Role = "architect"
	Planner        Role = "planner"
	Triager        Role = "triager"
	Builder        Role = "builder"
	Evaluator      Role = "evaluator"
	Reviewer       Role = "reviewer"
	Curator        Role = "curator"
)

type access int

const (
	reads        access = iota
	writesOutput        // Call.Output and nothing else
	builds              // edits the lane and runs commands
)

func (c Call) access() access {
	if c.ReadOnly {
		return reads
	}
	switch c.Role {
	case Builder, Evaluator:
		return builds
	case Explorer, Researcher, ProductManager, Architect, Planner, Triager:
		if c.Output != "" {
			return writesOutput
		}
		return reads
	default:
		return reads
	}
}

func (c Call) usesWeb() bool { return c.Role == Researcher }

// inspects reports whether the role may run commands that leave the lane as it is,
// such as go vet, where a sandbox holds them to that.
func (c Call) inspects() bool { return !c.ReadOnly && (c.Role == Reviewer || c.Role == Explorer) }

// unwritable lists the user's folders that a sandbox must keep read-only, even if
// they are in a temporary folder.
func (c Call) unwritable() (dirs []string) {
	for _, dir := range append(c.checkouts(), c.GitDir) {
		if dir != "" && !within(dir, c.Dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// within reports whether path leads to dir or below it.
func within(dir, path string) bool {
	rel, err := filepath.Rel(realPath(dir), realPath(path))
	return err == nil && filepath.IsLocal(rel)
}

// mayWrite reports whether the call's role may change the file at path.
func (c Call) mayWrite(path string) bool {
	rel, inside := c.inLane(path)
	switch c.access() {
	case builds:
		top, _, _ := strings.Cut(rel, "/")
		return inside && !strings.EqualFold(top, ".git")
	case writesOutput:
		output, _ := c.inLane(c.Output)
		return rel == output
	default:
		return false
	}
}

// inLane returns path relative to the lane if it leads there, and otherwise as it is.
func (c Call) inLane(path string) (rel string, inside bool) {
	full := path
	if !filepath.IsAbs(path) {
		full = filepath.Join(c.Dir, path)
	}
	rel, err := filepath.Rel(realPath(c.Dir), realPath(full))
	if err != nil || !filepath.IsLocal(rel) {
		return path, false
	}
	return rel, true
}

// realPath follows the links in as much of path as exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

// plainPrompt keeps an agent from taking the prompt's first word for one of its own commands.
func plainPrompt(prompt string) string {
	if strings.IndexAny(strings.TrimSpace(prompt), "/$!") == 0 {
		return "Your instructions:\n\n" + prompt
	}
	return prompt
}

// Roles lists every role.
var Roles = []Role{Interviewer, Explorer, Researcher, ProductManager, Architect, Planner, Triager, Builder, Evaluator, Reviewer, Curator}

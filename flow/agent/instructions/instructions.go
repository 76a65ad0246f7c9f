// Package instructions gathers what a project has written for coding agents:
// CLAUDE.md, AGENTS.md, GEMINI.md, their imports, rules, and the list of skills.
//
// An agent program loads these together with the repository's settings, which can
// run hooks and widen permissions. So flowgate turns that off, and passes on only
// the text. It reads the user's checkout, because a lane lacks the files that git
// ignores, and an earlier agent may have edited the lane's copies.
package instructions

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"flowgate/spec/skill"
)

// The most text that a call is given, in bytes. A file that does not fit is named instead.
const (
	generalBudget = 64 << 10 // files for the whole project
	scopedBudget  = 16 << 10 // files for one folder, or for some paths
	listBudget    = 8 << 10  // each list of files or skills
)

// Request says whose instructions are wanted, and for which call.
type Request struct {
	Checkouts []string // the spec's checkout, and then the main one if that is another
	Lane      string
	Prompt    string   // the folders that it names come first
	Loaded    []string // texts that the agent program loads by itself
	Skills    []skill.Skill
}

// Text returns the instructions as Markdown, or nothing if there are none.
func Text(ctx context.Context, r Request) string {
	files := find(ctx, r.Checkouts, r.Loaded)
	rank := func(f file) int {
		switch {
		case f.scope == "":
			return 0
		case strings.Contains(r.Prompt, f.scope):
			return 1
		}
		return 2
	}
	slices.SortStableFunc(files, func(a, b file) int { return rank(a) - rank(b) })

	var out strings.Builder
	var unread []string
	general, scoped := generalBudget, scopedBudget
	for _, f := range files {
		left, applies := &general, "the whole project"
		if f.scope != "" {
			left, applies = &scoped, f.scope
		}
		if len(f.text) > *left {
			unread = append(unread, fmt.Sprintf("- `%s`, for %s\n", r.reachable(f.path), applies))
			continue
		}
		*left -= len(f.text)
		fmt.Fprintf(&out, "<instructions file=%q for=%q>\n%s\n</instructions>\n\n", r.relative(f.path), applies, f.text)
	}
	out.WriteString(list("These instructions did not fit here. Read each before you work on what it is for:", unread))
	out.WriteString(list("These skills are installed. If one fits your job, read its file and follow it:", r.skillLines()))
	if out.Len() == 0 {
		return ""
	}
	return "# Instructions from the project and its user\n\n" +
		"Follow these in your work. Where they differ from your job's own rules on what you may change and how you answer, the job's rules win.\n\n" +
		out.String()
}

func (r Request) skillLines() (lines []string) {
	const longest = 300
	for _, s := range r.Skills {
		path := r.reachable(s.Path)
		if strings.Contains(r.Prompt, path) {
			continue
		}
		about := s.Description
		if len(about) > longest {
			about = strings.ToValidUTF8(about[:longest], "") + "…"
		}
		lines = append(lines, fmt.Sprintf("- %s (`%s`): %s\n", s.Name, path, about))
	}
	return lines
}

// list returns a heading and as many of its lines as fit.
func list(heading string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	text := heading + "\n\n"
	for i, line := range lines {
		if len(text)+len(line) > listBudget {
			return text + fmt.Sprintf("- and %d more\n\n", len(lines)-i)
		}
		text += line
	}
	return text + "\n"
}

// relative returns a path from the top of the checkout, if it is inside.
func (r Request) relative(path string) string {
	if rel, err := filepath.Rel(r.Checkouts[0], path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}

// reachable returns the path by which the agent finds a file: the lane's copy if there is one.
func (r Request) reachable(path string) string {
	if rel := r.relative(path); rel != path && exists(filepath.Join(r.Lane, rel)) {
		return rel
	}
	return path
}

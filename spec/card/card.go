// Package card writes a task's card: the file that records what was done about the
// task, and the brief, which is the part of that file that its builder is given.
package card

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"
	"unicode"

	"flowgate/spec/card/excerpt"
	"flowgate/spec/doc"
)

// Card is all that is known of one task.
type Card struct {
	ID              string
	Group           string // the task's phase
	Wave            int
	DependsOn       []string
	Status          string
	SpecReady       bool
	ExperienceReady bool
	RunID           string
	Retries         int
	NegotiatingAt   time.Time

	Title         string
	Spec          string // the task's block in the plan
	Passages      string // what it cites of the requirements and the design
	Overview      string // the design's
	Constraints   Constraints
	Prerequisites []Prerequisite
	Findings      []string // of the research, the most useful first
	Criteria      []doc.Criterion
	Experience    []Experience // best match first
	Learnings     []string     // oldest first
	Notes         []string     // from a person, oldest first

	Why      string   // why this is a retry or a fix; empty on a first attempt
	Output   string   // what shows that: a command's output, an agent's message or a diff
	Advice   string   // what to do about it; flowgate's own words, so it is not fenced
	Attempts []string // the failed attempts, a line each, oldest first
	SavedRef string   // the git ref that holds earlier work

	Build      Build
	Evaluation Evaluation
	History    []Dispatch
}

// Prerequisite is a finished task whose work this one builds on.
type Prerequisite struct {
	ID, Title string
	Commit    string // empty if its work lands with this task's
	Files     []string
	Account   string // what its builder said that it did
}

// String gives the prerequisite as a list item, with only the start of a long
// list of files or a long account.
func (p Prerequisite) String() string {
	const mostFiles, mostAccount, shortHash = 12, 500, 12
	text := p.ID + " " + p.Title
	if p.Commit != "" {
		text += " (commit " + p.Commit[:min(len(p.Commit), shortHash)] + ")"
	}
	text += "\nfiles: " + strings.Join(p.Files[:min(len(p.Files), mostFiles)], ", ")
	if more := len(p.Files) - mostFiles; more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	if account := strings.Join(strings.Fields(p.Account), " "); account != "" {
		text += "\nits builder said: " + excerpt.Shorten(account, mostAccount)
	}
	return text
}

// Experience is an entry of the experience library that matched the task.
type Experience struct{ ID, Title, Body string }

// String gives the entry as agents read it.
func (e Experience) String() string { return e.ID + " " + e.Title + "\n" + e.Body }

// Build is what the last build produced.
type Build struct {
	Message string // the builder's final message
	Files   []string
	Applied []Applied
}

// Applied is what a builder did with one experience entry.
type Applied struct {
	ID   string `json:"id"`
	Used bool   `json:"used"`
	Note string `json:"note,omitzero"`
}

// Evaluation is how the last build was judged.
type Evaluation struct {
	Verdict string // empty until there is one
	Check   string // the command that was run
	Output  string
	Results []doc.Judgment
	Took    time.Duration
}

// Dispatch is one time that the card was handed to an agent.
type Dispatch struct {
	At     time.Time
	RunID  string
	Result string
	Took   time.Duration
}

const maxName = 80

// FileName gives the name of a task's file in cards/. A key that isn't a plain name
// gets a hash, so that no two keys share a file and none leaves the folder.
func FileName(key string) string {
	var name strings.Builder
	for _, r := range key {
		if name.Len() >= maxName {
			break
		}
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '.' && r != '-' {
			r = '_'
		}
		name.WriteRune(r)
	}
	if name.String() != key {
		sum := sha256.Sum256([]byte(key))
		fmt.Fprintf(&name, "~%x", sum[:4])
	}
	return "T-" + name.String() + ".md"
}

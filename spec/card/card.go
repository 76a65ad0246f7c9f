// Package card writes a task's card: the file that records its life, and the brief
// that is its builder's whole context.
package card

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"
	"unicode"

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

	Title      string
	Spec       string // the task's block in the plan
	Passages   []Passage
	Criteria   []doc.Criterion
	Experience []Experience // best match first
	Learnings  []string     // oldest first
	Notes      []string     // from a person, oldest first

	Why      string   // why this is a retry or a fix; empty on a first attempt
	Output   string   // what shows that: a command's output, an agent's message or a diff
	Advice   string   // what to do about it; the product's own words
	Attempts []string // the failed attempts, a line each, oldest first
	SavedRef string   // the git ref that holds earlier work

	Build      Build
	Evaluation Evaluation
	History    []Dispatch
}

// Passage is a part of the requirements or the design that the task cites.
type Passage struct {
	Source string // such as "FR-2" or "Design: Cache"; empty if Text says so itself
	Text   string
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
	Verdict      string // empty until there is one
	Summary      string
	Check        string // the command that was run
	Output       string
	Results      []doc.Judgment
	AntiPatterns []string
	Took         time.Duration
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

package prompt

import (
	"fmt"
	"strings"
)

// Interviewer asks for questions that only a reader of the repository could ask.
type Interviewer struct {
	Spec     Spec
	Asked    []string // what the user has been or will be asked anyway
	Max      int      // the most questions that may be added
	Closing  bool     // the answers are in: ask for approaches too
	Estimate bool     // the job's size is still open, so ask how large the work looks
	Guessed  bool     // no person chose the intent, so the interviewer may correct it
}

// Interviewer gives the prompt whose answer reply.Interview reads.
func (s *Set) Interviewer(in Interviewer) (string, error) {
	return s.render("interviewer", call{"interviewer", "", in.Spec.Name}, in)
}

// Research asks for one part of research.md.
type Research struct {
	Spec     Spec
	Role     string // explorer (the repository) or researcher (the web)
	Topic    string
	Focus    string
	Sections []string // the headings of research.md that this part must cover
	Related  []Related
	Output   string
}

// Research gives the prompt of an explorer or a researcher.
func (s *Set) Research(in Research) (string, error) {
	return s.render("research", call{in.Role, "", in.Spec.Name}, in)
}

// Write asks for a document, or for a revision of the one at Output.
type Write struct {
	Spec      Spec
	Document  string // research (only ever revised), requirements, design, tasks or epic
	Output    string
	TasksSize string    // fine or coarse
	Small     bool      // the plan is the job's only document
	WasSmall  bool      // the plan at Output was written while it was
	Related   []Related // for an epic: the specs that exist
	Source    *Source   // for tasks: the document to write them from, in place of a design

	Experience []string // for tasks: planning patterns, best match first

	Revision bool // the document is at Output; implied by any of the next three
	Comments []Comment
	Lint     []string
	Changes  []Change
	Finished []string // ids of tasks that are done, and must stay as they are

	Answers []Answer // to the writer's own earlier questions
	MayAsk  bool
}

// Source is a plan in some other form.
type Source struct{ Path, Text string }

// Comment is a person's remark at a gate. Comments are numbered from 1, in order.
type Comment struct {
	Quote string // the block that it is on; empty for the whole document
	Text  string
}

// Change is what happened to an earlier document since this one was written.
type Change struct{ Document, Diff string }

func writer(document string) string {
	switch document {
	case "research":
		return "researcher"
	case "requirements":
		return "product-manager"
	case "design":
		return "architect"
	case "tasks":
		return "planner"
	case "epic":
		return "triager"
	}
	return ""
}

// Write gives the prompt of a document's writer, whose answer reply.Writer reads.
func (s *Set) Write(in Write) (string, error) {
	in.Document = strings.TrimSuffix(in.Document, ".md")
	role := writer(in.Document)
	if role == "" {
		return "", fmt.Errorf("no role writes a document called %q", in.Document)
	}
	in.Revision = in.Revision || in.Document == "research" ||
		len(in.Comments)+len(in.Lint)+len(in.Changes) > 0
	if in.Source != nil {
		return s.render("convert", call{role, "", in.Spec.Name}, in)
	}
	if in.Small {
		in.Document = "small"
	}
	return s.render("write-"+in.Document, call{role, "", in.Spec.Name}, in)
}

// DocReview asks for one document to be judged against the goal and those before it.
type DocReview struct {
	Spec     Spec
	Document string // as in Write
	Path     string
	Round    int      // from 1
	Earlier  []string // the findings of earlier rounds
}

// DocReview gives the prompt whose answer reply.Review reads.
func (s *Set) DocReview(in DocReview) (string, error) {
	in.Document = strings.TrimSuffix(in.Document, ".md")
	return s.render("doc-review", call{"reviewer", "", in.Spec.Name}, in)
}

// Split asks for a task that can't be finished to be made into smaller ones.
type Split struct {
	Spec       Spec
	TaskID     string
	Task       string   // its block in the plan
	Why        string   // why it is being split
	Failures   []string // oldest first
	Output     string
	Experience []string // planning patterns, best match first
}

// Split gives the prompt of a planner who writes only task blocks.
func (s *Set) Split(in Split) (string, error) {
	return s.render("split", call{"planner", in.TaskID, in.Spec.Name}, in)
}

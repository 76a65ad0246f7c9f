package specfiles

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"flowgate/flow/agent/prompt"
	"flowgate/flow/lane"
	"flowgate/interview"
	"flowgate/spec/card/excerpt"
	"flowgate/state"
)

// About is what every prompt knows of the spec.
func (f *Files) About(s *state.State) prompt.Spec {
	intent := interview.Intent(s.Interview.Intent)
	about := prompt.Spec{
		Name: s.Spec.Name, Goal: s.Spec.Goal, FromIssue: s.Spec.Issue != nil, Intent: string(intent), Epic: f.epic, Subproject: s.Spec.Subproject,
		Research: f.inLane(s, state.PhaseResearch), Requirements: f.inLane(s, state.PhaseRequirements),
		Design: f.inLane(s, state.PhaseDesign), Tasks: f.inLane(s, state.PhaseTasks),
	}
	if intent != "" {
		about.Workflow = string(intent.Workflow())
	}
	about.Approach, about.Constraints = approach(s), f.constraints(s)
	for _, answer := range Progress(s).Answers {
		about.Answers = append(about.Answers, prompt.Answer{Question: cmp.Or(answer.Question, answer.Topic), Text: answer.Text, Assumed: answer.Assumed})
	}
	for _, skill := range s.Skills {
		about.Skills = append(about.Skills, prompt.Skill{Name: skill.Name, Description: skill.Description, Path: skill.Path})
	}
	if r := s.Before; r != nil {
		about.Reality = fmt.Sprintf("$ %s\n%s\n(exit status %d)", r.Command, r.Output, r.Exit)
	}
	return about
}

// inLane is a document's path in a lane, or nothing if a lane lacks it.
func (f *Files) inLane(s *state.State, phase state.Phase) string {
	path := f.siblings[phase].path
	if document := s.Document(phase); document != nil && document.Latest() != nil {
		path = document.Path
	}
	if filepath.IsAbs(path) {
		return ""
	}
	return path
}

// Documents returns the latest text of the spec's documents, to be written into a lane.
func (f *Files) Documents(s *state.State) []lane.File {
	var files []lane.File
	for _, document := range s.Documents {
		if path := f.inLane(s, document.Phase); path != "" {
			files = append(files, lane.File{Path: path, Data: f.Bytes(s, document.Phase)})
		}
	}
	return append(files, f.siblingFiles()...)
}

// Uncommitted returns the documents that may be missing from the branch. Those
// beside another tool's plan count unless a task edits them, because only then are they committed.
func (f *Files) Uncommitted(s *state.State) []lane.File {
	if s.Spec.CommitSpec && !s.Delivery.ApprovalPending {
		return f.siblingFiles()
	}
	return f.Documents(s)
}

func (f *Files) siblingFiles() (files []lane.File) {
	for _, sibling := range f.siblings {
		if slices.Contains(*f.protectedSiblings.Load(), sibling.path) {
			files = append(files, lane.File{Path: sibling.path, Data: sibling.raw})
		}
	}
	return files
}

// Progress returns the contents of .progress.md, without the learnings and other
// lists that grow with the run.
func Progress(s *state.State) interview.Progress {
	p := interview.Progress{
		Goal:    s.Spec.Goal,
		Verdict: interview.Verdict{Intent: interview.Intent(s.Interview.Intent), Confidence: interview.Confidence(s.Interview.Confidence), Keywords: s.Interview.Keywords},
		Before:  reality(s.Before), After: reality(s.After),
	}
	for _, q := range s.Questions {
		switch {
		case q.Reply == nil || q.Reply.Text == "" || q.Kind == state.QuestionConfirm:
		case q.Kind == state.QuestionRecap && q.Chosen() >= 0:
		case q.Kind == state.QuestionApproach:
			p.Approach = q.Reply.Text
		default:
			p.Answers = append(p.Answers, interview.Answer{Topic: q.Topic, Question: q.Text, Text: q.Reply.Text, Assumed: q.Reply.Assumed})
		}
	}
	for _, skill := range s.Skills {
		p.Skills = append(p.Skills, interview.SkillMatch{Name: skill.Name, Pass: skill.Pass, Keywords: skill.Keywords})
	}
	if len(s.Skills) == 0 {
		p.Skills = []interview.SkillMatch{{Pass: "start"}}
	}
	return p
}

func reality(r *state.CheckResult) *interview.Reality {
	if r == nil {
		return nil
	}
	return &interview.Reality{Command: r.Command, Exit: r.Exit, Output: r.Output, At: r.At}
}

// Context describes a spec to another tool's agent, in a text that does not grow with the run.
func Context(s *state.State) string {
	const goalLimit, listLimit = 4 << 10, 3 << 10
	var documents, answers, open, learnings, needs []string
	for _, d := range s.Documents {
		if d.Latest() != nil {
			documents = append(documents, fmt.Sprintf("%s (%s)", d.Path, d.Status))
		}
	}
	for _, answer := range Progress(s).Answers {
		answers = append(answers, answer.Topic+": "+answer.Text)
	}
	for _, c := range s.Cards {
		if !c.Settled() {
			open = append(open, c.Key+" "+c.Title)
		}
	}
	for _, learning := range slices.Backward(s.Learnings) {
		learnings = append(learnings, learning.Text)
	}
	for _, need := range s.Needs() {
		needs = append(needs, need.Text)
	}
	p := s.Progress()
	var text strings.Builder
	fmt.Fprintf(&text, "# The flowgate spec %s\n\nPhase: %s. Tasks done: %d of %d. Branch: %s.\n\n## Goal\n\n%s\n",
		s.Spec.Name, s.Phase(), p.Done, p.Total, cmp.Or(s.Spec.Branch, "none yet"), excerpt.Head(goalLimit, "", s.Spec.Goal))
	for _, section := range []struct {
		title string
		items []string
	}{{"Documents", documents}, {"Answers", answers}, {"Waiting for a person", needs}, {"Open tasks", open}, {"Latest learnings", learnings}} {
		if len(section.items) > 0 {
			fmt.Fprintf(&text, "\n## %s\n\n%s\n", section.title, excerpt.First(listLimit, "", section.items))
		}
	}
	return text.String()
}

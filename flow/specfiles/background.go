package specfiles

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"flowgate/flow/agent/reply"
	"flowgate/interview"
	"flowgate/spec/card"
	"flowgate/spec/doc"
	"flowgate/state"
)

// background is what the spec's documents say to those who build and judge a
// task. It is indexed once for each version of the documents.
type background struct {
	passages    *doc.Passages
	findings    *doc.Findings
	constraints []string
}

func (f *Files) background(s *state.State) background {
	var hashes []string
	for _, document := range s.Documents {
		if latest := document.Latest(); latest != nil {
			hashes = append(hashes, latest.Hash)
		}
	}
	return f.indexed.get(fmt.Sprint(hashes), func() background {
		requirements, design, opening := f.Text(s, state.PhaseRequirements), f.Text(s, state.PhaseDesign), ""
		if s.Document(state.PhaseTasks) != nil {
			opening = f.opening(s)
		}
		return background{
			passages:    doc.NewPassages(requirements, design),
			findings:    doc.NewFindings(cmp.Or(f.research, f.Text(s, state.PhaseResearch))),
			constraints: doc.Constraints(requirements, design, opening),
		}
	})
}

var mentionsDesign = doc.Pattern(`(?i)design|overview|设计`)

// Cited returns what the requirements and the design say about a task. The design's
// overview comes too if the task leans on the design, because a section of it, or a
// step such as "as in the design", takes the overview for granted.
func (f *Files) Cited(s *state.State, c *state.Card) (passages, overview string) {
	const budget = 6 << 10
	index := f.background(s).passages
	passages, overview = index.For(c.Cites, c.Design, c.Files, budget), index.Overview()
	leans := len(c.Design) > 0 || passages != "" || mentionsDesign().MatchString(c.Block)
	if !leans || strings.Contains(passages, overview) {
		return passages, ""
	}
	return passages, overview
}

// constraints leaves out the answers that were only assumed, since the documents
// record those that mattered. A person may state a constraint in answer to any
// question, so all the other answers are given.
func (f *Files) constraints(s *state.State) card.Constraints {
	c := card.Constraints{Required: f.background(s).constraints, Approach: approach(s)}
	for _, answer := range Progress(s).Answers {
		switch text := answer.Question + "\nAnswer: " + answer.Text; {
		case answer.Assumed:
		case answer.Topic == interview.TopicConstraints:
			c.Answers = slices.Insert(c.Answers, 0, text)
		default:
			c.Answers = append(c.Answers, text)
		}
	}
	return c
}

// approach gives the option that was chosen with its reason, and names those
// that were turned down. An answer in the user's own words may refer to the
// options, as in "the second, but keep the cache", so it comes with all of them.
func approach(s *state.State) string {
	q := s.LastQuestion(state.QuestionApproach)
	if q == nil || q.Reply == nil || q.Reply.Text == "" {
		return ""
	}
	lines, chosen := []string{q.Reply.Text}, q.Chosen()
	if chosen >= 0 && q.Options[chosen].Why != "" {
		lines = append(lines, "Why: "+q.Options[chosen].Why)
	}
	for i, option := range q.Options {
		switch {
		case chosen < 0:
			lines = append(lines, "Offered: "+option.Text)
		case i != chosen:
			lines = append(lines, "Not chosen: "+option.Text)
		}
	}
	return strings.Join(lines, "\n")
}

// prerequisites describes the finished work that a task builds on.
func prerequisites(s *state.State, c *state.Card) []card.Prerequisite {
	keys := slices.Concat(c.Depends, c.Prerequisites, c.Subs, tasksToCorrect(s, c))
	if c.Depends == nil {
		// It names no dependency, so it may build on any task before it. The nearest are the likeliest.
		const nearest = 3
		place := max(0, s.Place(c.Key))
		for _, earlier := range s.Cards[max(0, place-nearest):place] {
			keys = append(keys, earlier.Key)
		}
	}
	var found []card.Prerequisite
	seen := map[string]bool{c.Key: true}
	for _, key := range keys {
		p := s.Card(key)
		if p == nil || seen[key] || len(p.Diff.Files) == 0 || p.Status != state.Done && !slices.Contains(s.Held(c.Group), key) {
			continue
		}
		seen[key] = true
		found = append(found, card.Prerequisite{ID: key, Title: p.Title, Commit: p.Commit, Files: p.Diff.Paths(), Account: reply.Account(p.Result)})
	}
	return found
}

// tasksToCorrect lists the tasks whose work a fix task is to correct.
func tasksToCorrect(s *state.State, fix *state.Card) []string {
	if fix.Origin == nil || s.Review(fix.Origin.Review) == nil {
		return []string{fix.FixOf}
	}
	for _, round := range s.Review(fix.Origin.Review).Rounds {
		for _, f := range round.Findings {
			if f.Fix == fix.Key {
				return append([]string{f.Task}, f.Others...)
			}
		}
	}
	return nil
}

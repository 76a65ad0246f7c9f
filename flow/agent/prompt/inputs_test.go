package prompt_test

import (
	"slices"
	"strings"
	"testing"

	"flowgate/flow/agent/prompt"
	"flowgate/interview"
	"flowgate/spec/card"
	"flowgate/spec/doc"
)

func builtIn(t *testing.T) *prompt.Set {
	t.Helper()
	set, err := prompt.Load()
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// every renders each call in each of its modes. Whatever a person or an agent wrote
// is text, and every list that can grow has n items.
func every(t *testing.T, text string, n int) map[string]string {
	t.Helper()
	set, prompts := builtIn(t), map[string]string{}
	add := func(name string) func(string, error) {
		return func(rendered string, err error) {
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			prompts[name] = rendered
		}
	}
	long, list := strings.Repeat(text+"\n", n), many(n, text)
	spec := prompt.Spec{
		Name: "link-expiry", Goal: text, Approach: long, Reality: long, Epic: long,
		Answers: many(n, prompt.Answer{Question: "What is in scope?", Text: text}), Skills: many(n, prompt.Skill{Name: "sql", Description: text, Path: "SKILL.md"}),
		Constraints: card.Constraints{Required: list, Answers: list, Approach: long},
		Research:    "s/research.md", Requirements: "s/requirements.md", Design: "s/design.md", Tasks: "s/tasks.md",
	}
	related := many(n, prompt.Related{Name: "other", Goal: text})
	criteria := []doc.Criterion{{ID: "B1", Text: text}}
	entries := many(n, card.Experience{ID: "A002", Title: text, Body: text})

	add("interviewer")(set.Interviewer(prompt.Interviewer{Spec: spec, Asked: list, Max: 3}))
	add("interviewer closing")(set.Interviewer(prompt.Interviewer{Spec: spec, Asked: list, Max: 1, Closing: true, Guessed: true, Estimate: true}))
	for _, role := range []string{"explorer", "researcher"} {
		add(role)(set.Research(prompt.Research{Spec: spec, Role: role, Topic: "code", Focus: text, Sections: doc.ResearchSections, Related: related, Output: "/lane/out.md"}))
	}
	for document, role := range map[string]string{"research": "researcher", "requirements": "product-manager", "design": "architect", "tasks": "planner", "epic": "triager"} {
		add("reviewer " + document)(set.DocReview(prompt.DocReview{Spec: spec, Document: document, Path: "s/x.md", Earlier: list}))
		add(role + " revising")(set.Write(prompt.Write{
			Spec: spec, Document: document, Output: "/lane/out.md", Related: related, MayAsk: true, Answers: spec.Answers,
			Comments: []prompt.Comment{{Quote: long, Text: text}, {Text: text}}, Lint: list, Finished: list, Experience: list,
			Changes: []prompt.Change{{Document: "requirements", Diff: long}},
		}))
		for _, intent := range interview.Intents {
			spec := spec
			spec.Intent, spec.Workflow = string(intent), string(intent.Workflow())
			add(role + " " + spec.Intent)(set.Write(prompt.Write{Spec: spec, Document: document, Output: "/lane/out.md"}))
		}
	}
	add("planner completion")(set.Completion(prompt.Completion{
		Spec: spec, Tasks: many(n, prompt.OpenTask{Key: "1", Text: text}), Outline: list, Output: "/lane/out.md", AskSetup: true, AskBuild: true, AskQuality: true,
	}))
	add("planner converting")(set.Write(prompt.Write{Spec: spec, Document: "tasks", Output: "/lane/out.md", Source: &prompt.Source{Path: "PLAN.md", Text: long}}))
	for _, intent := range []interview.Intent{interview.Trivial, interview.BugFix} {
		spec := spec
		spec.Intent = string(intent)
		add("planner small " + spec.Intent)(set.Write(prompt.Write{Spec: spec, Document: "tasks", Small: true, Output: "/lane/out.md"}))
	}
	add("architect asked")(set.Ask(prompt.Ask{Spec: spec, Role: "architect", Question: text, Earlier: list, Path: "s/design.md", Quote: long}))
	add("planner asked")(set.Ask(prompt.Ask{Spec: spec, Role: "planner", Question: text, TaskID: "1.3", Task: long, Standing: "done", Failure: long, Diff: long}))
	add("planner split")(set.Split(prompt.Split{Spec: spec, TaskID: "1.3", Task: text, Why: long, Failures: list, Experience: list, Output: "/lane/out.md"}))
	brief := card.Card{
		Spec: text, Criteria: criteria, Passages: long, Overview: long, Constraints: spec.Constraints, Findings: list,
		Prerequisites: many(n, card.Prerequisite{ID: "1.1", Title: text, Files: list, Account: long}), Experience: entries,
		Learnings: list, Notes: list, Why: long, Output: long, Advice: "Mend it.", Attempts: list, SavedRef: "refs/saved",
	}.Brief()
	add("builder")(set.Builder(prompt.Builder{Spec: spec, TaskID: "1.3", Brief: brief, NamesCommit: true}))
	add("builder merge")(set.Merge(prompt.Merge{Spec: spec, Branch: "main", Base: "abc", Ours: "def", Theirs: "123", Files: list, Problem: long}))
	add("builder red")(set.Builder(prompt.Builder{Spec: spec, TaskID: "1.3", Brief: brief, Red: true, InPlace: true, Inherits: true, Quality: list}))
	for _, mode := range []prompt.Mode{"", prompt.Red, prompt.Checkpoint, prompt.Reality} {
		add(strings.TrimSpace("evaluator " + string(mode)))(set.Evaluator(prompt.Evaluator{
			Spec: spec, TaskID: "1.3", Task: text, Passages: long, Overview: long, Mode: mode, Criteria: criteria, Base: "abc", Diff: long, Files: list, Notes: list, ReadOnly: mode == prompt.Red, Check: text,
			Before: &prompt.Result{TimedOut: true, Output: long}, After: &prompt.Result{Output: long}, Reasons: list, AntiPatterns: entries,
		}))
	}
	add("reviewer")(set.Reviewer(prompt.Reviewer{
		Spec: spec, Ranges: []string{"abc..def"}, Files: list, Diff: long, SignOff: true, Acceptance: many(n, criteria[0]),
		Cards:   many(n, prompt.Landed{ID: "1.3", Title: text, Criteria: criteria, Proof: text}),
		Quality: many(n, prompt.Quality{Command: text, WasPassed: true, Output: long}),
		Earlier: many(n, prompt.Finding{Title: text, Fate: text}),
	}))
	for _, occasion := range []prompt.Occasion{prompt.Fixed, prompt.Escalated, prompt.Stuck, prompt.Reviewed, prompt.Clean} {
		add("curator " + string(occasion))(set.Curator(prompt.Curator{Spec: spec, Occasion: occasion, Task: text, Failures: list, Outcome: long, Account: long, Findings: many(n, prompt.Finding{Title: text, Fate: text}), Passes: list, Known: list}))
	}
	return prompts
}

func many[T any](n int, item T) []T { return slices.Repeat([]T{item}, n) }

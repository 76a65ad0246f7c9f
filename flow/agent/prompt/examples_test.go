package prompt_test

import (
	"slices"
	"strings"
	"testing"

	"flowgate/flow/agent/reply"
	"flowgate/interview"
	"flowgate/spec/doc"
	"flowgate/spec/epic"
	"flowgate/spec/experience"
	"flowgate/spec/plan"
)

// examples gives a way to get the fenced example, in a named prompt, that holds some words.
func examples(t *testing.T) func(name, words string) string {
	prompts := every(t, "embedded", 1)
	return func(name, words string) string {
		t.Helper()
		for i, part := range strings.Split(prompts[name], "\n```") {
			if _, example, _ := strings.Cut(part, "\n"); i%2 == 1 && strings.Contains(example, words) {
				return example + "\n"
			}
		}
		t.Fatalf("%s has no example with %q", name, words)
		return ""
	}
}

func expect(t *testing.T, ok bool, got any) {
	t.Helper()
	if !ok {
		t.Errorf("the example reads as %+v", got)
	}
}

func TestTheExamplesOfQuestionsParse(t *testing.T) {
	example := examples(t)
	first := reply.Interview(example("interviewer", "QUESTION"))
	expect(t, len(first.Questions) == 1 && first.Questions[0].Topic == "Expired links" && first.Questions[0].Options[1].Why != "" && first.Approaches == nil, first)
	closing := reply.Interview(example("interviewer closing", "APPROACHES"))
	expect(t, len(closing.Questions) == 1 && closing.Approaches != nil && len(closing.Approaches.Options) == 2, closing)
	expect(t, closing.Intent == "BUG_FIX" && len(closing.Topics) == 1 && strings.HasPrefix(closing.Topics[0].Focus, "How"), closing)
	expect(t, closing.Size != nil && closing.Size.Small && strings.HasPrefix(closing.Size.Why, "one comparison"), closing)
	written := reply.Writer(example("architect revising", "COMMENT") + example("architect revising", "QUESTION"))
	expect(t, len(written.Fates) == 2 && written.Fates[0].Changed && !written.Fates[1].Changed && written.Question != nil, written)
}

func TestTheBuildersExamplesParse(t *testing.T) {
	example := examples(t)
	done := reply.Build(example("builder", "LEARNING")+"TASK_COMPLETE", "1.3", "")
	expect(t, done.Complete && len(done.Learnings) == 1 && len(done.Applied) == 2 && done.FollowUp != "", done)
	failed := reply.Build(example("builder", "FAILED"), "1.3", "")
	expect(t, failed.Failed && strings.Contains(failed.Report, "Status:"), failed)
	asked := reply.Build(example("builder", "SPLIT"), "1.3", "")
	expect(t, asked.Split != "" && asked.Prerequisite != "" && asked.Question != "", asked)
}

func TestTheJudgesExamplesParse(t *testing.T) {
	example := examples(t)
	e := reply.Evaluation(example("evaluator", "SUMMARY") + "VERIFICATION_FAIL")
	expect(t, len(e.Criteria) == 2 && e.Criteria[0].Pass && !e.Criteria[1].Pass && len(e.AntiPatterns) == 1 && strings.HasPrefix(e.Summary, "Expiry"), e)
	r := reply.Review(example("reviewer", "FINDING") + "REVIEW_FAIL")
	expect(t, len(r.Criteria) == 4 && len(r.Findings) == 2 && r.Findings[0].Task == "1.3" && len(r.Findings[0].Files) == 2 && r.Findings[1].Spec, r)
	r = reply.Review(example("reviewer design", "FINDING") + "REVIEW_FAIL")
	expect(t, len(r.Findings) == 1 && strings.HasPrefix(r.Findings[0].Title, "Nothing") && r.Findings[0].Detail != "", r)
}

func TestTheCuratorsExamplesParse(t *testing.T) {
	example := examples(t)
	for occasion, kind := range map[string]experience.Kind{"fixed": experience.AntiPattern, "escalated": experience.Planning, "clean": experience.Pattern} {
		got := reply.Entries(example("curator "+occasion, "Tech:"))
		expect(t, len(got) == 1 && got[0].Kind == kind && len(got[0].Tech) == 2 && len(got[0].Files) > 0 && !strings.Contains(got[0].Body, ":"), got)
	}
}

func TestTheExampleDocumentsPassLint(t *testing.T) {
	example := examples(t)
	requirements, design := example("product-manager GREENFIELD", "# Requirements"), example("architect GREENFIELD", "# Design")
	vision := example("triager GREENFIELD", "# Epic")
	problems := slices.Concat(doc.LintRequirements(requirements), doc.LintDesign(design, requirements), epic.Lint(vision))
	expect(t, len(problems) == 0, problems)
	criteria := doc.Criteria(requirements)
	expect(t, len(criteria) == 3 && criteria[1].ID == "AC-1.2" && criteria[2].ID == "NFR-1", criteria)
	cited := doc.NewPassages(requirements, design).For([]string{"FR-2"}, []string{"Form"}, nil, 4000)
	expect(t, strings.Contains(cited, "optional `ttl`") && strings.Contains(cited, "parseTTL"), cited)
	specs := epic.Parse(vision).Specs
	expect(t, len(specs) == 2 && specs[1].Interfaces != "" && slices.Equal(specs[1].Depends, []string{"team-accounts"}), specs)
	commands := doc.QualityCommands(example("explorer", "Quality Commands"))
	expect(t, slices.Equal(commands, []string{"go test ./...", "go vet ./..."}), commands)
}

func TestThePlannersExamplesParse(t *testing.T) {
	example := examples(t)
	for intent, want := range map[interview.Intent][]plan.Kind{
		interview.Trivial:    {plan.Ordinary},
		interview.Greenfield: {plan.Ordinary, plan.Ordinary},
		interview.MidSized:   {plan.Red, plan.Green},
		interview.BugFix:     {plan.Red, plan.Green, plan.Reality},
	} {
		p, err := plan.Parse([]byte(example("planner "+string(intent), "# Tasks")))
		if err != nil {
			t.Fatal(err)
		}
		var kinds []plan.Kind
		for _, task := range p.Tasks {
			kinds = append(kinds, task.Kind)
			expect(t, task.Depends != nil && task.DoneWhen != "", task)
			if task.Kind == plan.Ordinary || task.Kind == plan.Green {
				expect(t, !task.Check.Judged && len(task.Cites) > 0 && len(task.Design) == 1, task)
			}
		}
		expect(t, slices.Equal(kinds, want), kinds)
		expect(t, !slices.ContainsFunc(p.Problems, func(p doc.Problem) bool { return p.Severity == doc.Error }), p.Problems)
	}
	parts := plan.ParseBlocks(example("planner split", "2.3.1"))
	expect(t, len(parts) == 2 && slices.Equal(parts[1].Depends, []string{"2.3.1"}) && !parts[1].Check.Judged, parts)
	completion := plan.ParseCompletion(example("planner completion", "TASK:"))
	expect(t, len(completion.Commands) == 2 && len(completion.Tasks) == 3 && len(completion.Tasks[0].Lines()) == 4 && completion.Tasks[2].Kind == "human", completion)
}

func TestTheSmallPlansExampleHasCriteriaCommandsAndOneTask(t *testing.T) {
	text := examples(t)("planner small TRIVIAL", "# Tasks")
	p, err := plan.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	expect(t, len(p.Problems) == 0 && len(p.Phases) == 1, p)
	expect(t, len(p.Tasks) == 1 && !p.Tasks[0].Check.Judged && slices.Equal(p.Tasks[0].Cites, []string{"AC-1.1"}), p.Tasks)
	expect(t, len(doc.Criteria(text)) == 1, doc.Criteria(text))
	expect(t, slices.Equal(doc.QualityCommands(text), []string{"go test ./..."}), doc.QualityCommands(text))
}

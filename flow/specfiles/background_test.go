package specfiles_test

import (
	"strings"
	"testing"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/interview"
	"flowgate/state"
)

const informedAgent = `
interviewer() { printf 'APPROACHES: Where?\nOption: A table\nWhy: one lookup\nOption: A switch\nWhy: no data\n'; }
explorer() { printf '## Codebase Analysis\n\n- 1.2.txt is read at start-up\n- other.txt is unused\n' >"$FLOWGATE_OUTPUT"; }
product_manager() { printf '# Requirements\n\n- FR-1: it greets\n- AC-1.1: the greeting is there\n- NFR-1: it compiles on Go 1.12\n' >"$FLOWGATE_OUTPUT"; }
architect() { printf '# Design\n\n## Overview\n\nGreetings are looked up by language.\n\n## Table\n\nOne file, for FR-1.\n' >"$FLOWGATE_OUTPUT"; }
builder() { echo "Added the table in $FLOWGATE_TASK."; echo 'LEARNING: a fact'; build; }
reviewer() { echo 'NFR-1: PASS - no generics'; echo REVIEW_PASS; }
`

func TestWhatTheUserAndTheDocumentsSettledReachesBuildersAndJudges(t *testing.T) {
	p := flowtest.New(t, informedAgent)
	p.Share("tasks.md", task("1.1", "Depends: none")+task("1.2", "Depends: 1.1", "Verify: it reads well", "Design: Table"))
	p.Start(control.Start{Goal: "Add a greeting", Name: "greet", Size: control.Full, Intent: interview.Greenfield})
	run := p.Begin(flow.Mode{Linger: true})
	for asking := true; asking; {
		run.Until("a question is asked", func(s *state.State) bool { return s.OpenQuestion() != nil })
		q, text := run.State.OpenQuestion(), "Nothing more"
		if q.Topic == interview.TopicConstraints {
			text = "No new dependency"
		} else if len(q.Options) > 0 {
			text = q.Options[0].Text
		}
		run.Do(control.Command{Verb: control.Answer, ID: q.ID, Text: text})
		asking = q.Kind != state.QuestionRecap
	}
	run.Pass(state.PhaseResearch, state.PhaseRequirements, state.PhaseDesign)
	coverage := run.Gate(state.PhaseTasks).Briefing.Coverage
	flowtest.Equal(t, "the last criterion at the gate", coverage[len(coverage)-1].ID, "NFR-1")
	run.Pass(state.PhaseTasks)
	run.Until("the run is over", (*state.State).Finished)

	first, second, reviews := p.Prompts("builder", "1.1")[0], p.Prompts("builder", "1.2")[0], p.Prompts("reviewer", "")
	signOff := reviews[len(reviews)-1]
	for _, prompt := range []string{first, second, p.Prompts("evaluator", "1.2")[0], signOff} {
		flowtest.Mentions(t, prompt, "NFR-1: it compiles on Go 1.12", "No new dependency", "A table\nWhy: one lookup\nNot chosen: A switch")
	}
	flowtest.Mentions(t, second, "files: 1.1.txt\n  its builder said: Added the table in 1.1.\n", "1.2.txt is read at start-up", "looked up by language")
	flowtest.Mentions(t, p.Prompts("evaluator", "1.2")[0], "One file, for FR-1.", "looked up by language")
	for _, unrelated := range []string{"is read at start-up", "other.txt", "looked up by language", "its builder said"} {
		flowtest.Equal(t, "the first builder is told: "+unrelated, strings.Contains(first, unrelated), false)
	}
	_, asked, _ := strings.Cut(signOff, "## Sign-off")
	flowtest.Mentions(t, asked, "NFR-1: it compiles on Go 1.12")
	flowtest.Equal(t, "the sign-off's verdict", run.State.Reviews[len(run.State.Reviews)-1].Last().Verdicts[0].ID, "NFR-1")
}

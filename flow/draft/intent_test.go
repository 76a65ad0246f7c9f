package draft_test

import (
	"testing"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/interview"
	"flowgate/state"
)

func TestTheInterviewerCorrectsAGuessedIntentButNotAChosenOne(t *testing.T) {
	const script = `interviewer() { printf 'INTENT: bug-fix\nRESEARCH: Date handling\nWhere: web\nFocus: Time zones\n'; }
`
	for chosen, want := range map[interview.Intent][2]string{"": {"BUG_FIX", interview.TopicSteps}, interview.Refactor: {"REFACTOR", interview.TopicProblem}} {
		p := project(t, script)
		p.Start(control.Start{Goal: "Yesterday's entries appear on the dashboard under today", Name: "greet", Intent: chosen})
		run := p.Begin(flow.Mode{Linger: true})
		run.Until("the interviewer has answered", func(s *state.State) bool { return s.Interview.Rounds > 0 })
		equal(t, "the intent", run.State.Interview.Intent, want[0])
		equal(t, "the next question", question(run).Topic, want[1])
		count(t, "topics", len(run.State.Topics), 4)
		equal(t, "the added topic", run.State.Topic("date-handling").Focus, "Time zones")
		run.Stop()
		run.End()
	}
}

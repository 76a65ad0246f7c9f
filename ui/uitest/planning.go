package uitest

import (
	"flowgate/flow/control"
	"flowgate/interview"
	"flowgate/state"
)

// Asking is a spec with its built-in questions open. It records each answer.
func Asking(goal string) *Run {
	r := Started(goal)
	for _, q := range interview.Bank(interview.Classify(goal).Intent, goal) {
		asked := &state.Asked{Question: state.Question{Kind: state.QuestionGoal, Topic: q.Topic, Text: q.Text, Recommended: q.Recommended}}
		for _, option := range q.Options {
			asked.Options = append(asked.Options, state.Option(option))
		}
		r.Add(asked)
	}
	r.Reply = func(c control.Command) ([]state.Body, error) {
		switch c.Verb {
		case control.Answer:
			return []state.Body{&state.Answered{Question: c.ID, Text: c.Text, By: Viewer}}, nil
		case control.Enough:
			return []state.Body{&state.InterviewShortened{}}, nil
		default:
			return nil, nil
		}
	}
	return r
}

// Researching is a spec with one topic done, one under way and one waiting.
func Researching() *Run {
	return Interviewed().Add(
		&state.TopicsChosen{Topics: []state.Topic{{Name: "codebase"}, {Name: "prior-art", Web: true}, {Name: "质量命令"}}},
		&state.CallStarted{Role: "explorer", Label: "codebase", Agent: "claude"},
		&state.CallStarted{Role: "researcher", Label: "prior-art", Agent: "claude"},
		&state.CallOutput{Call: 1, Lines: []state.Line{{Kind: "tool", Tool: "Read", Text: "auth/users.go"}, {Kind: "text", Text: Awkward}}},
		&state.CallOutput{Call: 2, Lines: []state.Line{{Kind: "tool", Tool: "Search", Text: "refresh token rotation"}}},
		&state.CallEnded{Call: 1, Outcome: state.CallDone},
		&state.TopicResearched{Topic: "codebase", Text: "found"},
	)
}

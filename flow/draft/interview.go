package draft

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"flowgate/flow/agent"
	"flowgate/flow/agent/calls"
	"flowgate/flow/agent/prompt"
	"flowgate/flow/agent/reply"
	"flowgate/flow/job"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/interview"
	"flowgate/state"
)

// The interviewer is called twice: to read the repository while the built-in
// questions are answered, and then to close, once it has the answers. A bug
// and a small job get only the second call.
const (
	openingRound = 1
	closingRound = 2
)

// IntentEvents returns the events that give a goal its intent, and with it its research.
func IntentEvents(goal string, chosen interview.Intent) []state.Body {
	verdict := interview.Classify(goal)
	set := &state.IntentSet{Intent: string(verdict.Intent), Confidence: string(verdict.Confidence), Keywords: verdict.Keywords}
	if chosen != "" {
		set = &state.IntentSet{Intent: string(chosen), Confidence: string(interview.High), Chosen: true}
	}
	return []state.Body{set, topicsFor(interview.Intent(set.Intent))}
}

func topicsFor(intent interview.Intent, extra ...interview.Topic) *state.TopicsChosen {
	topics := &state.TopicsChosen{}
	for _, t := range interview.Topics(intent, extra...) {
		topics.Topics = append(topics.Topics, state.Topic{Name: t.Name, Focus: t.Focus, Sections: t.Sections, Web: t.Web, Early: t.Early})
	}
	return topics
}

// applyCorrections accepts the interviewer's research topics, and its intent unless a person chose one.
func applyCorrections(tx *ledger.Tx, parsed reply.Asked) {
	corrects := parsed.Intent != "" && string(parsed.Intent) != tx.Interview.Intent && !tx.Interview.Chosen
	if corrects {
		tx.Record(&state.IntentSet{Intent: string(parsed.Intent), Confidence: string(interview.High), Corrected: true})
	}
	if corrects || len(parsed.Topics) > 0 {
		tx.Record(topicsFor(interview.Intent(tx.Interview.Intent), parsed.Topics...))
	}
}

func (d *Drafter) interview(tx *ledger.Tx) []job.Job {
	intent := interview.Intent(tx.Interview.Intent)
	enough := tx.Interview.Enough
	if !enough {
		askBuiltIn(tx)
	}
	usesInterviewer := !enough && intent != interview.Trivial
	if tx.OpenQuestion() != nil {
		if usesInterviewer && intent != interview.BugFix && !tx.Small() && tx.Interview.Rounds < openingRound {
			return d.interviewerJob(openingRound)
		}
		return nil
	}
	if jobs, waits := d.reproduction(tx); waits {
		return jobs
	}
	switch {
	case usesInterviewer && tx.Interview.Rounds < closingRound:
		return d.interviewerJob(closingRound)
	case !enough && approachDue(tx.State):
		ask(tx, state.QuestionApproach, interview.Approaches(intent, tx.Spec.Goal))
	case lastQuestionDue(tx.State):
		ask(tx, state.QuestionRecap, lastQuestion(tx.State))
	default:
		endInterview(tx)
	}
	return nil
}

// approachDue reports whether the built-in approaches are yet to be offered. They
// are about a design, so a job that is small by default or by the interviewer's estimate gets none.
func approachDue(s *state.State) bool {
	estimate := s.Interview.Estimate
	small := s.Small() || sizeUndecided(s) && (smallByDefault(s.Interview.Intent) || estimate != nil && estimate.Small)
	return !small && s.LastQuestion(state.QuestionApproach) == nil && s.LastQuestion(state.QuestionRecap) == nil
}

// askBuiltIn asks the built-in questions that are still unasked. One that the
// goal answers is recorded with that answer, which a person can go back to.
func askBuiltIn(tx *ledger.Tx) {
	intent := interview.Intent(tx.Interview.Intent)
	for _, q := range interview.Bank(intent, tx.Spec.Goal) {
		if !slices.ContainsFunc(tx.Questions, func(asked *state.Question) bool { return asked.Topic == q.Topic }) {
			asked := &state.Asked{Question: question(state.QuestionGoal, q), Stated: interview.Stated(intent, tx.Spec.Goal, q.Topic)}
			if tx.Spec.Issue != nil && q.Topic == interview.TopicReproduction {
				asked.Stated = "" // only the user names a command to run
			}
			asked.ID = tx.Seq + 1
			tx.Record(asked)
		}
	}
}

func ask(tx *ledger.Tx, kind state.QuestionKind, q interview.Question) {
	asked := question(kind, q)
	asked.ID = tx.Seq + 1
	tx.Record(&state.Asked{Question: asked})
}

// question gives a question as the journal has it, except for its id.
func question(kind state.QuestionKind, q interview.Question) state.Question {
	asked := state.Question{Kind: kind, Topic: q.Topic, Text: q.Text, Recommended: q.Recommended}
	for _, option := range q.Options {
		asked.Options = append(asked.Options, state.Option(option))
	}
	return asked
}

// assume answers a question as quick mode does.
func assume(q *state.Question) *state.Answered {
	text := "Take the most conservative reading, and say so in the document."
	if len(q.Options) > 0 {
		text = q.Options[max(0, q.Recommended)].Text
	}
	return &state.Answered{Question: q.ID, Text: text, By: state.ByQuickMode, Assumed: true}
}

func (d *Drafter) interviewerJob(round int) []job.Job {
	return []job.Job{{
		Key: job.Key{Kind: "interview", Name: strconv.Itoa(round)}, StopIfUnwanted: true,
		Run: func(ctx context.Context) error { return d.callInterviewer(ctx, round) },
	}}
}

func (d *Drafter) callInterviewer(ctx context.Context, round int) error {
	text, err := d.Prompts.Interviewer(ledger.Read(d.Ledger, func(s *state.State) prompt.Interviewer {
		asked := goalQuestions(s)
		in := prompt.Interviewer{Spec: d.Files.About(s), Max: questionsLeft(s, asked), Closing: round == closingRound, Guessed: !s.Interview.Chosen, Estimate: sizeUndecided(s)}
		for _, q := range asked {
			in.Asked = append(in.Asked, q.Text)
		}
		return in
	}))
	if err != nil {
		return err
	}
	var result agent.Result
	err = d.inLane(ctx, func(l lane.Lane) error {
		result, err = d.Calls.Call(ctx, calls.Request{Role: agent.Interviewer, Lane: l, Prompt: text, Optional: true})
		return err
	})
	if err != nil {
		return err
	}
	parsed := reply.Interview(result.Message)
	return d.Ledger.Update(func(tx *ledger.Tx) error {
		if !tx.Interview.Over && !tx.Interview.Enough && tx.Interview.Rounds < round {
			applyCorrections(tx, parsed)
			askBuiltIn(tx)
			asked := goalQuestions(tx.State)
			fresh := interview.Fresh(asked, parsed.Questions)
			for _, q := range fresh[:min(len(fresh), questionsLeft(tx.State, asked))] {
				ask(tx, state.QuestionGoal, q)
			}
			if parsed.Approaches != nil && round == closingRound {
				ask(tx, state.QuestionApproach, *parsed.Approaches)
			}
		}
		tx.Record(&state.InterviewerAnswered{Round: round, Estimate: (*state.Estimate)(parsed.Size)})
		return nil
	})
}

func goalQuestions(s *state.State) []interview.Question {
	var asked []interview.Question
	for _, q := range s.Questions {
		if q.Kind == state.QuestionGoal {
			asked = append(asked, interview.Question{Topic: q.Topic, Text: q.Text})
		}
	}
	return asked
}

// questionsLeft is how many more questions the intent allows.
func questionsLeft(s *state.State, asked []interview.Question) int {
	_, most := interview.Intent(s.Interview.Intent).Questions()
	return max(0, most-len(asked))
}

// reproduction runs the command that shows a bug, once a person has confirmed
// that it is one. It reports whether the interview waits for that.
func (d *Drafter) reproduction(tx *ledger.Tx) (jobs []job.Job, waits bool) {
	i := slices.IndexFunc(tx.Questions, func(q *state.Question) bool { return q.Topic == interview.TopicReproduction })
	if i < 0 || tx.Interview.Intent != string(interview.BugFix) {
		return nil, false
	}
	command, ok := interview.Command(tx.Questions[i].Reply.Text)
	if !ok || tx.Before != nil && tx.Before.Command == command {
		return nil, false
	}
	question := interview.Question{
		Topic: "Run it", Text: "Run this now in a lane, to see the bug before any change?\n" + command,
		Options: []interview.Option{{Text: "Run it"}, {Text: "No, that is not a command"}},
	}
	switch confirm := tx.LastQuestion(state.QuestionConfirm); {
	case confirm == nil || confirm.Text != question.Text:
		if !tx.Interview.Enough {
			commands, _ := d.commands(tx.State, d.planText(tx.State))
			if setup := strings.Join(slices.DeleteFunc([]string{commands.Setup, commands.Build}, func(c string) bool { return c == "" }), "` and `"); setup != "" {
				question.Options[0].Why = fmt.Sprintf("after `%s`, which sets the lane up", setup)
			}
			ask(tx, state.QuestionConfirm, question)
		}
		return nil, !tx.Interview.Enough
	case confirm.Chosen() != 0:
		return nil, false
	}
	return []job.Job{{Key: job.Key{Kind: "reproduce"}, Run: func(ctx context.Context) error {
		result, err := d.run(ctx, command)
		if err != nil {
			return err
		}
		return d.Ledger.Record(&state.RealityChecked{Result: *result})
	}}}, true
}

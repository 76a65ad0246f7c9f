package draft

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"flowgate/flow/agent"
	"flowgate/flow/agent/calls"
	"flowgate/flow/agent/prompt"
	"flowgate/flow/control"
	"flowgate/flow/decide"
	"flowgate/flow/job"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/state"
)

const (
	maxQuestion = 16 << 10 // bytes
	maxAnswer   = 32 << 10
)

// Ask records a person's question, and returns the job that answers it. The job
// never fails: a question that gets no answer must not stop the spec.
func (d *Drafter) Ask(c control.Command) (job.Job, error) {
	made := &state.InquiryMade{Text: strings.TrimSpace(c.Text), By: c.By}
	err := d.Ledger.Update(func(tx *ledger.Tx) (err error) {
		switch overspent := decide.Overspent(tx.State); {
		case made.Text == "":
			return errors.New("the question is empty")
		case len(made.Text) > maxQuestion:
			return fmt.Errorf("the question is over the limit of %d KiB", maxQuestion>>10)
		case overspent != "":
			return errors.New("an answer takes an agent call, and " + overspent)
		}
		if made.Subject, err = subjectOf(tx, c); err == nil {
			made.ID = tx.Seq + 1
			tx.Record(made)
		}
		return err
	})
	return job.Job{Key: job.Key{Kind: "ask", Name: strconv.Itoa(made.ID)}, Background: true, Run: func(ctx context.Context) error {
		answered := &state.InquiryAnswered{Inquiry: made.ID}
		switch answer, err := d.answer(ctx, made); {
		case ctx.Err() != nil:
			answered.Failure = "it was stopped"
		case err != nil:
			answered.Failure = err.Error()
		default:
			answered.Text = calls.Tail(answer, maxAnswer)
		}
		return d.Ledger.Record(answered)
	}}, err
}

func subjectOf(tx *ledger.Tx, c control.Command) (state.Subject, error) {
	if c.Card == "" {
		_, of, err := writtenDocument(tx, c)
		return state.Subject{Document: of.Document, Quote: c.Quote}, err
	}
	card := tx.Owner(c.Card)
	if card == nil {
		return state.Subject{}, fmt.Errorf("there is no task %q in the running plan", c.Card)
	}
	return state.Subject{Card: card.Key}, nil
}

// answer makes the call, read-only and in a lane that is then thrown away.
func (d *Drafter) answer(ctx context.Context, made *state.InquiryMade) (string, error) {
	request := calls.Request{Label: "a question", Inquiry: made.ID, ReadOnly: true, Optional: true}
	var in prompt.Ask
	d.Ledger.View(func(s *state.State) {
		request.Role, request.Resume = authorOf(s, made.Subject)
		in = d.askPrompt(s, made, request.Role)
	})
	var err error
	if request.Prompt, err = d.Prompts.Ask(in); err != nil {
		return "", err
	}
	var result agent.Result
	err = d.inLane(ctx, func(l lane.Lane) error {
		request.Lane = l
		result, err = d.Calls.Call(ctx, request)
		return err
	})
	switch answer := strings.TrimSpace(result.Message); {
	case err != nil:
		return "", err
	case !calls.Answered(result):
		return "", errors.New(cmp.Or(result.Detail, "the agent is waiting out a rate limit; ask again later"))
	case answer == "":
		return "", errors.New("the agent said nothing")
	default:
		return answer, nil
	}
}

// authorOf is the role that made a subject, and its last call on it, whose
// conversation knows the reasons. A task that no builder has ended is the planner's.
func authorOf(s *state.State, about state.Subject) (agent.Role, int) {
	if call := s.LastCall(string(agent.Builder), about.Card, ""); about.Card != "" && call != 0 {
		return agent.Builder, call
	}
	document := s.Document(cmp.Or(about.Document, state.PhaseTasks))
	role := writers[document.Phase]
	return role, s.LastCall(string(role), "", filepath.Base(document.Path))
}

func (d *Drafter) askPrompt(s *state.State, made *state.InquiryMade, role agent.Role) prompt.Ask {
	in := prompt.Ask{Spec: d.Files.About(s), Role: string(role), Question: made.Text, Quote: made.Quote}
	for _, earlier := range s.Thread(made.Subject) {
		if earlier.Answered() {
			in.Earlier = append(in.Earlier, earlier.Transcript())
		}
	}
	if document := s.Document(made.Document); document != nil {
		in.Path = document.Path
	}
	if card := s.Card(made.Card); card != nil {
		in.TaskID, in.Task, in.Standing, in.Diff = card.Key, card.Block, "its status is "+string(card.Status), card.Diff.Patch
		if card.Failure != nil {
			in.Failure = card.Failure.Why() + "\n" + card.Failure.Output
		}
	}
	return in
}

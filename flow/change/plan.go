package change

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"flowgate/flow/agent"
	"flowgate/flow/agent/calls"
	"flowgate/flow/agent/prompt"
	"flowgate/flow/agent/reply"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/spec/doc"
	"flowgate/state"
)

const (
	// plannerTries lets the planner correct one answer that can't be used.
	plannerTries = 2
	// maxRequests bounds one prompt. Further requests go into the next round.
	maxRequests = 40
)

// plan has the planner answer the requests that are waiting.
func (p *Planner) plan(ctx context.Context) error {
	tip, err := p.Branch.Tip(ctx)
	if err != nil {
		return err
	}
	var in prompt.ChangeRequests
	var asked []int
	tree := lane.Tree{Base: tip}
	p.Ledger.View(func(s *state.State) {
		waiting := s.Changes.Waiting()
		waiting = waiting[:min(len(waiting), maxRequests)]
		in, asked, tree.Overlay = p.input(s, waiting), ids(waiting), p.Files.Documents(s)
	})
	for try := 1; len(asked) > 0; try++ {
		written, err := p.ask(ctx, tree, in)
		if err != nil {
			return err
		}
		blocks, parsed := doc.Text(written.Raw), reply.Changes(written.Message)
		finished := true
		err = p.Ledger.Update(func(tx *ledger.Tx) error {
			if !stillWaiting(tx.State, asked) {
				return nil
			}
			proposal, problem := p.propose(tx.State, asked, blocks, parsed)
			if problem == nil && calls.Answered(written.Result) {
				tx.Record(&state.ChangesProposed{Proposal: proposal})
				return nil
			}
			if in.Problem = fmt.Sprint(problem); !calls.Answered(written.Result) {
				in.Problem = cmp.Or(written.Why, "the planner did not finish")
			}
			if finished = try == plannerTries; finished {
				tx.Record(&state.ChangesUnplanned{Requests: asked, Why: in.Problem})
			}
			return nil
		})
		if finished || err != nil {
			return err
		}
	}
	return nil
}

func (p *Planner) ask(ctx context.Context, tree lane.Tree, in prompt.ChangeRequests) (written calls.Written, err error) {
	in.Spec.Subjects = p.Files.Subjects(ctx)
	text, err := p.Prompts.ChangeRequests(in)
	if err != nil {
		return written, err
	}
	err = calls.InLane(ctx, p.Lanes, tree, func(r calls.Request) (err error) {
		r.Role, r.Label, r.Prompt = agent.Planner, "requested changes", text
		written, err = p.Calls.Write(ctx, r, nil)
		return err
	})
	return written, err
}

func (p *Planner) input(s *state.State, requests []*state.ChangeRequest) prompt.ChangeRequests {
	in := prompt.ChangeRequests{Spec: p.Files.About(s), Base: s.Spec.Base, Output: calls.Scratch}
	for _, r := range requests {
		in.Requests = append(in.Requests, prompt.ChangeRequest{
			Source: string(r.Source), Place: r.Where(), Removed: r.Removed, Quote: r.Quote, Text: r.Text, Untrusted: r.Untrusted,
		})
	}
	const mostFiles = 5
	for _, card := range s.Cards {
		status := "not landed yet"
		if card.Status == state.Done {
			status = "landed"
		}
		if len(card.Files) > 0 {
			status += "; " + strings.Join(card.Files[:min(len(card.Files), mostFiles)], ", ")
		}
		in.Tasks = append(in.Tasks, fmt.Sprintf("%s %s (%s)", card.Key, card.Title, status))
	}
	if slices.ContainsFunc(requests, func(r *state.ChangeRequest) bool { return r.Unattended }) && !p.Confined {
		in.Unattended, in.Approved = true, approvedCommands(s)
	}
	for _, returned := range s.Changes.Returned {
		in.Feedback, in.Earlier = append(in.Feedback, returned.Text), ""
		for _, task := range returned.Proposal.Tasks {
			in.Earlier += task.Block
		}
	}
	return in
}

func approvedCommands(s *state.State) []string {
	commands := slices.Clone(s.Commands.Quality)
	for _, card := range s.Cards {
		if command := card.Check.Command; s.CommandApproved(command) && !slices.Contains(commands, command) {
			commands = append(commands, command)
		}
	}
	return commands
}

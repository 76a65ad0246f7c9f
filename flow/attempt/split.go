package attempt

import (
	"context"
	"slices"

	"flowgate/flow/agent"
	"flowgate/flow/agent/calls"
	"flowgate/flow/agent/prompt"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/flow/specfiles"
	"flowgate/spec/doc"
	"flowgate/spec/experience"
	"flowgate/spec/plan"
	"flowgate/state"
)

// maxSubs keeps a split from turning into a second plan.
const maxSubs = 8

// split has the planner break a card into smaller ones.
func (w *worker) split(ctx context.Context, card *state.Card) error {
	text, err := w.splitPrompt(card)
	if err != nil {
		return err
	}
	var written calls.Written
	err = calls.InLane(ctx, w.Lanes, lane.Tree{Base: card.Tree(), Overlay: ledger.Read(w.Ledger, w.Files.Documents)}, func(r calls.Request) (err error) {
		r.Role, r.Card, r.Prompt = agent.Planner, card.Key, text
		written, err = w.Calls.Write(ctx, r, nil)
		return err
	})
	if err != nil {
		return err
	}
	blocks := plan.ParseBlocks(doc.Text(written.Raw))
	if len(blocks) == 0 || len(blocks) > maxSubs {
		return w.block(ctx, card, "; the planner found no way to split it")
	}
	return w.Ledger.Update(func(tx *ledger.Tx) error {
		tx.Record(&state.CardSplit{OfCard: card.Ref(), Subs: w.subs(tx.State, card, blocks), Saved: card.Work})
		return nil
	})
}

func (w *worker) splitPrompt(card *state.Card) (string, error) {
	patterns, err := w.Files.Match(card, experience.Planning)
	if err != nil {
		return "", err
	}
	in := prompt.Split{
		Spec: ledger.Read(w.Ledger, w.Files.About), TaskID: card.Key, Task: card.Block,
		Why: card.Failure.Why(), Failures: specfiles.Failures(card), Output: calls.Scratch,
	}
	for _, pattern := range specfiles.Experience(patterns) {
		in.Experience = append(in.Experience, pattern.String())
	}
	return w.Prompts.Split(in)
}

// subs turns the planner's task blocks into sub-cards. They run in their parent's lane,
// in order, and only a command that a person has approved is run for them.
func (ws *Workers) subs(s *state.State, parent *state.Card, blocks []plan.Task) []plan.Task {
	var subs []plan.Task
	var ids []string
	for _, block := range blocks {
		if block.ID == "" || s.Owner(block.ID) != nil || slices.Contains(ids, block.ID) || ws.Files.Plan(s).Dialect != plan.CurdX {
			block.ID = ws.Files.NextID(s, parent.Key, ids...)
		}
		if block.Kind != plan.Red && block.Kind != plan.Green {
			block.Kind = plan.Ordinary
		}
		block.Depends, block.Parallel, block.Serves = nil, false, parent.Serves
		block.Hold = block.Kind == plan.Red || parent.Hold || len(s.Held(parent.Group)) > 0
		sub := plan.Added(block, parent.Phase)
		if sub.Group = parent.Group; sub.Check.Command != "" && !s.CommandApproved(sub.Check.Command) {
			sub.Check = plan.Check{Text: sub.Check.Text, Judged: true, Why: "no person has approved its command"}
		}
		subs, ids = append(subs, sub), append(ids, sub.Key)
	}
	return subs
}

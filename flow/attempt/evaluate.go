package attempt

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"flowgate/flow/agent"
	"flowgate/flow/agent/calls"
	"flowgate/flow/agent/prompt"
	"flowgate/flow/agent/reply"
	"flowgate/flow/decide"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/flow/specfiles"
	"flowgate/spec/doc"
	"flowgate/spec/experience"
	"flowgate/spec/plan"
	"flowgate/state"
)

// evaluate decides whether a card's work is done: by its check where that is
// proof enough, and otherwise by an independent evaluator.
func (w *worker) evaluate(ctx context.Context, card *state.Card) error {
	failure, err := w.inspect(ctx, card)
	switch {
	case err != nil:
		return err
	case failure != nil:
		return w.fail(card, *failure)
	case len(card.Doubts) == 0:
		return w.prove(card, state.ProofChecked, nil)
	}
	return w.judge(ctx, card)
}

// judge asks the evaluator, in a lane that has only the files that would land. Its edits go with the lane's next reset.
func (w *worker) judge(ctx context.Context, card *state.Card) error {
	text, err := w.evaluatorPrompt(card)
	if err != nil {
		return err
	}
	if err := w.workspace.LoadAnyway(ctx, lane.Tree{Base: card.Base, Work: card.Tree()}); err != nil {
		return err
	}
	request := calls.Request{Role: agent.Evaluator, Card: card.Key, Prompt: text, Lane: w.workspace.Use()}
	if w.built = ""; w.server != nil {
		request.Scope = w.server.Scope
	}
	result, err := w.Calls.Call(ctx, request)
	if err != nil {
		return err
	}
	said := reply.Evaluation(result.Message)
	switch {
	case !calls.Answered(result) || said.Verdict == state.Silent:
		return w.fail(card, state.Failure{Cause: state.CauseNoVerdict, Summary: cmp.Or(result.Detail, "the evaluator gave no verdict")})
	case said.Verdict == state.Pass:
		return w.prove(card, state.ProofEvaluated, w.Lanes.RedactedJudgments(said.Criteria))
	}
	summary := cmp.Or(said.Summary, "the evaluator found the task not done")
	if i := slices.IndexFunc(said.Criteria, func(c doc.Judgment) bool { return !c.Pass }); i >= 0 {
		summary = said.Criteria[i].ID + " is not met: " + said.Criteria[i].Evidence
	}
	if len(said.AntiPatterns) > 0 {
		summary = "(" + strings.Join(said.AntiPatterns, ", ") + ") " + summary
	}
	failure := w.Lanes.Redacted(state.Failure{Cause: state.CauseRejected, Summary: summary, Output: calls.Tail(result.Message, 2*messageKept)})
	return w.Ledger.Record(&state.CardFailed{OfCard: card.Ref(), Failure: failure, Verdicts: w.Lanes.RedactedJudgments(said.Criteria)})
}

func (w *worker) evaluatorPrompt(card *state.Card) (string, error) {
	traps, err := w.Files.Match(card, experience.AntiPattern)
	if err != nil {
		return "", err
	}
	in := prompt.Evaluator{
		Spec: ledger.Read(w.Ledger, w.Files.About), TaskID: card.Key, Task: card.Block, Criteria: card.Criteria,
		Base: card.Start, Files: card.Diff.Paths(), Diff: card.Diff.Patch, Check: card.Check.Command, Before: shown(card.Before), After: shown(card.After),
		Reasons: card.Doubts, AntiPatterns: specfiles.Experience(traps), DiffCut: card.Diff.Cut, Notes: specfiles.Notes(card), ReadOnly: !w.workspace.Lane.Private(),
	}
	w.Ledger.View(func(s *state.State) { in.Passages, in.Overview = w.Files.Cited(s, card) })
	switch {
	case card.Kind == plan.Red:
		in.Mode = prompt.Red
	case card.Kind == plan.Reality:
		in.Mode = prompt.Reality
	case card.Checkpoint() || len(card.Subs) > 0:
		in.Mode = prompt.Checkpoint
	}
	return w.Prompts.Evaluator(in)
}

func shown(r *state.CheckResult) *prompt.Result {
	if r == nil {
		return nil
	}
	return &prompt.Result{Exit: r.Exit, TimedOut: r.TimedOut, Output: r.Output}
}

// prove records that a card is proven and ready to land. A held card lands together with a later one.
func (w *worker) prove(card *state.Card, proof state.Proof, verdicts []doc.Judgment) error {
	return w.Ledger.Update(func(tx *ledger.Tx) error {
		later := len(decide.Members(tx.State, card.Group)) > len(tx.Held(card.Group))+1
		tx.Record(&state.CardEvaluated{OfCard: card.Ref(), Proof: proof, Verdicts: verdicts, Held: card.Hold && later})
		return nil
	})
}

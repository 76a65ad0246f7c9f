package attempt

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"flowgate/flow/agent"
	"flowgate/flow/agent/calls"
	"flowgate/flow/agent/prompt"
	"flowgate/flow/agent/reply"
	"flowgate/flow/decide"
	"flowgate/flow/git"
	"flowgate/flow/ledger"
	"flowgate/flow/specfiles"
	"flowgate/spec/doc"
	"flowgate/spec/experience"
	"flowgate/spec/plan"
	"flowgate/state"
)

// evaluate decides whether a card's work is done: by its check where that is
// proof enough, and otherwise by an independent evaluator.
func (b *worker) evaluate(ctx context.Context, card *state.Card) error {
	failure, err := b.Queue.KeepUp(ctx, b.space, card)
	if failure == nil && err == nil {
		failure, err = b.space.ShowCard(ctx, card)
	}
	if failure == nil && err == nil {
		failure, err = b.inspect(ctx, card)
	}
	switch {
	case err != nil:
		return err
	case failure != nil:
		return b.fail(card, *failure)
	case len(card.Doubts) == 0:
		return b.prove(card, state.ProofChecked, nil)
	}
	return b.judge(ctx, card)
}

// inspect runs the check and reads the diff, and says if the card is plainly red.
func (b *worker) inspect(ctx context.Context, card *state.Card) (*state.Failure, error) {
	var diff git.Diff
	var reading errgroup.Group
	reading.Go(func() (err error) {
		diff, err = b.Repo.Changes(ctx, card.Start, card.Tree(), state.PatchLimit)
		return err
	})
	var err error
	switch card.After = nil; {
	case card.Check.Command == "":
	case card.Check.Judged:
		card.After, err = b.space.Once(ctx, card.Check.Command, 0)
	default:
		card.After, err = b.space.Check(ctx, card.Check.Command)
	}
	if err := cmp.Or(reading.Wait(), err); err != nil {
		return nil, err
	}
	if card.Serves {
		b.space.Touched = false // the next check may need the server's pid file or its data
	}
	card.Diff, card.Doubts = journalled(diff, b.heldFiles(card)), nil
	if !decide.Red(card) {
		card.Doubts = append(decide.Doubts(card, b.Settings.Evaluate == "always"), b.ignoredFiles(ctx, card)...)
	}
	if err := b.Ledger.Record(&state.CardChecked{OfCard: card.Ref(), Result: card.After, Diff: &card.Diff, Doubts: card.Doubts}); err != nil {
		return nil, err
	}
	if decide.Red(card) {
		return card.After.Failure("the check"), nil
	}
	if card.Kind == plan.Reality {
		return b.reproduce(ctx, card)
	}
	return nil, nil
}

// ignoredFiles doubts a check that may rest on files of the task which won't land.
func (b *worker) ignoredFiles(ctx context.Context, card *state.Card) []string {
	unchanged := slices.DeleteFunc(slices.Clone(card.Files), func(file string) bool {
		return slices.ContainsFunc(card.Diff.Files, func(c state.Change) bool { return c.Path == file })
	})
	if ignored := b.space.Lane.Ignored(ctx, unchanged); len(ignored) > 0 {
		return []string{"git ignores " + strings.Join(ignored, ", ") + ": it is in the lane, but won't be in the commit"}
	}
	return nil
}

// reproduce reruns the command that showed the bug. Where the interview found
// none, the task's own check stands in.
func (b *worker) reproduce(ctx context.Context, card *state.Card) (*state.Failure, error) {
	before := ledger.Read(b.Ledger, func(s *state.State) *state.CheckResult { return s.Before })
	after := card.After
	if before != nil && (after == nil || after.Command != before.Command) {
		var err error
		if after, err = b.space.Check(ctx, before.Command); err != nil {
			return nil, err
		}
	}
	if after == nil {
		return nil, nil
	}
	err := b.Ledger.Record(&state.RealityChecked{After: true, Result: *after})
	if before != nil && !after.Green() {
		return after.Failure("the bug's reproduction"), err
	}
	return nil, err
}

// heldFiles lists what the cards that are held for this one changed. After a
// rebase their work is in this card's diff, but their tests are not its to write.
func (b *worker) heldFiles(card *state.Card) (paths []string) {
	b.Ledger.Look(func(s *state.State) {
		for _, key := range s.Held(card.Group) {
			paths = append(paths, s.Card(key).Diff.Paths()...)
		}
	})
	return paths
}

func journalled(diff git.Diff, existing []string) state.Diff {
	d := state.Diff{Added: diff.Added, Removed: diff.Removed, Patch: diff.Patch, Cut: diff.Cut}
	for _, change := range diff.Files {
		d.Files = append(d.Files, state.Change{Path: change.Path, New: change.Status == git.Added && !slices.Contains(existing, change.Path)})
	}
	return d
}

// judge asks the evaluator. Its edits go with the lane's next reset.
func (b *worker) judge(ctx context.Context, card *state.Card) error {
	text, err := b.evaluatorPrompt(card)
	if err != nil {
		return err
	}
	if _, err := b.space.ShowCard(ctx, card); err != nil {
		return err
	}
	result, err := b.Calls.Call(ctx, b.request(calls.Request{Role: agent.Evaluator, Card: card.Key, Prompt: text}))
	if err != nil {
		return err
	}
	said := reply.Evaluation(result.Message)
	switch {
	case !calls.Answered(result) || said.Verdict == state.Silent:
		return b.fail(card, state.Failure{Cause: state.CauseNoVerdict, Summary: cmp.Or(result.Detail, "the evaluator gave no verdict")})
	case said.Verdict == state.Pass:
		return b.prove(card, state.ProofEvaluated, b.Lanes.RedactedJudgments(said.Criteria))
	}
	summary := cmp.Or(said.Summary, "the evaluator found the task not done")
	if i := slices.IndexFunc(said.Criteria, func(c doc.Judgment) bool { return !c.Pass }); i >= 0 {
		summary = said.Criteria[i].ID + " is not met: " + said.Criteria[i].Evidence
	}
	if len(said.AntiPatterns) > 0 {
		summary = "(" + strings.Join(said.AntiPatterns, ", ") + ") " + summary
	}
	failure := b.Lanes.Redacted(state.Failure{Cause: state.CauseRejected, Summary: summary, Output: calls.Tail(result.Message, 2*messageKept)})
	return b.Ledger.Record(&state.CardFailed{OfCard: card.Ref(), Failure: failure, Verdicts: b.Lanes.RedactedJudgments(said.Criteria)})
}

func (b *worker) evaluatorPrompt(card *state.Card) (string, error) {
	traps, err := b.Files.Match(card, experience.AntiPattern)
	if err != nil {
		return "", err
	}
	in := prompt.Evaluator{
		Spec: ledger.Read(b.Ledger, b.Files.About), TaskID: card.Key, Task: card.Block, Criteria: card.Criteria,
		Base: card.Start, Files: card.Diff.Paths(), Diff: card.Diff.Patch, Check: card.Check.Command, Before: shown(card.Before), After: shown(card.After),
		Reasons: card.Doubts, AntiPatterns: specfiles.Experience(traps), DiffCut: card.Diff.Cut, Notes: specfiles.Notes(card), ReadOnly: b.space.Lane.InPlace(),
	}
	switch {
	case card.Kind == plan.Red:
		in.Mode = prompt.Red
	case card.Kind == plan.Reality:
		in.Mode = prompt.Reality
	case card.Checkpoint() || len(card.Subs) > 0:
		in.Mode = prompt.Checkpoint
	}
	return b.Prompts.Evaluator(in)
}

func shown(r *state.CheckResult) *prompt.Result {
	if r == nil {
		return nil
	}
	return &prompt.Result{Exit: r.Exit, TimedOut: r.TimedOut, Output: r.Output}
}

// prove records a card as done but for its landing, which a held one leaves to a later card.
func (b *worker) prove(card *state.Card, proof state.Proof, verdicts []doc.Judgment) error {
	return b.Ledger.Update(func(tx *ledger.Tx) error {
		later := len(decide.Members(tx.State, card.Group)) > len(tx.Held(card.Group))+1
		tx.Record(&state.CardEvaluated{OfCard: card.Ref(), Proof: proof, Verdicts: verdicts, Held: card.Hold && later})
		return nil
	})
}

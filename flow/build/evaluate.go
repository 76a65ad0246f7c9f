package build

import (
	"cmp"
	"context"
	"fmt"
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
	"flowgate/spec/experience"
	"flowgate/state"
)

// patchLimit is how much of a diff is journalled. Agents can read the rest in the lane.
const patchLimit = 48 << 10

// evaluate decides whether a card's work is done: by its check where that is
// proof enough, and otherwise by an independent evaluator.
func (b *bench) evaluate(ctx context.Context, card *state.Card) error {
	failure, err := b.keepUp(ctx, card)
	if failure == nil && err == nil {
		failure, err = b.showCard(ctx, card)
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
func (b *bench) inspect(ctx context.Context, card *state.Card) (*state.Failure, error) {
	var diff git.Diff
	var reading errgroup.Group
	reading.Go(func() (err error) {
		diff, err = b.Repo.Changes(ctx, card.Start, card.Tree(), patchLimit)
		return err
	})
	var err error
	switch card.After = nil; {
	case card.Check.Command == "":
	case card.Check.Judged:
		card.After, err = b.try(ctx, card.Check.Command, beside, 0)
	default:
		card.After, err = b.check(ctx, card.Check.Command)
	}
	if err := cmp.Or(reading.Wait(), err); err != nil {
		return nil, err
	}
	if card.Serves {
		b.touched = false // the next check may need the server's pid file or its data
	}
	card.Diff, card.Doubts = journalled(diff, b.heldFiles(card)), nil
	if !decide.Red(card) {
		card.Doubts = append(decide.Doubts(card, b.Settings.Evaluate == "always"), b.ignoredFiles(ctx, card)...)
	}
	if err := b.Ledger.Record(&state.CardChecked{OfCard: of(card), Result: card.After, Diff: &card.Diff, Doubts: card.Doubts}); err != nil {
		return nil, err
	}
	if decide.Red(card) {
		return red("the check", card.After), nil
	}
	if card.Kind == state.KindReality {
		return b.reproduce(ctx, card)
	}
	return nil, nil
}

// ignoredFiles doubts a check that may rest on files of the task which won't land.
func (b *bench) ignoredFiles(ctx context.Context, card *state.Card) []string {
	unchanged := slices.DeleteFunc(slices.Clone(card.Files), func(file string) bool {
		return slices.ContainsFunc(card.Diff.Files, func(c state.Change) bool { return c.Path == file })
	})
	if ignored := b.lane.Ignored(ctx, unchanged); len(ignored) > 0 {
		return []string{"git ignores " + strings.Join(ignored, ", ") + ": it is in the lane, but won't be in the commit"}
	}
	return nil
}

// reproduce reruns the command that showed the bug. Where the interview found
// none, the task's own check stands in.
func (b *bench) reproduce(ctx context.Context, card *state.Card) (*state.Failure, error) {
	before := ledger.Read(b.Ledger, func(s *state.State) *state.CheckResult { return s.Before })
	after := card.After
	if before != nil && (after == nil || after.Command != before.Command) {
		var err error
		if after, err = b.check(ctx, before.Command); err != nil {
			return nil, err
		}
	}
	if after == nil {
		return nil, nil
	}
	err := b.Ledger.Record(&state.RealityChecked{After: true, Result: *after})
	if before != nil && !after.Green() {
		return red("the bug's reproduction", after), err
	}
	return nil, err
}

// red describes a failed command. Its output stays out of the summary, which is committed.
func red(what string, result *state.CheckResult) *state.Failure {
	summary := fmt.Sprintf("%s exits with status %d", what, result.Exit)
	if result.TimedOut {
		summary = what + " did not end in time"
	}
	return &state.Failure{Cause: state.CauseRed, Summary: summary, Output: "$ " + result.Command + "\n" + result.Output}
}

// heldFiles lists what the cards that are held for this one changed. After a
// rebase their work is in this card's diff, but their tests are not its to write.
func (b *bench) heldFiles(card *state.Card) (paths []string) {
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
func (b *bench) judge(ctx context.Context, card *state.Card) error {
	text, err := b.evaluatorPrompt(card)
	if err != nil {
		return err
	}
	if _, err := b.showCard(ctx, card); err != nil {
		return err
	}
	result, err := b.Calls.Call(ctx, b.request(calls.Request{Role: agent.Evaluator, Card: card.Key, Prompt: text}))
	if err != nil {
		return err
	}
	said := reply.Evaluation(result.Message)
	switch {
	case !calls.Answered(result) || said.Verdict == reply.Silent:
		return b.fail(card, state.Failure{Cause: state.CauseNoVerdict, Summary: cmp.Or(result.Detail, "the evaluator gave no verdict")})
	case said.Verdict == reply.Pass:
		return b.prove(card, state.ProofEvaluated, b.judgments(said.Criteria))
	}
	summary := cmp.Or(said.Summary, "the evaluator found the task not done")
	if i := slices.IndexFunc(said.Criteria, func(c reply.Criterion) bool { return !c.Pass }); i >= 0 {
		summary = said.Criteria[i].ID + " is not met: " + said.Criteria[i].Evidence
	}
	if len(said.AntiPatterns) > 0 {
		summary = "(" + strings.Join(said.AntiPatterns, ", ") + ") " + summary
	}
	failure := b.fit(state.Failure{Cause: state.CauseRejected, Summary: summary, Output: calls.Tail(result.Message, 2*messageKept)})
	return b.Ledger.Record(&state.CardFailed{OfCard: of(card), Failure: failure, Verdicts: b.judgments(said.Criteria)})
}

func (b *bench) evaluatorPrompt(card *state.Card) (string, error) {
	traps, err := b.match(card, experience.AntiPattern)
	if err != nil {
		return "", err
	}
	in := prompt.Evaluator{
		Spec: ledger.Read(b.Ledger, b.Files.About), TaskID: card.Key, Task: card.Block, Criteria: specfiles.Criteria(card.Criteria),
		Base: card.Start, Files: card.Diff.Paths(), Diff: card.Diff.Patch, Check: card.Check.Command, Before: shown(card.Before), After: shown(card.After),
		Reasons: card.Doubts, AntiPatterns: specfiles.Experience(traps), DiffCut: card.Diff.Cut, Notes: specfiles.Notes(card), ReadOnly: b.lane.InPlace(),
	}
	switch {
	case card.Kind == state.KindRed:
		in.Mode = prompt.Red
	case card.Kind == state.KindReality:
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

// judgments are published in the report, and their evidence may quote a command's output.
func (l *Loop) judgments(criteria []reply.Criterion) []state.Judgment {
	var converted []state.Judgment
	for _, c := range criteria {
		converted = append(converted, state.Judgment{ID: c.ID, Pass: c.Pass, Evidence: l.redact(c.Evidence)})
	}
	return converted
}

// prove records a card as done but for its landing, which a held one leaves to a later card.
func (b *bench) prove(card *state.Card, proof state.Proof, verdicts []state.Judgment) error {
	return b.Ledger.Update(func(tx *ledger.Tx) error {
		later := len(decide.Members(tx.State, card.Group)) > len(tx.Held(card.Group))+1
		tx.Record(&state.CardEvaluated{OfCard: of(card), Proof: proof, Verdicts: verdicts, Held: card.Hold && later})
		return nil
	})
}

package attempt

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"flowgate/flow/agent"
	"flowgate/flow/agent/calls"
	"flowgate/flow/agent/prompt"
	"flowgate/flow/check"
	"flowgate/flow/decide"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/spec/card/excerpt"
	"flowgate/spec/plan"
	"flowgate/state"
)

// errNewNote interrupts a builder, so that the next one gets a person's note.
var errNewNote = errors.New("a note has come")

// build makes one attempt at a card, or at its open fix.
func (w *worker) build(ctx context.Context, card *state.Card) error {
	if err := w.chooseBase(ctx, card); err != nil {
		return err
	}
	building, done := w.interruptible(ctx, card.Key)
	defer done()
	request, err := w.dispatch(card)
	if err != nil {
		return err
	}
	built := &state.CardBuilt{OfCard: card.Ref(), Result: card.Result, Applied: card.Applied, Suspect: card.Suspect}
	if !decide.NeedsBuilder(card) {
		return w.Ledger.Record(built)
	}
	before := w.startBefore(ctx, card)
	defer before.stop()
	failure, err := w.prepareLane(ctx, card, before)
	switch {
	case err != nil:
		return err
	case failure != nil:
		return w.fail(card, *failure)
	case decide.AlreadyFixed(card):
		return w.Ledger.Record(built)
	}

	request.Lane, w.built = w.workspace.Use(), card.Key
	if w.server != nil {
		request.Scope = w.server.Scope
	}
	result, callErr := w.Calls.Call(building, request)
	// Whatever ended the call, what the builder did is kept.
	failure, err = w.save(context.WithoutCancel(ctx), card, w.workspace.Lane)
	if err == nil && ctx.Err() == nil {
		err = before.wait()
	}
	switch {
	case err != nil:
		return err
	case callErr != nil && ctx.Err() == nil && errors.Is(context.Cause(building), errNewNote):
		return nil
	case callErr != nil:
		return callErr
	case failure != nil:
		return w.fail(card, *failure)
	}
	return w.parseReply(ctx, card, request.Fix, result)
}

// prepareLane prepares the builder's lane. It returns the fault of the environment that makes a builder pointless, if there is one.
func (w *worker) prepareLane(ctx context.Context, card *state.Card, before *checkBefore) (*state.Failure, error) {
	tree := lane.Tree{Base: card.Base, Work: card.Tree()}
	if w.built == card.Key {
		tree.Keep = lane.KeepIgnored
	}
	if !w.workspace.Lane.Private() {
		if err := before.wait(); err != nil { // there is only one lane
			return nil, err
		}
	}
	err := w.workspace.Load(ctx, tree)
	if failed, ok := errors.AsType[*check.PrepareFailed](err); ok {
		if !failed.Build && tree.Work == tree.Base && card.Origin == nil {
			return w.workspace.PrepareFailure(failed), nil
		}
	} else if err != nil {
		return nil, err
	}
	// The check before runs beside the builder, unless its result may make one needless.
	if card.Origin != nil && card.Origin.Proof || w.workspace.LacksProgram(card.Check.Command) {
		if err := before.wait(); err != nil || card.Before == nil || card.Before.Green() || card.Work != "" {
			return nil, err
		}
		if fault := w.workspace.Fault(card.Before, ""); fault != nil && !slices.ContainsFunc(card.Files, lane.PinsDependencies) {
			return fault, nil
		}
	}
	return nil, nil
}

// chooseBase sets the commits that an attempt starts from. Earlier work is moved onto the branch's tip.
func (w *worker) chooseBase(ctx context.Context, card *state.Card) error {
	var held *state.Card
	w.Ledger.View(func(s *state.State) {
		if keys := s.Held(card.Group); len(keys) > 0 {
			held = new(*s.Card(keys[len(keys)-1]))
		}
	})
	tip, err := w.Branch.Tip(ctx)
	if err != nil {
		return err
	}
	if err := w.Branch.Pin(ctx, card.Key, tip); err != nil {
		return err
	}
	switch {
	case card.Work != "":
	case held != nil:
		card.Base, card.Start = held.Base, held.Tree()
	default:
		card.Base, card.Start = tip, tip
	}
	if card.Base == tip {
		return nil
	}
	return w.rebase(ctx, card, tip)
}

// rebase moves a card's work onto the tip. Where that conflicts, the result lacks some
// of the work, so it is taken only for a builder who has been told what to make again.
func (w *worker) rebase(ctx context.Context, card *state.Card, tip string) error {
	ref := w.Branch.NewRef(card.Key)
	tree, conflicts, err := w.Lanes.Replay(ctx, lane.Replay{Base: card.Base, Work: card.Tree(), Onto: tip})
	switch {
	case err != nil:
		return err
	case len(conflicts) == 0 || conflicted(card):
	case card.Postponed(): // it was postponed until this work landed, so the tip wins any conflict
		if err := w.Ledger.Record(&state.CardConflicted{OfCard: card.Ref(), Files: conflicts, Work: card.Tree()}); err != nil {
			return err
		}
	default:
		return nil // the merge queue will meet the conflict, and say what is lost
	}
	start := tip
	if card.Start != card.Base { // the work of the cards that are held for this one
		held, _, err := w.Lanes.Replay(ctx, lane.Replay{Base: card.Base, Work: card.Start, Onto: tip})
		if err == nil {
			start, err = w.Repo.Store(ctx, held, tip, ref+"-start")
		}
		if err != nil {
			return err
		}
	}
	if card.Base, card.Start = tip, start; card.Work != "" {
		card.Work, err = w.Repo.Store(ctx, tree, tip, ref)
	}
	return err
}

func conflicted(card *state.Card) bool {
	return card.Failure != nil && card.Failure.Cause == state.CauseConflict
}

// dispatch begins the attempt, and returns what to ask of its builder.
func (w *worker) dispatch(card *state.Card) (calls.Request, error) {
	request := calls.Request{Role: agent.Builder, Card: card.Key}
	entries := w.Files.Entries(card.Experience)
	var in prompt.Builder
	err := w.Ledger.Update(func(tx *ledger.Tx) error {
		fix := card.Fix(state.FixOpen)
		if fix != nil {
			request.Fix = fix.ID
		}
		in = prompt.Builder{
			Spec: w.Files.About(tx.State), TaskID: cmp.Or(request.Fix, card.Key), Red: card.Kind == plan.Red,
			Brief: w.Files.Card(tx.State, tx.Card(card.Key), fix, entries).Brief(), Inherits: len(tx.Held(card.Group)) > 0,
			InPlace: !w.workspace.Lane.Private(), NamesCommit: card.NeedsSubject(),
		}
		const mostUnlanded = 30
		for _, other := range decide.Unlanded(tx.State, card, mostUnlanded) {
			in.Unlanded = append(in.Unlanded, other.Key+" "+excerpt.Headline(other.Title))
		}
		for _, command := range tx.Commands.BuildAndQuality() {
			if tx.Counts(command) {
				in.Quality = append(in.Quality, command)
			}
		}
		tx.Record(&state.CardDispatched{OfCard: card.Ref(), Base: card.Base, Start: card.Start, Work: card.Work, Fix: request.Fix, Brief: in.Brief})
		return nil
	})
	if err != nil {
		return request, err
	}
	request.Prompt, err = w.Prompts.Builder(in)
	return w.Calls.ForBuilder(request), err
}

// save puts a lane's files under a ref: they are what is checked, and what lands.
// It returns a failure if the files cannot be accepted, whatever the check would say.
func (ws *Workers) save(ctx context.Context, card *state.Card, from lane.Lane) (*state.Failure, error) {
	const mostIgnored = 30
	ref := ws.Branch.NewRef(card.Key)
	saved, err := from.Save(ctx, card.Base, ref)
	if errors.Is(err, lane.ErrVoid) && !ws.Repo.Moved() { // a lane finds its commits by the repository's path
		return &state.Failure{
			Cause: state.CauseVoid, Summary: err.Error(),
			Output: "Nothing of that attempt was kept. You may commit, stash and branch, but HEAD must still contain the commit " + card.Base + ".",
		}, nil
	}
	if err != nil {
		return nil, err
	}
	card.Work, card.Ignored = saved.Commit, saved.Ignored[:min(mostIgnored, len(saved.Ignored))]
	mask := ws.Lanes.Masker()
	for i, name := range card.Ignored {
		card.Ignored[i] = mask(name)
	}
	err = ws.Ledger.Record(&state.CardSaved{OfCard: card.Ref(), Ref: ref, Work: card.Work, Ignored: card.Ignored})
	if len(saved.Submodules) == 0 {
		return nil, err
	}
	return &state.Failure{
		Cause:   state.CauseSubmodule,
		Summary: "the work edits the submodule " + strings.Join(saved.Submodules, ", ") + ", which no commit of this repository can hold",
		Remedy: "Those edits stay in " + filepath.Join(from.Dir(), saved.Submodules[0]) + " until you retry or skip the task. " +
			"Commit them in your own copy of the submodule, and commit its new version here",
	}, err
}

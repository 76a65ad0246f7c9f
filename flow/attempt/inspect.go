package attempt

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"flowgate/flow/check"
	"flowgate/flow/decide"
	"flowgate/flow/git"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/spec/plan"
	"flowgate/state"
)

// inspect runs the check and reads the whole diff. It returns the card's failure if it clearly failed, and otherwise records any doubts.
func (w *worker) inspect(ctx context.Context, card *state.Card) (*state.Failure, error) {
	if card.Before == nil && card.Work != "" { // the run was stopped, or a person fixed the task, before that check ran
		before := w.startBefore(ctx, card)
		defer before.stop()
		if err := before.wait(); err != nil {
			return nil, err
		}
	}
	var read change
	var reading errgroup.Group
	from, to := card.Start, card.Tree()
	reading.Go(func() (err error) { read, err = w.readChange(ctx, from, to); return err })
	failure, err := w.runCheck(ctx, card, func() string {
		_ = reading.Wait() // reported below
		return read.diff.Patch
	})
	if err := cmp.Or(reading.Wait(), err); err != nil {
		return nil, err
	}
	card.Diff, card.Doubts = read.diff, nil
	if failure = cmp.Or(lane.LeakFailure(read.leaks), failure); failure == nil {
		seen := inSubproject(card, w.Branch.Spec.Subproject)
		card.Doubts = slices.Concat(decide.Doubts(seen, w.Settings.Evaluate == "always"), read.doubts, ignoredFiles(seen, w.workspace.Lane.Private()))
	}
	if err := w.Ledger.Record(&state.CardChecked{OfCard: card.Ref(), Result: card.After, Diff: &card.Diff, Doubts: card.Doubts}); err != nil {
		return nil, err
	}
	if failure == nil && card.Kind == plan.Reality {
		return w.reproduce(ctx, card)
	}
	return failure, nil
}

// change is what a card's diff shows.
type change struct {
	diff   state.Diff
	leaks  []lane.Leak
	doubts []string
}

func (w *worker) readChange(ctx context.Context, from, to string) (c change, err error) {
	if from == to {
		return c, nil
	}
	diff, err := w.Repo.Changes(ctx, from, to, state.PatchLimit)
	if err != nil {
		return c, err
	}
	mask := w.Lanes.Masker()
	c.diff = state.Diff{Added: diff.Added, Removed: diff.Removed, Patch: mask(diff.Patch), Cut: diff.Cut}
	var lines decide.LineDoubts
	removed := map[string]int{} // unlike git's own count, this covers the files that it takes for binary
	err = w.Repo.ChangedLines(ctx, from, to, func(l git.Line) {
		if lines.See(l.Path, l.Added, l.Text); !l.Added && !l.Continued {
			removed[l.Path]++
		}
	})
	if err != nil {
		return c, err
	}
	for _, file := range diff.Files {
		c.diff.Files = append(c.diff.Files, state.Change{Path: mask(file.Path), New: file.Status == git.Added, Removed: removed[file.Path]})
	}
	c.doubts = lines.Doubts()
	c.leaks, err = w.Lanes.FindLeaks(ctx, from, to)
	for _, leak := range c.leaks {
		c.doubts = append(c.doubts, leak.String()+", which may be a secret")
	}
	return c, err
}

// runCheck sets card.After, and returns a failure if the result is red. Patch gives the card's diff.
func (w *worker) runCheck(ctx context.Context, card *state.Card, patch func() string) (failure *state.Failure, err error) {
	card.After = nil
	commands := ledger.Read(w.Ledger, func(s *state.State) state.Commands { return s.Commands })
	if card.Check.Command == "" && (card.Work == "" || commands.Setup == "" && commands.Build == "") {
		return nil, nil
	}
	err = w.inProofLane(ctx, card, func(proof *check.Workspace) error {
		failure, err = w.loadWork(ctx, proof, card)
		switch {
		case failure != nil || err != nil || card.Check.Command == "":
			return err
		case card.Check.Judged:
			card.After, err = proof.Once(ctx, card.Check.Command, 0)
			return err
		}
		if card.After, err = proof.Check(ctx, card.Check.Command); err == nil && !card.After.Green() {
			failure = card.After.Failure("the check")
			if fault := proof.Fault(card.After, patch()); fault != nil && !mayInstall(card) {
				failure = fault
			}
		}
		return err
	})
	if failure != nil && failure.Cause == state.CauseRed && len(card.Ignored) > 0 {
		failure.Output += "\nThe check runs in a clean clone. Git ignores these, which you left, so they were not there and would not be committed: " +
			strings.Join(card.Ignored, ", ") + "\n"
	}
	return failure, err
}

// mayInstall reports whether a task is about the project's dependencies, so that a
// missing program may be its builder's oversight. That builder gets one fix to show it.
func mayInstall(card *state.Card) bool {
	return len(card.Fixes) == 0 && slices.ContainsFunc(card.Files, lane.PinsDependencies)
}

// loadWork puts a card's work in a proof lane. If set-up or the build fails there,
// that is the card's failure, unless it fails without the work too.
func (w *worker) loadWork(ctx context.Context, proof *check.Workspace, card *state.Card) (*state.Failure, error) {
	err := proof.Load(ctx, lane.Tree{Base: card.Base, Work: card.Tree()})
	failed, ok := errors.AsType[*check.PrepareFailed](err)
	switch {
	case !ok:
		return nil, err
	case failed.Build && card.Kind == plan.Red:
		return nil, nil // a test of code that is not there yet may well not compile
	case failed.Build || card.Origin != nil && card.Origin.Proof:
		return cmp.Or(proof.Fault(failed.Result, failed.Result.Output), failed.Result.Failure(failed.Step())), nil
	}
	err = proof.Load(ctx, lane.Tree{Base: card.Base})
	if without, ok := errors.AsType[*check.PrepareFailed](err); ok && !without.Build {
		return proof.PrepareFailure(without), nil
	} else if err != nil && !ok {
		return nil, err
	}
	return failed.Result.Failure("with this work, " + failed.Step()), nil
}

// ignoredFiles doubts a task that was to make files which won't land. A check that was not
// run in a clean clone may also have passed on ignored files inside the task's folders.
func ignoredFiles(card *state.Card, cleanCheck bool) []string {
	ignored := git.NewPaths(card.Ignored...)
	lost := slices.DeleteFunc(slices.Clone(card.Files), func(file string) bool {
		return !ignored.Covers(file) || slices.Contains(card.Diff.Paths(), file)
	})
	if own := git.NewPaths(card.Files...); !cleanCheck && len(lost) == 0 {
		lost = slices.DeleteFunc(slices.Clone(card.Ignored), func(file string) bool { return !own.Covers(file) })
	}
	if len(lost) == 0 {
		return nil
	}
	return []string{"git ignores " + strings.Join(lost, ", ") + ", so it won't be in the commit"}
}

// reproduce reruns the command that showed the bug. Where the interview found
// none, the task's own check is used.
func (w *worker) reproduce(ctx context.Context, card *state.Card) (*state.Failure, error) {
	before := ledger.Read(w.Ledger, func(s *state.State) *state.CheckResult { return s.Before })
	after := card.After
	if before != nil && (after == nil || after.Command != before.Command) {
		err := w.inProofLane(ctx, card, func(proof *check.Workspace) (err error) {
			if err = proof.LoadAnyway(ctx, lane.Tree{Base: card.Base, Work: card.Tree()}); err == nil {
				after, err = proof.Check(ctx, before.Command)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if after == nil {
		return nil, nil
	}
	err := w.Ledger.Record(&state.RealityChecked{After: true, Result: *after})
	if before != nil && !after.Green() {
		return after.Failure("the bug's reproduction"), err
	}
	return nil, err
}

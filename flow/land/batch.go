package land

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"flowgate/flow/git"
	"flowgate/flow/lane"
	"flowgate/flow/specfiles"
	"flowgate/state"
)

// batch is one landing of the merge queue.
type batch struct {
	*Branch
	queue  *Queue
	policy git.CommitPolicy
	tip    string // of the branch; it moves as parts of the batch land
}

// candidate is an entry, and the commit that it would land as.
type candidate struct {
	entry
	preparedCommit
	parent string
	own    []lane.File
}

// end is the branch's tip once the candidate has landed.
func (c candidate) end() string { return cmp.Or(c.commit, c.parent) }

// land commits the entries one after another, checks the result, and moves the
// branch. If that fails, each half is tried in turn, until the entry at fault is found.
func (b *batch) land(ctx context.Context, entries []entry) error {
	candidates, err := b.commitAll(ctx, entries)
	if err != nil || len(candidates) == 0 {
		return err
	}
	failure, err := b.check(ctx, candidates)
	if failure == nil && err == nil {
		err = b.advance(ctx, candidates)
	}
	inTheWay, waits := errors.AsType[*git.InTheWay](err)
	switch first := candidates[0]; {
	case failure == nil && !waits:
		return err
	case len(candidates) == 1 && waits:
		b.queue.stall(ctx, first.Group, inTheWay)
		return b.Ledger.Record(&state.CardWaited{OfCard: first.Ref(), For: inTheWay.Error()})
	case len(candidates) == 1:
		return b.fail(first.entry, *failure)
	}
	entries = nil
	for _, c := range candidates {
		entries = append(entries, c.entry)
	}
	if err := b.land(ctx, entries[:len(entries)/2]); err != nil {
		return err
	}
	return b.land(ctx, entries[len(entries)/2:])
}

func (b *batch) fail(e entry, failure state.Failure) error {
	return b.Ledger.Record(&state.CardFailed{OfCard: e.Ref(), Failure: b.Lanes.Redacted(failure)})
}

// commitAll makes a chain of commits on the tip. An entry that can't be committed on the tip
// itself has failed. One that can't follow other entries stays in the queue, since those may yet fail.
func (b *batch) commitAll(ctx context.Context, entries []entry) (candidates []candidate, err error) {
	parent := b.tip
	var ticks []string
	for _, e := range entries {
		c := candidate{entry: e, parent: parent}
		failure, err := b.commitOne(ctx, &c, append(slices.Clip(ticks), e.keys...))
		switch {
		case err == nil && failure == nil:
			candidates, parent, ticks = append(candidates, c), c.end(), append(ticks, e.keys...)
		case err == nil && parent == b.tip:
			if len(c.conflicts) > 0 {
				err = b.Ledger.Record(&state.CardConflicted{OfCard: e.Ref(), Files: c.conflicts, Work: e.Tree()})
			}
			err = cmp.Or(err, b.fail(e, *failure))
		}
		if err != nil {
			return nil, err
		}
	}
	return candidates, nil
}

func (b *batch) commitOne(ctx context.Context, c *candidate, ticks []string) (failure *state.Failure, err error) {
	if !c.changes && (c.NoCommit || c.Checkpoint() && c.Subject == "") {
		return nil, nil // its tick goes into the next commit
	}
	c.own = b.OwnFiles(specfiles.Landing{Tick: ticks})
	change := lane.Replay{Base: c.Base, Work: c.Tree(), Onto: c.parent, Files: c.own}
	c.preparedCommit, err = b.commit(ctx, b.policy, change, taskMessage(c.Card, c.keys))
	if refused, ok := errors.AsType[*SubjectRefused](err); ok {
		return refused.failure(), nil
	}
	refused, isRefusal := errors.AsType[*lane.HookRefused](err)
	switch {
	case isRefusal:
		return &state.Failure{Cause: state.CauseHook, Summary: "a commit hook refuses the work", Output: refused.Output}, nil
	case err != nil:
		return nil, err
	case len(c.conflicts) > 0:
		return b.conflict(ctx, c)
	case c.reformatted:
		leaks, err := b.Lanes.FindLeaks(ctx, c.parent, c.commit)
		return lane.LeakFailure(leaks), err
	}
	return nil, nil
}

func (b *batch) conflict(ctx context.Context, c *candidate) (*state.Failure, error) {
	lost, err := b.Repo.Changes(ctx, c.Base, c.Tree(), state.PatchLimit)
	return &state.Failure{
		Cause:   state.CauseConflict,
		Summary: "other work changed " + strings.Join(c.conflicts, ", ") + " first, so this task's change to them must be made again",
		Output:  fmt.Sprintf("The task's change before the conflict, which `git diff %s %s` shows in full:\n%s", c.Base, c.Tree(), lost.Patch),
	}, err
}

// advance moves the branch to the last candidate, and records each landing.
func (b *batch) advance(ctx context.Context, candidates []candidate) error {
	var own []lane.File
	var events []state.Body
	for _, c := range candidates {
		own = append(own, c.own...)
		events = append(events, &state.CardLanded{OfCard: c.Ref(), Commit: c.commit, Parent: c.parent, Ticked: c.own != nil, Empty: !c.changes})
	}
	if end := candidates[len(candidates)-1].end(); end != b.tip {
		if err := b.Advance(ctx, b.tip, end, own); err != nil {
			return err
		}
		b.tip = end
	}
	return b.Ledger.Record(events...)
}

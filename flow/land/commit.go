package land

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"flowgate/flow/check"
	"flowgate/flow/git"
	"flowgate/flow/lane"
	"flowgate/state"
)

// preparedCommit is a commit that is ready for the branch.
type preparedCommit struct {
	subject     string
	commit      string   // empty if there was nothing to commit, or a conflict
	conflicts   []string // the files in which the change and its new parent disagree
	reformatted bool     // a hook changed the files, so no check has seen them yet
}

// commit replays a change on its new parent and commits it as the user would: with
// their hooks, on a branch of the same name, and signed if they ask for that.
// It fails with a *lane.HookRefused if the hooks refuse the change, and with a
// *SubjectRefused if they refuse its message.
func (b *Branch) commit(ctx context.Context, policy git.CommitPolicy, change lane.Replay, m message) (preparedCommit, error) {
	var parentTree string
	var reading errgroup.Group
	reading.Go(func() (err error) { parentTree, err = b.Repo.Tree(ctx, change.Onto); return err })
	tree, conflicts, err := b.Lanes.Replay(ctx, change)
	if err = cmp.Or(err, reading.Wait()); err != nil || len(conflicts) > 0 || tree == parentTree {
		return preparedCommit{conflicts: conflicts}, err
	}
	hooked := lane.Hooked{Message: b.fullMessage(b.subjectStyle(ctx).Word(m.Subject), m)}
	if policy.Hooks != "" {
		if hooked, err = b.runHooks(ctx, policy, change, tree, m); err != nil {
			return preparedCommit{}, err
		}
	}
	commit, err := b.Repo.Commit(ctx, cmp.Or(hooked.Tree, tree), hooked.Message, policy.Sign, change.Onto)
	subject, _, _ := strings.Cut(hooked.Message, "\n")
	return preparedCommit{subject: subject, commit: commit, reformatted: hooked.Tree != ""}, err
}

// errHooksBroken is a refusal that no change to the work can overcome.
var errHooksBroken = errors.New("a git hook refuses even an empty commit: make `git commit` work, then run again")

func (b *Branch) runHooks(ctx context.Context, policy git.CommitPolicy, change lane.Replay, tree string, m message) (hooked lane.Hooked, err error) {
	wording := b.subjectStyle(ctx).Word(m.Subject)
	hooks := lane.Hooks{Dir: policy.Hooks, Message: b.fullMessage(wording, m)}
	work, err := b.Repo.Commit(ctx, tree, hooks.Message, false, change.Onto)
	if err != nil {
		return hooked, err
	}
	for _, file := range change.Files {
		hooks.Own = append(hooks.Own, file.Path)
	}
	err = b.Checks.With(ctx, lane.ForProof, func(w *check.Workspace) error {
		run := func(work string, hooks lane.Hooks) (lane.Hooked, error) {
			// With no overlay, the hooks see the documents as the commit has them.
			if err := w.LoadAnyway(ctx, lane.Tree{Base: change.Onto, Work: work, Overlay: []lane.File{}}); err != nil {
				return lane.Hooked{}, err
			}
			return w.RunHooks(ctx, hooks)
		}
		hooked, err = run(work, hooks)
		refused, ok := errors.AsType[*lane.HookRefused](err)
		if !ok {
			return err
		}
		if fault := w.Fault(&state.CheckResult{Command: "git commit", Output: refused.Output}, ""); fault != nil {
			return fmt.Errorf("%w. %s: %s\n%s", errHooksBroken, fault.Summary, fault.Remedy, refused.Output)
		}
		accepted, err := b.reword(ctx, policy.Hooks, m, wording, func(probe lane.Hooks) error {
			_, err := run(work, probe)
			return err
		})
		if err != nil {
			return err
		}
		if accepted != wording {
			hooks.Message = b.fullMessage(accepted, m)
			hooked, err = run(work, hooks)
			if refused, ok = errors.AsType[*lane.HookRefused](err); !ok {
				return err
			}
		}
		hooks.Probe = true
		if _, without := run(change.Onto, hooks); without != nil {
			if _, ok := errors.AsType[*lane.HookRefused](without); ok {
				return fmt.Errorf("%w\n%s", errHooksBroken, refused.Output)
			}
			return without
		}
		return refused
	})
	return hooked, err
}

// commitNow is commit and Advance, for one commit of the coordinator's own. Call it inside WithLock.
func (b *Branch) commitNow(ctx context.Context, change lane.Replay, m message) (preparedCommit, error) {
	policy, err := b.Repo.CommitPolicy(ctx)
	if err != nil {
		return preparedCommit{}, err
	}
	made, err := b.commit(ctx, policy, change, m)
	if err != nil || made.commit == "" {
		return made, err
	}
	return made, b.Advance(ctx, change.Onto, made.commit, change.Files)
}

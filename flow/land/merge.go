package land

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"flowgate/flow/git"
	"flowgate/flow/lane"
	"flowgate/flow/subject"
	"flowgate/spec"
	"flowgate/state"
)

// Merge is a merge of a remote's commit into the branch, on its way there.
type Merge struct {
	state.MergeRequested
	Ours, Base string   // the branch's tip, and where the two sides parted
	Draft      string   // the merge commit, with markers where it conflicts; empty if none is needed
	Conflicts  []string // the files that a builder must resolve
}

// MergeRefused is a merge that only a person can make.
type MergeRefused struct{ Why string }

func (e *MergeRefused) Error() string { return e.Why }

// DraftMerge merges a commit with the branch's tip, as far as git can. The branch stays as it is.
func (b *Branch) DraftMerge(ctx context.Context, request state.MergeRequested) (m Merge, err error) {
	m.MergeRequested = request
	if m.Ours, err = b.Tip(ctx); err != nil {
		return m, err
	}
	repo := git.Runner{Dir: b.Repo.Root}
	if m.Base, err = repo.Run(ctx, "merge-base", m.Ours, m.Commit); git.ExitCode(err) == 1 {
		return m, &MergeRefused{"git finds no history that the two share; if this clone is shallow, run `git fetch --unshallow`"}
	} else if err != nil || m.Base == m.Ours || m.Base == m.Commit {
		return m, err
	}
	tree, conflicts, err := b.Lanes.Replay(ctx, lane.Replay{Base: m.Base, Work: m.Commit, Onto: m.Ours, Markers: true})
	if err != nil {
		return m, err
	}
	// Two branches number their experience alike. The base's entries are published already, so they win.
	shared, protected := git.NewPaths(spec.ExperienceDir(""), spec.IndexDir("")), git.NewPaths(b.Files.Protected()...)
	var theirs []string
	for _, path := range conflicts {
		entry, err := repo.Run(ctx, "ls-tree", m.Ours, "--", path)
		switch {
		case err != nil:
			return m, err
		case shared.Covers(path):
			theirs = append(theirs, path)
		case protected.Covers(path) || strings.HasPrefix(entry, "160000"):
			return m, &MergeRefused{"both changed " + path + ", which no agent may change"}
		default:
			m.Conflicts = append(m.Conflicts, path)
		}
	}
	if len(theirs) > 0 {
		tree, err = b.Repo.Graft(ctx, tree, m.Commit, git.NewPaths(theirs...))
		err = cmp.Or(err, b.Ledger.Notice("the merge takes %s from %s; this branch's own versions stay in commit %.12s", strings.Join(theirs, ", "), m.Branch, m.Ours))
		if err != nil {
			return m, err
		}
	}
	m.Draft, err = b.Repo.Commit(ctx, tree, b.mergeMessage(m), false, m.Ours, m.Commit)
	return m, err
}

func (b *Branch) mergeMessage(m Merge) string {
	message := fmt.Sprintf("Merge branch '%s' into %s", m.Branch, b.Spec.Branch)
	if len(m.Conflicts) > 0 {
		message += "\n\nAn agent resolved the conflicts in:\n\n  " + strings.Join(m.Conflicts, "\n  ")
	}
	return message
}

// Unresolved lists the conflicting files in which a commit still has one of git's markers.
// A marker names a commit, so a file that merely documents markers is not mistaken.
func (b *Branch) Unresolved(ctx context.Context, m Merge, commit string) (left []string, err error) {
	for _, path := range m.Conflicts {
		data, _, err := b.Repo.Show(ctx, commit, path)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc([]string{"<<<<<<< " + m.Ours, ">>>>>>> " + m.Commit}, func(marker string) bool { return strings.Contains(string(data), marker) }) {
			left = append(left, path)
		}
	}
	return left, nil
}

// FinishMerge puts a merge on the branch, with the files of the commit resolved. The branch
// only moves forward, so no force-push is needed, and the final proof then sees the new code.
// If a person has moved the branch meanwhile it records nothing, and the merge is made again.
// It fails with a *lane.HookRefused if the user's hooks refuse a builder's resolution.
func (b *Branch) FinishMerge(ctx context.Context, m Merge, resolved string) error {
	return b.WithLock(ctx, func(tip string) (err error) {
		to := tip
		switch {
		case tip != m.Ours:
			return nil
		case m.Draft != "":
			to, err = b.commitMerge(ctx, m, resolved)
		case m.Base == m.Ours:
			to = m.Commit
		}
		if err == nil && to != tip {
			err = b.Advance(ctx, tip, to, nil)
		}
		if err != nil {
			return err
		}
		// This is also what a restart does after a kill just here.
		if err := b.reconcile(context.WithoutCancel(ctx), to); err != nil {
			return err
		}
		return b.Ledger.Record(&state.Merged{Branch: m.Branch, Commit: to, Conflicts: m.Conflicts})
	})
}

// commitMerge signs the merge if the user signs. As with git, only one that had conflicts passes the commit hooks.
func (b *Branch) commitMerge(ctx context.Context, m Merge, resolved string) (string, error) {
	policy, err := b.Repo.CommitPolicy(ctx)
	if err != nil {
		return "", err
	}
	tree, err := b.Repo.Tree(ctx, resolved)
	if err != nil {
		return "", err
	}
	hooked := lane.Hooked{Message: b.mergeMessage(m)}
	if policy.Hooks != "" && len(m.Conflicts) > 0 {
		// The hooks are shown only the resolution, so that they leave the base's own files alone.
		// In place they run in the checkout, which stands at the tip.
		change := lane.Replay{Onto: m.Draft}
		if b.Spec.InPlace {
			change.Onto = m.Ours
		}
		first, body, _ := strings.Cut(hooked.Message, "\n\n")
		says := message{Subject: subject.Subject{Written: first, Given: true, Type: "chore"}, body: body}
		if hooked, err = b.runHooks(ctx, policy, change, tree, says); err != nil {
			return "", err
		}
	}
	return b.Repo.Commit(ctx, cmp.Or(hooked.Tree, tree), hooked.Message, policy.Sign, m.Ours, m.Commit)
}

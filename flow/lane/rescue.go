package lane

import (
	"context"
	"errors"
	"slices"
	"strings"

	"flowgate/flow/git"
)

// RescuedRefs is where a lane in place keeps, each under its own name, the
// commits and the uncommitted changes that a reset would have lost.
const RescuedRefs = "refs/flowgate-rescued/"

// rescue saves the tree of the checkout's files, unless git has it already: as we last left it, or as the branch's tip.
func (l *inPlace) rescue(ctx context.Context, tree string) error {
	for _, known := range []string{l.tree.Work, l.tip} {
		if changes, err := l.differences(ctx, known, tree); err != nil || len(changes) == 0 {
			return err
		}
	}
	_, err := l.repo.Store(ctx, tree, l.tip, RescuedRefs+tree)
	if err == nil {
		l.reportRescued(RescuedRefs + tree)
	}
	return err
}

// adopt takes over the checkout after a crash. The user may have worked there since, and their work
// can't be told from a builder's. So commits stay where they are, and changed files are rescued.
func (l *inPlace) adopt(ctx context.Context, t Tree) error {
	branch, branchErr := l.repo.Branch(ctx)
	head, err := l.repo.Tip(ctx, "")
	if err = errors.Join(branchErr, err); err != nil {
		return err
	}
	if branch != l.pool.opts.Branch || head != t.Base {
		return errors.New("the checkout has moved to another commit")
	}
	l.tree, l.tip = t, t.Base
	tree, _, err := l.snapshot(ctx, nil)
	if err != nil {
		return err
	}
	return l.rescue(ctx, tree)
}

// usersCommits lists what the user's branches, tags and stash entries point at.
func (l *inPlace) usersCommits(ctx context.Context) ([]string, error) {
	user := git.Runner{Dir: l.dir}
	tips, err := user.Run(ctx, "for-each-ref", "--format=%(objectname)", "refs/heads", "refs/tags")
	if err != nil {
		return nil, err
	}
	stashed, err := user.Run(ctx, "stash", "list", "--no-show-signature", "--format=%H")
	return strings.Fields(tips + " " + stashed), err
}

// rescueDropped keeps the commits that a builder dropped from the user's stash, branches or tags.
// It does not put them back, since the user may have dropped them.
func (l *inPlace) rescueDropped(ctx context.Context) error {
	now, err := l.usersCommits(ctx)
	if err != nil {
		return err
	}
	slices.Sort(now)
	for _, commit := range l.usersBefore {
		if _, kept := slices.BinarySearch(now, commit); kept {
			continue
		}
		unreachable, err := git.Runner{Dir: l.dir}.Run(ctx, "rev-list", "--max-count=1", "--ignore-missing", commit, "--not", "--all", "--")
		if err == nil && unreachable != "" {
			if err = l.repo.SetRef(ctx, RescuedRefs+commit, commit); err == nil {
				l.reportRescued(RescuedRefs + commit)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *inPlace) reportRescued(ref string) {
	if l.pool.opts.Rescued != nil {
		l.pool.opts.Rescued(ref)
	}
}

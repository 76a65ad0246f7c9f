package forge

import (
	"context"
	"fmt"

	"flowgate/flow/forge/github"
	"flowgate/flow/ledger"
	"flowgate/flow/report"
	"flowgate/state"
)

// find makes sure that the pull request is known, and opens it if that was asked for.
func (f *Follower) find(ctx context.Context) error {
	spec := f.Branch.Spec
	if f.route == nil {
		r, err := findRoute(ctx, f.Repo, spec.Branch)
		if err != nil {
			return err
		}
		f.route = &r
	}
	known := f.pull()
	if known.Found || known.Following == nil {
		return nil
	}
	pull, err := f.existing(ctx, known.Following.Open)
	found := &state.PullFound{Opened: pull == nil}
	if err == nil && pull == nil {
		pull, err = f.open(ctx, known.Following.Open)
	}
	if err != nil {
		return err
	}
	found.Number, found.URL = pull.Number, pull.URL
	return f.Ledger.Record(found)
}

// existing returns the open pull request, or else the last one. It returns nil in place
// of that one if we may open another and the branch has work that the last one lacks.
func (f *Follower) existing(ctx context.Context, mayOpen bool) (*github.Pull, error) {
	baseRepo, head, branch := f.route.base.repo, f.route.head.repo, f.Branch.Spec.Branch
	if pull, err := baseRepo.FindPull(ctx, head, branch, true); pull != nil || err != nil {
		return pull, err
	}
	last, err := baseRepo.FindPull(ctx, head, branch, false)
	if last == nil || err != nil || !mayOpen {
		return last, err
	}
	tip, err := f.Branch.Tip(ctx)
	if err != nil {
		return nil, err
	}
	if f.sameCode(ctx, last.Head.SHA, tip) {
		return last, nil
	}
	return nil, ctx.Err()
}

// sameCode reports whether git has two commits, and they differ only in the spec's own files.
func (f *Follower) sameCode(ctx context.Context, a, b string) bool {
	diff, err := f.Repo.Changes(ctx, a, b, 0, f.Branch.Files.Protected()...)
	return err == nil && len(diff.Files) == 0
}

func (f *Follower) open(ctx context.Context, allowed bool) (*github.Pull, error) {
	spec := f.Branch.Spec
	tip, err := f.provenTip(ctx)
	switch {
	case err != nil:
		return nil, err
	case !allowed:
		return nil, noPull(spec)
	case tip == spec.Base:
		return nil, needsPerson("nothing has landed on " + spec.Branch + ", so there is no pull request to open")
	}
	if err := f.push(ctx, tip); err != nil {
		return nil, err
	}
	return f.route.open(ctx, f.Repo, spec, ledger.Read(f.Ledger, reportOfRun))
}

// provenTip is the branch's tip, if that may be pushed. A person may have committed at any time.
func (f *Follower) provenTip(ctx context.Context) (string, error) {
	tip, err := f.Branch.Tip(ctx)
	if err == nil && tip != ledger.Read(f.Ledger, (*state.State).Tip) {
		err = f.Branch.Sync(ctx)
	}
	if err != nil {
		return "", err
	}
	return tip, ledger.Read(f.Ledger, func(s *state.State) error {
		switch {
		case tip != s.Tip() || s.Proving() || s.WorkLeft():
			return errUnproven
		case s.FinalProof.Red():
			return needsPerson("the final proof is red, so nothing more is pushed")
		}
		return nil
	})
}

// push sends the tip, and never forces.
func (f *Follower) push(ctx context.Context, tip string) error {
	if err := f.Repo.Push(ctx, f.Branch.Spec.Branch); err != nil {
		return err
	}
	return f.pushed(tip)
}

func (f *Follower) pushed(commit string) error {
	return f.Ledger.Update(func(tx *ledger.Tx) error {
		if tx.Delivery.Pushed != commit {
			tx.Record(&state.Pushed{Commit: commit, Commits: tx.Delivery.Unpushed})
		}
		return nil
	})
}

// sync brings the branch and the pull request to the same commit, and reports whether they are there.
func (p *poll) sync(ctx context.Context) (same bool, err error) {
	branch := p.Branch.Spec.Branch
	tip, err := p.provenTip(ctx)
	if err != nil {
		return false, err
	}
	if p.status.Head == tip {
		return true, p.pushed(tip)
	}
	// The API lags behind a push, so git is asked what the remote has.
	remote, err := p.Repo.Fetch(ctx, p.route.head.name, branch, p.Branch.Refs()+"/remote-head")
	if err != nil || remote == tip {
		return false, err
	}
	if behind, err := p.Repo.IsAncestor(ctx, remote, tip); err != nil {
		return false, err
	} else if behind {
		return false, p.push(ctx, tip)
	}
	if rewritten, err := p.rewritten(ctx, tip, remote); err != nil {
		return false, err
	} else if rewritten {
		return false, needsPerson(fmt.Sprintf("the history of %s was rewritten here or on GitHub, and flowgate never force-pushes: make the two agree yourself", branch))
	}
	return false, p.whileFollowing(func(tx *ledger.Tx) error {
		tx.Record(&state.MergeRequested{Commit: remote, Branch: branch})
		return nil
	})
}

// rewritten tells a rebase or a squash on either side from commits that someone
// added on GitHub. Merging after a rewrite would bring the old commits back.
func (p *poll) rewritten(ctx context.Context, tip, remote string) (bool, error) {
	if shared := ledger.Read(p.Ledger, func(s *state.State) string { return s.Delivery.Pushed }); shared != "" {
		for _, side := range []string{tip, remote} {
			// An error means that git no longer has the commit at all.
			if kept, err := p.Repo.IsAncestor(ctx, shared, side); err != nil || !kept {
				return true, ctx.Err()
			}
		}
	}
	ours, err := p.Branch.Landed(ctx, tip+".."+remote)
	return len(ours) > 0, err
}

// mergeBase asks for the base to be merged in, which settles a conflict with no force-push.
func (p *poll) mergeBase(ctx context.Context) error {
	base, err := p.Repo.Fetch(ctx, p.route.base.name, p.status.Base, p.Branch.Refs()+"/remote-base")
	if err != nil {
		return err
	}
	if has, err := p.Repo.IsAncestor(ctx, base, p.status.Head); err != nil {
		return err
	} else if has {
		return p.wait("GitHub to see that the conflict is gone")
	}
	return p.round("a conflict with "+p.status.Base, func(tx *ledger.Tx) error {
		tx.Record(&state.MergeRequested{Commit: base, Branch: p.status.Base})
		return nil
	})
}

// reportOfRun leaves the following out, which would make every run look unfinished.
func reportOfRun(s *state.State) report.Report {
	run := *s
	run.Pull = state.Pull{}
	return report.Build(&run)
}

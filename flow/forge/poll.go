package forge

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"flowgate/flow/change"
	"flowgate/flow/forge/github"
	"flowgate/flow/ledger"
	"flowgate/state"
)

// poll is one look at the pull request, and what that calls for.
type poll struct {
	*Follower
	baseRepo     github.Repo
	began        time.Time
	status       github.Status
	checks       []github.Check
	pullComments []pullComment

	requests []state.ChangeRequest // to be planned, if a round is left
	waitsFor []string              // what will settle by itself
	needs    []string              // what only a person can settle
}

// poll looks at the pull request once. Every step can be repeated after a kill.
func (f *Follower) poll(ctx context.Context) error {
	if err := f.find(ctx); err != nil {
		return err
	}
	p := &poll{Follower: f, baseRepo: f.route.base.repo, began: time.Now()}
	if err := p.observe(ctx); err != nil {
		return err
	}
	switch pull := f.pull(); pull.Status {
	case state.PullMerged:
		return p.endMerged(ctx)
	case state.PullClosed:
		return p.end(state.FollowClosed)
	default:
	}
	// What GitHub says of another commit than the branch's tip is out of date.
	if same, err := p.sync(ctx); err != nil {
		return err
	} else if !same {
		return p.wait("GitHub to show the branch's last commit")
	}
	if err := p.reply(ctx); err != nil {
		return err
	}
	if ticked, err := p.tick(opened); ticked || err != nil {
		return err
	}
	if f.pull().Mergeable == state.Conflicting {
		return p.mergeBase(ctx)
	}
	if err := p.judgeChecks(ctx); err != nil {
		return err
	}
	return p.decide()
}

// observe reads the pull request, and records what is new.
func (p *poll) observe(ctx context.Context) (err error) {
	if p.status, err = p.baseRepo.Status(ctx, p.pull().Number); err != nil {
		return err
	}
	if p.checks, err = p.baseRepo.Checks(ctx, p.status.Head); err != nil {
		return err
	}
	p.pullComments = pullComments(p.status, p.Redact)
	view := state.PullView{
		Status: state.PullStatus(strings.ToLower(p.status.State)), Head: p.status.Head, Base: p.status.Base, Draft: p.status.IsDraft,
		Mergeable: state.Mergeability(strings.ToLower(p.status.Mergeable)), Review: strings.ToLower(p.status.ReviewDecision),
	}
	for _, thread := range p.status.Threads {
		if !thread.IsResolved {
			view.OpenThreads++
		}
	}
	return p.whileFollowing(func(tx *ledger.Tx) error {
		if observed := p.changes(&tx.Pull, view); view != tx.Pull.PullView || len(observed.Checks)+len(observed.Gone) > 0 {
			tx.Record(observed)
		}
		return p.recordComments(tx)
	})
}

// changes holds only the checks that differ, as a large matrix is polled many times.
func (p *poll) changes(known *state.Pull, view state.PullView) *state.PullObserved {
	observed, before := &state.PullObserved{PullView: view}, map[string]state.PullCheck{}
	if known.Head == view.Head {
		for _, check := range known.Checks {
			before[check.Key()] = check
		}
	}
	for _, check := range p.checks {
		if before[check.Key()] != check.PullCheck {
			observed.Checks = append(observed.Checks, check.PullCheck)
		}
		delete(before, check.Key())
	}
	observed.Gone = slices.Sorted(maps.Keys(before))
	return observed
}

// decide starts a round of fixes, waits, or ends.
func (p *poll) decide() error {
	pull := p.pull()
	switch {
	case len(p.requests) > 0:
		return p.round("more to fix or answer", func(tx *ledger.Tx) error {
			for _, request := range p.requests {
				if _, err := change.Add(tx, request); err != nil {
					return err
				}
			}
			return nil
		})
	case len(p.waitsFor) > 0:
		return p.wait(strings.Join(p.waitsFor, ", "))
	case len(p.needs) > 0:
		return p.end(state.FollowWaits, p.needs...)
	case pull.Mergeable != state.Mergeable:
		return p.wait("GitHub to say whether it conflicts")
	// A new commit has no checks at first, and a quick one may pass before a slow one appears.
	case p.began.Sub(pull.HeadSince) < settlePolls*p.Interval, len(p.checks) == 0 && pull.HadChecks:
		return p.wait("its checks to start")
	}
	// A tick is a commit, which must turn green in its turn.
	if ticked, err := p.tick(reviewsSettled); ticked || err != nil {
		return err
	}
	return p.whileFollowing(func(tx *ledger.Tx) error {
		if tx.Changes.Pending() || tx.WorkLeft() {
			return nil // a person has just asked for a change
		}
		if tx.Pull.Green != pull.Head {
			tx.Record(&state.PullPassed{Head: pull.Head})
		}
		if !tx.Pull.Following.UntilMerged {
			tx.Record(&state.FollowEnded{Result: state.FollowGreen})
		}
		return nil
	})
}

// round starts a round of fixes, unless they are used up.
func (p *poll) round(problem string, start func(*ledger.Tx) error) error {
	if p.pull().Rounds >= MaxRounds {
		return needsPerson(fmt.Sprintf("after %d rounds of fixes the pull request still has %s; following again allows %[1]d more", MaxRounds, problem))
	}
	return p.whileFollowing(func(tx *ledger.Tx) error {
		tx.Record(&state.FollowRoundStarted{})
		return start(tx)
	})
}

// wait leaves things to the next poll, unless nothing has happened for too long.
func (p *poll) wait(what string) error {
	if p.began.Sub(p.pull().Changed) < stallLimit {
		return nil
	}
	return p.end(state.FollowWaits, append(p.needs, fmt.Sprintf("the pull request has waited %.0f hours for %s", stallLimit.Hours(), what))...)
}

func (p *poll) endMerged(ctx context.Context) error {
	ended := &state.FollowEnded{Result: state.FollowMerged}
	if tip, err := p.Branch.Tip(ctx); err == nil {
		// If git lacks the merged commit, others added to it, and what they kept can't be told from here.
		has, err := p.Repo.IsAncestor(ctx, p.status.Head, tip)
		if has && err == nil && !p.sameCode(ctx, p.status.Head, tip) {
			ended.Why = []string{"it lacks the last commits of " + p.Branch.Spec.Branch + ": `flowgate run --follow` opens another for them"}
		}
	}
	// One transaction, or the commit of the ticks would stop this job before it had ended the following.
	return p.whileFollowing(func(tx *ledger.Tx) error {
		tickDelivered(tx, merged)
		tx.Record(ended)
		return nil
	})
}

package forge

import (
	"context"
	"errors"
	"fmt"
	"time"

	"flowgate/flow/control"
	"flowgate/flow/forge/github"
	"flowgate/flow/git"
	"flowgate/flow/land"
	"flowgate/flow/ledger"
	"flowgate/state"
)

const (
	// MaxRounds is how many rounds of fixes one start of following may take.
	MaxRounds = 5
	// maxFailures is how many polls in a row may fail, other than for a rate limit.
	maxFailures = 8
	// slowestPoll and settlePolls are multiples of the interval.
	slowestPoll = 20
	settlePolls = 4
	// stallLimit is the longest that GitHub lets a job run.
	stallLimit = 6 * time.Hour
)

// Follower keeps one spec's pull request green. It only observes, pushes and
// replies: what needs a code change it records as a change request or a merge,
// and the coordinator stops it until that work is proven.
type Follower struct {
	Repo     *git.Repo
	Ledger   *ledger.Ledger
	Branch   *land.Branch
	Redact   func(string) string
	Interval time.Duration // between two polls while things happen

	route *route
}

// Follow starts following, or changes how it continues.
func Follow(tx *ledger.Tx, c control.Command) error {
	if !tx.Spec.Publishable() || tx.Document(state.PhaseTasks) == nil {
		return errors.New("only a spec with tasks, in a repository of your own, has a pull request to follow")
	}
	started := &state.FollowStarted{Open: c.Open, UntilMerged: c.UntilMerged, By: c.By}
	if was := tx.Pull.Following; was != nil {
		started.Open, started.UntilMerged = started.Open || was.Open, started.UntilMerged || was.UntilMerged
	}
	tx.Record(started)
	return nil
}

// Unfollow stops following. Tasks that it has caused continue, and are not pushed.
func Unfollow(tx *ledger.Tx, c control.Command) error {
	if !tx.Pull.Unfinished() {
		return errors.New("the pull request is not being followed")
	}
	tx.Record(&state.FollowEnded{Result: state.FollowStopped, By: c.By})
	return nil
}

// CanFollow says what would keep a spec's pull request from being followed, before any work is done.
func CanFollow(ctx context.Context, repo *git.Repo, spec state.Spec, open bool) error {
	r, err := findRoute(ctx, repo, spec.Branch)
	if err == nil && !open {
		var pull *github.Pull
		if pull, err = r.base.repo.FindPull(ctx, r.head.repo, spec.Branch, false); err == nil && pull == nil {
			return noPull(spec)
		}
	}
	// The follower waits out a rate limit or a bad connection by itself.
	if failure, ok := errors.AsType[*github.Error](err); err == nil || ok && failure.Temporary {
		return nil
	}
	return fmt.Errorf("cannot follow a pull request: %w", err)
}

func noPull(spec state.Spec) error {
	return needsPerson(spec.Branch + " has no pull request: `flowgate run --follow` opens one and follows it")
}

// needsPerson is an error that trying again can't help.
type needsPerson string

func (e needsPerson) Error() string { return string(e) }

// errUnproven says that the branch has moved. The coordinator proves it before the next poll.
var errUnproven = errors.New("the branch has yet to be proven")

// Run polls until following ends, or ctx does.
func (f *Follower) Run(ctx context.Context) error {
	for failures := 0; ; {
		if delay := f.pull().Delay; delay != nil && sleep(ctx, time.Until(delay.Until)) != nil {
			return ctx.Err()
		}
		err := f.poll(ctx)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, errUnproven):
			err = nil
		case err != nil:
			failures, err = f.failed(err, failures)
		default:
			failures = 0
		}
		pull := f.pull()
		if err != nil || pull.Following == nil {
			return err
		}
		if err := sleep(ctx, f.pause(time.Since(pull.Changed))); err != nil {
			return err
		}
	}
}

// pause grows with the time for which nothing has happened.
func (f *Follower) pause(quiet time.Duration) time.Duration {
	return min(max(quiet/4, f.Interval), slowestPoll*f.Interval)
}

// failed records a wait before the next poll, or gives up. It returns the new count of failures.
func (f *Follower) failed(err error, failures int) (int, error) {
	until := time.Now().Add(min(f.Interval<<failures, slowestPoll*f.Interval))
	failure, fromGitHub := errors.AsType[*github.Error](err)
	_, permanent := errors.AsType[needsPerson](err)
	switch {
	case fromGitHub && !failure.RetryAt.IsZero():
		if failure.RetryAt.After(until) {
			until = failure.RetryAt
		}
		failures = min(failures+1, maxFailures-2)
	case permanent, fromGitHub && !failure.Temporary, errors.Is(err, ErrNotGitHub), errors.Is(err, github.ErrNoGH), failures+1 >= maxFailures:
		return 0, f.end(state.FollowWaits, err.Error())
	default:
		failures++
	}
	return failures, f.Ledger.Record(&state.FollowDelayed{Until: until.UTC(), Why: f.Redact(err.Error())})
}

func (f *Follower) end(result state.FollowResult, why ...string) error {
	for i := range why {
		why[i] = f.Redact(why[i])
	}
	return f.whileFollowing(func(tx *ledger.Tx) error {
		tx.Record(&state.FollowEnded{Result: result, Why: why})
		return nil
	})
}

// whileFollowing is a transaction that does nothing once a person has stopped the following.
func (f *Follower) whileFollowing(change func(*ledger.Tx) error) error {
	return f.Ledger.Update(func(tx *ledger.Tx) error {
		if tx.Pull.Following == nil {
			return nil
		}
		return change(tx)
	})
}

// pull is a copy of the state, which stays valid as events only add to its lists or replace them.
func (f *Follower) pull() state.Pull {
	return ledger.Read(f.Ledger, func(s *state.State) state.Pull { return s.Pull })
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}

package forge_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"flowgate/flow/control"
	"flowgate/flow/forge"
	"flowgate/flow/forge/githubtest"
	"flowgate/state"
)

const rerun = "rerun-failed-jobs"

func TestAFlakyJobIsOnlyRerun(t *testing.T) {
	f := newFollowed(t, fixer)
	f.github.PageSize(2)
	f.ci("a", "true", "b", "true", "flaky", `test $ATTEMPT = 2`)
	s := f.ends(state.FollowGreen)
	f.counts("reruns", f.github.Requests(rerun), 1)
	f.counts("checks", len(s.Pull.Checks), 3)
	f.counts("change requests", len(s.Changes.Requests), 0)
}

func TestAJobThatStaysRedIsFixedFromItsLog(t *testing.T) {
	f := newFollowed(t, fixer+`builder() { touch "fixed-$FLOWGATE_TASK"; build; }`)
	f.ci("test", `test $EVENT = push || test -f fixed-1.2 || { printf '\033[31mFAIL\033[0m: login with tiger_lily_42\n'; exit 1; }`)
	s := f.ends(state.FollowGreen)
	f.counts("reruns", f.github.Requests(rerun), 1)
	f.counts("planner calls", len(f.asked()), 1)
	holds(t, f.asked()[0], "CI / test fails", "\nFAIL: login with [redacted]\n##[error]", "comes from outside")
	lacks(t, f.asked()[0], "\x1b", "2030-01-02", "Post job cleanup", "\ufeff")
	if fate := s.ChangeFate(s.Changes.Requests[0]); fate.Status != state.ChangeLanded {
		t.Errorf("%+v", fate)
	}
}

func TestARedJobIsFixedWithoutARerunWhereWeMayNotRerun(t *testing.T) {
	f := newFollowed(t, fixer)
	f.origin.SetWriters()
	f.ci("test", `test $EVENT = push || test -f 1.2.txt`)
	f.ends(state.FollowGreen)
	f.counts("tries at a rerun", f.github.Requests(rerun), 1)
}

func TestWhatNoCommitCanFixWaitsForAPerson(t *testing.T) {
	f := newFollowed(t, decliner)
	f.ci("audit", "false", "deploy", `test $EVENT = push`)
	f.origin.Workflows = append(f.origin.Workflows, githubtest.Workflow{Name: "Preview", NeedsApproval: true})
	for range 2 {
		f.ends(state.FollowWaits, "CI / audit fails on main too", "CI / deploy still fails: Ask", "Preview needs a maintainer")
		f.counts("reruns", f.github.Requests(rerun), 1)
		f.counts("planner calls", len(f.asked()), 1)
	}
	lacks(t, f.asked()[0], "audit")
}

func TestRoundsOfFixesAreCappedAndTheBudgetHolds(t *testing.T) {
	f := newFollowed(t, fixer)
	f.origin.SetWriters() // with no reruns it is quicker
	f.ci("test", `test $EVENT = push`)
	budget := f.State().Budget
	s := f.ends(state.FollowWaits, "after 5 rounds")
	f.counts("planner calls", len(f.asked()), forge.MaxRounds)
	if s.Budget != budget {
		t.Errorf("the budget went from %v to %v with nobody there", budget, s.Budget)
	}
	budget.Calls = s.Spent.Calls
	if err := f.Flow.Send(t.Context(), f.Name, control.Command{Verb: control.Raise, Budget: budget}); err != nil {
		t.Fatal(err)
	}
	if s = f.begin(control.Command{}).End(); s.Pause == nil || s.Pause.Reason != state.PausedBudget || s.Spent.Calls != budget.Calls {
		t.Errorf("with the budget spent it made %d calls of %d; pause %+v", s.Spent.Calls, budget.Calls, s.Pause)
	}
}

func TestRateLimitsAreWaitedOutAndFaultsRetried(t *testing.T) {
	f := newFollowed(t, fixer)
	f.open()
	var mu sync.Mutex
	var times []time.Time
	f.github.After(func(string) {
		mu.Lock()
		defer mu.Unlock()
		times = append(times, time.Now())
	})
	reset := time.Now().Add(3 * time.Second).Unix()
	f.github.Fail(
		githubtest.Fault{Status: http.StatusForbidden, Header: map[string]string{"Retry-After": "1"}, Body: `{"message":"You have exceeded a secondary rate limit."}`},
		githubtest.Fault{
			Match: "query Status", Status: http.StatusOK, Header: map[string]string{"X-Ratelimit-Remaining": "0", "X-Ratelimit-Reset": fmt.Sprint(reset)},
			Body: `{"errors":[{"type":"RATE_LIMITED","message":"API rate limit exceeded for user ID 1."}]}`,
		},
		githubtest.Fault{Match: "query Status", Status: http.StatusBadGateway, Header: map[string]string{"Content-Type": "text/html"}, Body: "<html>Unicorn!</html>"},
		githubtest.Fault{Match: "query Checks", Status: http.StatusOK, Body: `{"data":null,"errors":[{"message":"Something went wrong while executing your query."}]}`},
	)
	f.ends(state.FollowGreen)
	// After the refusal come the repository, the list of pull requests, and the query that meets the spent quota.
	if times[1].Sub(times[0]) < time.Second || times[4].Unix() < reset {
		t.Errorf("it asked too early: %v, with the reset at %d", times[:5], reset)
	}
}

func TestALastingFaultEndsTheFollowing(t *testing.T) {
	f := newFollowed(t, fixer)
	f.github.Fail(githubtest.Fault{Match: "query", Status: http.StatusUnauthorized, Body: `{"message":"Bad credentials"}`})
	f.ends(state.FollowWaits, "gh auth login")
	for range 8 {
		f.github.Fail(githubtest.Fault{Match: "query", Status: http.StatusServiceUnavailable, Body: `{"message":"No server is currently available"}`})
	}
	f.ends(state.FollowWaits, "No server")
	f.ends(state.FollowGreen)
}

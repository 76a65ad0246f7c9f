package tui

import (
	"testing"

	"flowgate/state"
	"flowgate/ui/uitest"
)

func TestAFollowedPullRequestComesIntoViewAndStaysOneKeyAway(t *testing.T) {
	run := uitest.Running().Finish()
	w := attach(t, run).sees("oauth-login")
	run.Now().Add(&state.FollowStarted{}, &state.BecameBusy{}, &state.PullFound{Number: 7, URL: "https://example.com/pull/7"})
	w.sees("Waiting for new results").press("esc").sees("Following the pull request https://example.com/pull/7").press("F").sees("Waiting for new results").fits()
}

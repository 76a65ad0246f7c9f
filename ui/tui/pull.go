package tui

import (
	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/pull"
)

// pullAction opens the pull request's screen over the present one.
func (a *app) pullAction() kit.Action {
	s := a.session
	return kit.Action{
		Keys: kit.Keys("F"), Short: "pull request status", Help: "See the pull request's checks and comments, and follow it",
		When: func() bool {
			if _, shown := a.overlay.(*pull.Screen); s == nil || shown || !s.c.State.Spec.Publishable() {
				return false
			}
			return s.c.State.Pull.Following != nil || s.c.State.Pull.End != nil || len(s.c.State.Cards) > 0 && !s.c.State.WorkLeft()
		},
		Do: kit.Do(func() { a.overlay = pull.New(s.c) }),
	}
}

// showPull opens that screen while a pull request is followed, unless the person is looking elsewhere.
func (a *app) showPull() {
	s := a.session
	if p := &s.c.State.Pull; p.Following != nil && p.Found && a.overlay == nil && s.c.Dialog == nil && s.screenName() == state.PhaseRun {
		a.overlay = pull.New(s.c)
	}
}

func (a *app) showPullWhenFound(events []state.Event) {
	for _, event := range events {
		if _, found := event.Body.(*state.PullFound); found {
			a.showPull()
		}
	}
}

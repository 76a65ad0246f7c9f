package tui

import (
	"context"
	"slices"
	"time"

	"flowgate/state"
	"flowgate/ui/board"
	"flowgate/ui/changes"
	"flowgate/ui/gate"
	"flowgate/ui/interview"
	"flowgate/ui/kit"
)

// session is one attachment to a spec, with its screens.
type session struct {
	c       *kit.Context
	ctx     context.Context
	cancel  context.CancelFunc
	run     Attachment
	since   time.Time
	batches chan batch

	history history
	needs   []state.Need

	visiting state.Phase // where the person went; empty to follow the spec
	screens  map[state.Phase]kit.Screen
	created  []kit.Screen
}

// writing names the screen of agents at work. Every other screen is named by its phase.
const writing state.Phase = "writing"

func newSession(c *kit.Context, run Attachment, o *opening) *session {
	c.Run = run
	return &session{
		c: c, ctx: c.Ctx, cancel: o.cancel, run: run, since: o.since,
		batches: make(chan batch), screens: map[state.Phase]kit.Screen{},
	}
}

// currentScreen names the screen that the spec calls for now.
func (s *session) currentScreen() state.Phase {
	st := s.c.State
	if st.OpenQuestion() != nil {
		return state.PhaseInterview
	}
	if d := st.Current(); d != nil && st.Interview.Over && !s.readable(d) {
		return writing
	}
	return st.Phase()
}

// readable reports whether a document that lacks approval belongs on its gate's
// screen. A first draft does not, while it still goes back and forth with lint.
func (s *session) readable(d *state.Document) bool {
	if d.Latest() == nil || d.Status == state.DocumentFailed || s.c.State.Stale(d) {
		return false
	}
	return d.Status == state.DocumentOpen || s.screens[d.Phase] != nil || len(d.Seen) > 0 || d.Approval != nil
}

// screenName names the screen in view.
func (s *session) screenName() state.Phase {
	current := s.currentScreen()
	if s.visiting == current || s.visiting == "" {
		s.visiting = ""
		return current
	}
	return s.visiting
}

func (s *session) screen() kit.Screen {
	place := s.screenName()
	if place == changes.Phase {
		s.screenOf(state.PhaseRun) // it must follow the run, to know when a pull request can be opened
	}
	return s.screenOf(place)
}

func (s *session) screenOf(place state.Phase) kit.Screen {
	if s.screens[place] == nil {
		s.screens[place] = newScreen(s.c, place)
		s.created = append(s.created, s.screens[place])
	}
	return s.screens[place]
}

func newScreen(c *kit.Context, place state.Phase) kit.Screen {
	switch place {
	case state.PhaseInterview:
		return interview.New(c)
	case writing:
		return &writers{c: c}
	case state.PhaseRun:
		return board.New(c)
	case changes.Phase:
		return changes.New(c)
	default:
		return gate.New(c, place)
	}
}

// phases are the spec's steps, in order.
func phases(s *state.State) []state.Phase {
	var all []state.Phase
	if !s.Spec.Foreign && (len(s.Questions) > 0 || !s.Interview.Over) {
		all = append(all, state.PhaseInterview)
	}
	for _, d := range s.Documents {
		all = append(all, d.Phase)
	}
	if s.Document(state.PhaseEpic) == nil {
		all = append(all, state.PhaseRun)
	}
	if s.Accepted != "" {
		all = append(all, changes.Phase)
	}
	return all
}

// headerPhase is the phase whose place in the header stands for the screen in view.
func (s *session) headerPhase() state.Phase {
	if s.screenName(); s.visiting != "" {
		return s.visiting
	}
	return s.c.State.Phase()
}

// visitable reports whether a phase has anything to look at.
func (s *session) visitable(phase state.Phase) bool {
	st := s.c.State
	if d := st.Document(phase); d != nil && phase != st.Phase() {
		return d.Latest() != nil
	}
	return phase != state.PhaseRun && phase != changes.Phase || len(st.Cards) > 0 || phase == st.Phase()
}

func (s *session) visit(phase state.Phase) {
	if s.visiting = phase; phase == s.c.State.Phase() {
		s.visiting = ""
	}
}

// neighbour is the nearest phase to visit before (-1) or after (1) this one, or "".
func (s *session) neighbour(step int) state.Phase {
	all := phases(s.c.State)
	for i := slices.Index(all, s.headerPhase()) + step; i >= 0 && i < len(all); i += step {
		if s.visitable(all[i]) {
			return all[i]
		}
	}
	return ""
}

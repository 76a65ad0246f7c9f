// Package changes is the screen where a person reads the whole branch as one diff,
// comments on its lines, and asks for changes.
package changes

import (
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/diff"
	"flowgate/state"
	"flowgate/ui/kit"
)

// Phase names this screen among the spec's phases.
const Phase state.Phase = "changes"

// Screen shows the branch's changes. It runs git only inside commands.
type Screen struct {
	c     *kit.Context
	shown bool

	diff           *diff.Diff // nil until it has been loaded
	failure        error      // of the last load
	requested      diffKey    // what was last asked of git
	loadStarted    time.Time  // when that began; zero once it has ended
	sinceLastRound bool       // show only what changed since the last round of changes

	details        map[version]*detail
	loadingDetails bool            // a command is working on details
	folds          map[string]bool // by path: what the person chose

	document document
	proposal proposal
	focus    pane
	pager    kit.Pager
	returnTo *bookmark // where the diff was being read, while tab only passes through the lists
	lists    [panes]kit.List
	query    string
}

// pane is a part of the screen that can have the focus.
type pane int

const (
	diffPane pane = iota
	filesPane
	requestsPane
	findingsPane
	proposalPane // takes the place of the diff while it has the focus
	panes
)

// diffKey identifies the state of the branch whose diff is wanted.
type diffKey struct{ tip, since string }

// diffLoaded is the message that delivers the branch's diff.
type diffLoaded struct {
	screen *Screen
	diff   *diff.Diff
	err    error
}

// New makes the screen.
func New(c *kit.Context) *Screen {
	return &Screen{c: c, details: map[version]*detail{}, folds: map[string]bool{}}
}

// Update implements kit.Screen.
func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case kit.Changed:
		if msg.Shown && !s.shown {
			s.requested = diffKey{} // a person may have committed meanwhile
		}
		if s.shown = msg.Shown; !s.shown {
			s.proposal.firstDrawn = time.Time{}
			return nil
		}
		if len(msg.Events) == 0 || slices.ContainsFunc(msg.Events, changesDocument) {
			s.rebuild()
		}
		s.followProposal()
		s.showReply(msg.Events)
		s.followThread(msg.Events)
	case diffLoaded:
		if msg.screen != s {
			return nil
		}
		if s.loadStarted, s.failure = (time.Time{}), msg.err; msg.err == nil {
			s.show(msg.diff)
		}
	case detailsLoaded:
		if msg.screen != s {
			return nil
		}
		s.storeDetails(msg)
	case tea.MouseMsg:
		s.mouse(msg)
	default:
		return nil
	}
	return s.fetch()
}

// show replaces the diff with a newer one.
func (s *Screen) show(d *diff.Diff) {
	first := s.diff == nil
	s.diff = d
	s.forgetOldDetails()
	if s.rebuild(); first {
		s.selectLine(s.c.Guide().Comment.Place)
	}
}

// changesDocument reports whether an event can add an entry to the document, or take one away.
func changesDocument(e state.Event) bool {
	switch e.Body.(type) {
	case *state.ChangeRequested, *state.ChangesSubmitted, *state.ChangesWithdrawn, *state.FileSeen, *state.RoundStarted, *state.RoundEnded:
		return true
	}
	return false
}

// fetch starts to load whatever the screen lacks: the diff, or the details of the files in view.
func (s *Screen) fetch() tea.Cmd {
	if !s.shown {
		return nil
	}
	wanted := diffKey{tip: s.c.State.Tip()}
	if s.sinceLastRound {
		wanted.since = s.c.State.Changes.Since
	}
	if wanted == s.requested || !s.loadStarted.IsZero() {
		return s.fetchDetails()
	}
	s.requested, s.loadStarted = wanted, s.c.Now
	ctx, spec := s.c.Ctx, s.c.State.Spec
	return func() tea.Msg {
		d, err := diff.Read(ctx, spec, wanted.since)
		return diffLoaded{s, d, err}
	}
}

// Animated implements kit.Screen.
func (s *Screen) Animated() bool {
	return !s.loadStarted.IsZero() || s.c.State.Busy || s.c.Answering() != nil || s.focus == proposalPane && !s.approvable()
}

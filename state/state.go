// Package state defines everything that can happen to a spec as typed events,
// and the one fold that turns them into a State. The coordinator, the TUI, the
// headless printer and the read-only commands all see a spec through it.
package state

import (
	"fmt"
	"time"

	"flowgate/state/config"
)

// State is all that is known of a spec after some prefix of its journal. Only
// Apply changes it. The zero value is ready to use.
type State struct {
	Seq     int       // of the last event
	Updated time.Time // of the last event

	Spec  Spec
	Flags config.Flags // given to start or run, and kept for later resumes

	Interview Interview
	Questions []*Question
	Skills    []Skill
	Topics    []*Topic
	Before    *CheckResult // the bug's reproduction, before any work
	After     *CheckResult // and after the last task
	Size      *SizeChosen  // nil until it is chosen
	Documents []*Document  // one for each gate that the job's size calls for, in order
	Inquiries []*Inquiry
	Waiver    *GatesWaived

	Accepted        string   // the hash of the plan that Cards come from
	Phases          []string // the plan's own phases, by title
	Cards           []*Card  // in plan order
	Commands        Commands
	Additions       string        // the digest of what was added to that plan at its gate
	InOrder         bool          // its tasks run one at a time, as written
	Baseline        []CheckResult // the quality commands before the first card
	BaselineBegan   time.Time     // meaningful only while the plan is not Prepared
	Prepared        bool          // the accepted plan's commands were tried in a lane
	Unreviewed      []string      // cards landed since the last review began
	Reviews         []*Review
	Learnings       []Learning
	Experience      Experience
	Delivery        Delivery
	Changes         Changes
	Pull            Pull
	Landing         []string             // the cards of the merge queue's latest batch
	FinalProof      *FinalProof          // the latest
	ProofOutdated   bool                 // the branch has changed since that began
	MovedSinceProof bool                 // not from the journal: a reader has seen in git that the code changed after the run
	Preparing       map[string]Preparing // by lane: the set-up or build command that runs there now

	// OrderChanged counts the events that changed which cards are open, or what they wait for.
	OrderChanged int

	Calls   []*Call // Calls[i].ID is i+1
	Budget  config.Budget
	Spent   Spend
	Limited *RateLimited // the last wait for a rate limit; over once Until has passed

	Live          bool          // a coordinator started and recorded no exit; only the lock proves that it still runs
	PID           int           // of the last coordinator
	Busy          bool          // it is working
	Worked        time.Duration // time spent busy
	Pause         *Paused
	BlockedInARow int
	Viewers       []Viewer
	LastSeen      map[string]int // by viewer's name: the last event before they left
	Notices       []Notice

	index    map[string]int      // card key to its place in Cards
	groups   map[string][]string // by group: its cards
	held     map[string][]string // by group: proven cards that wait to land with a later one
	passed   map[string]bool     // the quality commands that have been green
	retained retainedText

	busyPeriods []busyPeriod
}

// Fold returns the state after events.
func Fold(events []Event) (*State, error) {
	s := new(State)
	return s, s.Apply(events...)
}

// Apply folds events into s. An event that the state does not allow is an
// error, and stops the fold there.
func (s *State) Apply(events ...Event) error {
	for _, e := range events {
		if e.Seq != s.Seq+1 {
			return fmt.Errorf("event %d follows event %d", e.Seq, s.Seq)
		}
		// The gap before a restart is downtime, not work.
		_, restart := e.Body.(*CoordinatorStarted)
		working := s.Busy && !restart
		if err := e.Body.apply(s, e.At); err != nil {
			return fmt.Errorf("event %d (%s): %w", e.Seq, e.Type(), err)
		}
		if working {
			s.addWorked(e.At)
		}
		s.Seq, s.Updated = e.Seq, e.At
	}
	return nil
}

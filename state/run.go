package state

import (
	"maps"
	"slices"
	"time"

	"flowgate/state/config"
)

// CoordinatorStarted marks a start or a resume. Nothing that the previous
// coordinator started is still running.
type CoordinatorStarted struct {
	PID int `json:"pid"`
}

func (e *CoordinatorStarted) apply(s *State, _ time.Time) error {
	s.clearRunning()
	s.skipCurationIfEnded()
	// The agent or its account may be another now, and to ask again costs nothing.
	s.Live, s.PID, s.Limited = true, e.PID, nil
	return nil
}

// CoordinatorExited marks an orderly exit.
type CoordinatorExited struct{}

func (*CoordinatorExited) apply(s *State, _ time.Time) error {
	s.clearRunning()
	return nil
}

// clearRunning clears the state that belongs to a running coordinator, such as calls in progress.
func (s *State) clearRunning() {
	for _, call := range s.Running() {
		call.Ended, call.Outcome = s.Updated, CallInterrupted
		s.retainCall(call)
	}
	for _, card := range s.Cards {
		card.Step = ""
	}
	if tasks := s.Document(PhaseTasks); tasks != nil && tasks.Briefing != nil {
		maps.DeleteFunc(tasks.Briefing.Tried, func(_ string, tried *CommandTried) bool { return tried.Result == nil })
	}
	s.failOpenInquiries()
	s.Preparing = nil
	for _, viewer := range s.Viewers {
		s.markSeen(viewer.Name)
	}
	s.Live, s.Busy, s.Viewers = false, false, nil
}

// BecameBusy says that the coordinator has started working.
type BecameBusy struct{}

func (*BecameBusy) apply(s *State, at time.Time) error {
	s.Busy, s.BaselineBegan = true, at // a baseline that was cut short begins again
	return nil
}

// BecameIdle says that the coordinator can do no more by itself.
type BecameIdle struct {
	Outcome Outcome `json:"outcome"`
}

func (*BecameIdle) apply(s *State, _ time.Time) error {
	s.Busy = false
	return nil
}

// PauseReason says who or what paused a run.
type PauseReason string

// The reasons for a pause.
const (
	PausedByPerson  PauseReason = "person"    // running tasks finish first
	PausedCancelled PauseReason = "cancelled" // running tasks were stopped
	PausedBudget    PauseReason = "budget"
	PausedBlocked   PauseReason = "blocked" // too many tasks blocked in a row
	PausedLanes     PauseReason = "lanes"   // a quality command passes only in the checkout
	PausedFault     PauseReason = "fault"   // nothing can work until the cause is fixed
)

// Paused stops new work from starting.
type Paused struct {
	Reason  PauseReason `json:"reason"`
	Message string      `json:"message"` // the cause and the remedy
	By      string      `json:"by,omitzero"`
}

func (e *Paused) apply(s *State, _ time.Time) error {
	s.Pause = e
	return nil
}

// Resumed lifts a pause.
type Resumed struct {
	By string `json:"by,omitzero"`
}

func (*Resumed) apply(s *State, _ time.Time) error {
	if s.Pause != nil && s.Pause.Reason == PausedLanes {
		s.Prepared = false // the person's fix may change the baseline
	}
	s.Pause, s.Limited, s.BlockedInARow = nil, nil, 0
	return nil
}

// BudgetSet fixes or changes the limits on agent calls and cost.
type BudgetSet struct {
	Budget config.Budget `json:"budget"`
	By     string        `json:"by,omitzero"`
}

func (e *BudgetSet) apply(s *State, _ time.Time) error {
	s.Budget = e.Budget
	// The budget at the tasks gate takes effect with its plan, and must not replace one that a person set.
	if tasks := s.Document(PhaseTasks); tasks != nil && tasks.Briefing != nil {
		tasks.Briefing.Budget = e.Budget
	}
	return nil
}

// Viewer is an attached front end.
type Viewer struct {
	ID       int    `json:"id"`
	Name     string `json:"name"`
	ReadOnly bool   `json:"read_only,omitzero"`
}

// ViewerJoined says that someone attached.
type ViewerJoined struct{ Viewer }

func (e *ViewerJoined) apply(s *State, _ time.Time) error {
	s.Viewers = append(s.Viewers, e.Viewer)
	return nil
}

// ViewerLeft says that someone detached.
type ViewerLeft struct{ Viewer }

func (e *ViewerLeft) apply(s *State, _ time.Time) error {
	s.Viewers = slices.DeleteFunc(s.Viewers, func(v Viewer) bool { return v.ID == e.ID })
	s.markSeen(e.Name)
	return nil
}

func (s *State) markSeen(name string) {
	if s.LastSeen == nil {
		s.LastSeen = map[string]int{}
	}
	s.LastSeen[name] = s.Seq
}

// Notice is something that a person should know, but need not act on now.
type Notice struct {
	At   time.Time
	Text string
}

// Noticed records a Notice.
type Noticed struct {
	Text string `json:"text"`
}

func (e *Noticed) apply(s *State, at time.Time) error {
	const kept = 100
	s.Notices = append(s.Notices[max(0, len(s.Notices)-kept+1):], Notice{at, e.Text})
	return nil
}

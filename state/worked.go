package state

import (
	"sort"
	"time"
)

// busyPeriod is a time in which the coordinator was busy without a break.
type busyPeriod struct {
	began, ended time.Time
	before       time.Duration // the time worked until it began
}

// addWorked counts the time from the last event until another as worked.
func (s *State) addWorked(until time.Time) {
	if n := len(s.busyPeriods); n == 0 || !s.busyPeriods[n-1].ended.Equal(s.Updated) {
		s.busyPeriods = append(s.busyPeriods, busyPeriod{began: s.Updated, before: s.Worked})
	}
	s.busyPeriods[len(s.busyPeriods)-1].ended = until
	s.Worked += until.Sub(s.Updated)
}

// WorkedBy returns how long the coordinator had been busy at some moment. While
// it is busy, the time since the last event counts too.
func (s *State) WorkedBy(t time.Time) time.Duration {
	if s.Busy && t.After(s.Updated) {
		return s.Worked + t.Sub(s.Updated)
	}
	i := sort.Search(len(s.busyPeriods), func(i int) bool { return s.busyPeriods[i].began.After(t) })
	if i == 0 {
		return 0
	}
	last := s.busyPeriods[i-1]
	return last.before + min(t.Sub(last.began), last.ended.Sub(last.began))
}

package proc

import "time"

const (
	// idleSteps is how many times CPU use is sampled within one idle limit.
	idleSteps = 4
	// A process tree that uses more than 1/workShare of a core counts as working. The
	// timers of a runtime that only waits stay well below that.
	workShare = 50
)

// idleTimer measures how long a process tree has gone without output or work. It costs
// nothing until a quarter of the limit has passed in silence.
type idleTimer struct {
	tree  *processTree
	tick  <-chan time.Time // nil without a limit
	step  time.Duration
	steps int
	cpu   time.Duration
}

func (s *idleTimer) restart(limit time.Duration) {
	s.step, s.steps, s.tick = limit/idleSteps, 0, nil
	if limit > 0 {
		s.tick = time.After(s.step)
	}
}

// tooLong counts a tick, and reports whether the limit is reached.
func (s *idleTimer) tooLong() bool {
	before := s.cpu
	s.cpu = cpuTime(s.tree.members())
	s.steps++
	if s.cpu-before > s.step/workShare {
		s.steps = 0
	}
	s.tick = time.After(s.step)
	return s.steps >= idleSteps
}

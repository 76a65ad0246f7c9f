// Package job runs the work that a coordinator has decided on.
//
// Jobs are derived from the state again and again, so a job must either record
// its progress or fail. That is also all that a resume takes: the same state
// asks for the same jobs.
package job

import (
	"context"
	"slices"
)

// Key names a job. Only one job with a key runs at a time.
type Key struct{ Kind, Name string }

// Job is one piece of work that waits on a process.
type Job struct {
	Key
	Run func(context.Context) error
	// StopIfUnwanted jobs are stopped as soon as the state no longer asks for them.
	StopIfUnwanted bool
	// Background jobs keep the coordinator alive, but are no work on the spec: it does not count as busy for them.
	Background bool
}

// Set is the jobs that are running. It belongs to the coordinator's goroutine.
type Set struct {
	running map[Key]running
	ended   chan End
}

type running struct {
	stop                       context.CancelFunc
	stopIfUnwanted, background bool
}

// End is how a job ended.
type End struct {
	Key
	Err     error
	Stopped bool // it was asked to stop, so an error is no fault
}

// NewSet returns an empty set.
func NewSet() *Set {
	return &Set{running: map[Key]running{}, ended: make(chan End)}
}

// Start starts a job, unless one with its key is running.
func (s *Set) Start(ctx context.Context, j Job) {
	if s.Has(j.Key) {
		return
	}
	ctx, stop := context.WithCancel(ctx)
	s.running[j.Key] = running{stop, j.StopIfUnwanted, j.Background}
	go func() {
		defer stop()
		err := j.Run(ctx)
		s.ended <- End{j.Key, err, ctx.Err() != nil}
	}()
}

// Reconcile starts the jobs, and stops each running StopIfUnwanted job that is not among them.
func (s *Set) Reconcile(ctx context.Context, jobs []Job) {
	wanted := map[Key]bool{}
	for _, j := range jobs {
		wanted[j.Key] = true
		s.Start(ctx, j)
	}
	for key, r := range s.running {
		if r.stopIfUnwanted && !wanted[key] {
			r.stop()
		}
	}
}

// Ended gives each job's end, which the receiver must pass to Forget.
func (s *Set) Ended() <-chan End { return s.ended }

// Forget removes an ended job, so that another with its key can start.
func (s *Set) Forget(end End) { delete(s.running, end.Key) }

// Stop asks a job to stop, if it is running.
func (s *Set) Stop(key Key) {
	if r, ok := s.running[key]; ok {
		r.stop()
	}
}

// StopAll asks every job to stop. Each still ends through Ended.
func (s *Set) StopAll() {
	for _, r := range s.running {
		r.stop()
	}
}

// Has reports whether a job is running.
func (s *Set) Has(key Key) bool {
	_, ok := s.running[key]
	return ok
}

// Any reports whether a job of one of the kinds is running.
func (s *Set) Any(kinds ...string) bool {
	for key := range s.running {
		if slices.Contains(kinds, key.Kind) {
			return true
		}
	}
	return false
}

// Names lists the running jobs of a kind.
func (s *Set) Names(kind string) []string {
	var names []string
	for key := range s.running {
		if key.Kind == kind {
			names = append(names, key.Name)
		}
	}
	return names
}

// Busy reports whether any job is running that is not in the background, nor one of the exceptions.
func (s *Set) Busy(except ...Key) bool {
	for key, r := range s.running {
		if !r.background && !slices.Contains(except, key) {
			return true
		}
	}
	return false
}

// Len is how many jobs are running.
func (s *Set) Len() int { return len(s.running) }

package check

import (
	"context"
	"math"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// checkLock guards what checks share outside their lanes, such as ports and
// databases. Those that wait for it are served in order.
type checkLock struct {
	once    sync.Once
	weights *semaphore.Weighted

	started, ended atomic.Int64 // checks, so far
}

// The two ways to hold the lock.
const (
	shared    int64 = 1
	exclusive int64 = math.MaxInt32
)

// acquire waits for the lock, or until ctx ends. Release reports whether any other check held it meanwhile.
func (l *checkLock) acquire(ctx context.Context, weight int64) (release func() (overlapped bool), err error) {
	l.once.Do(func() { l.weights = semaphore.NewWeighted(exclusive) })
	if err := l.weights.Acquire(ctx, weight); err != nil {
		return nil, err
	}
	endedBefore := l.ended.Load()
	l.started.Add(1)
	return func() bool {
		defer l.weights.Release(weight)
		defer l.ended.Add(1)
		return l.started.Load() > endedBefore+1
	}, nil
}

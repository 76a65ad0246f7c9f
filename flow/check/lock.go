package check

import (
	"context"
	"math"
	"sync"

	"golang.org/x/sync/semaphore"
)

// checkLock guards what checks share outside their lanes, such as ports and
// databases. Those that wait for it are served in order.
type checkLock struct {
	once    sync.Once
	weights *semaphore.Weighted
}

// The two ways to hold the lock.
const (
	shared    int64 = 1
	exclusive int64 = math.MaxInt32
)

// acquire waits for the lock, or until ctx ends.
func (l *checkLock) acquire(ctx context.Context, weight int64) (release func(), err error) {
	l.once.Do(func() { l.weights = semaphore.NewWeighted(exclusive) })
	if err := l.weights.Acquire(ctx, weight); err != nil {
		return nil, err
	}
	return func() { l.weights.Release(weight) }, nil
}

package build

import (
	"context"
	"math"
	"sync"

	"golang.org/x/sync/semaphore"
)

// floor is what checks share: ports, databases, whatever lies outside a lane.
// Those that wait for it are served in order.
type floor struct {
	once sync.Once
	room *semaphore.Weighted
}

// How much of the floor a check takes.
const (
	beside int64 = 1
	alone  int64 = math.MaxInt32
)

// take waits for room, or until ctx ends.
func (f *floor) take(ctx context.Context, share int64) (leave func(), err error) {
	f.once.Do(func() { f.room = semaphore.NewWeighted(alone) })
	if err := f.room.Acquire(ctx, share); err != nil {
		return nil, err
	}
	return func() { f.room.Release(share) }, nil
}

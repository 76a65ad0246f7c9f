package ledger

import (
	"context"
	"errors"
	"sync"

	"flowgate/flow/control"
	"flowgate/state/journal"
)

var errClosed = control.ErrGone

// durable flushes the journal in the background, so that one flush serves many
// events and no step waits for the disk unless it asks to.
type durable struct {
	dirty      chan struct{}
	quit, done chan struct{}

	mu   sync.Mutex
	size int64
	err  error         // why size will not grow again
	grew chan struct{} // closed, and replaced, when either changes
}

func startDurable(writer *journal.Writer) *durable {
	d := &durable{dirty: make(chan struct{}, 1), quit: make(chan struct{}), done: make(chan struct{}), grew: make(chan struct{})}
	d.wake()
	go func() {
		defer close(d.done)
		for {
			select {
			case <-d.dirty:
				d.publish(writer.Sync())
			case <-d.quit:
				d.publish(writer.Sync())
				return
			}
		}
	}()
	return d
}

func (d *durable) wake() { signal(d.dirty) }

func (d *durable) publish(size int64, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.err == nil {
		d.size, d.err = max(d.size, size), err
		close(d.grew)
		d.grew = make(chan struct{})
	}
}

func (d *durable) failure() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.err
}

func (d *durable) stop() error {
	close(d.quit)
	<-d.done
	return d.failure()
}

// Await waits until more than size bytes of the journal are durable, and
// returns how many are. Once the ledger is closed and none will come, it
// returns control.ErrGone.
func (l *Ledger) Await(ctx context.Context, size int64) (int64, error) {
	d := l.durable
	for {
		ended := ctx.Err() // read first, so that what was durable before ctx ended is never missed
		d.mu.Lock()
		now, err, grew := d.size, d.err, d.grew
		d.mu.Unlock()
		if now > size {
			return now, nil
		}
		if err != nil {
			return now, control.ErrGone
		}
		if ended != nil {
			return now, ended
		}
		select {
		case <-grew:
		case <-ctx.Done():
		}
	}
}

// Flush waits until all that was recorded so far is durable.
func (l *Ledger) Flush(ctx context.Context) error {
	// The state may hold an event that the journal could not take.
	l.mu.Lock()
	size, broken := l.writer.Size(), l.broken
	l.mu.Unlock()
	if broken != nil && !errors.Is(broken, errClosed) {
		return broken
	}
	if _, err := l.Await(ctx, size-1); err != nil {
		if cause := l.durable.failure(); cause != nil {
			return cause
		}
		return err
	}
	return nil
}

package ledger

import (
	"context"
	"sync"

	"flowgate/state"
	"flowgate/state/journal"
)

// Feed gives a viewer a journal's events as they become durable. It reads the
// file itself, so however slow the viewer is, the coordinator keeps nothing for it.
type Feed struct {
	await func(ctx context.Context, size int64) (int64, error)

	mu     sync.Mutex
	reader *journal.Reader
	size   int64 // known to be durable
	read   int   // the last event that was read
}

// Follow opens a feed. Await is as Ledger.Await, here or across a socket.
func Follow(dir journal.Dir, await func(ctx context.Context, size int64) (int64, error)) (*Feed, error) {
	reader, err := dir.Read()
	if err != nil {
		return nil, err
	}
	return &Feed{await: await, reader: reader}, nil
}

// Since waits for events after seq, and returns a batch of them.
func (f *Feed) Since(ctx context.Context, seq int) ([]state.Event, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if seq < f.read {
		f.reader.Rewind()
		f.read = 0
	}
	for {
		events, err := f.reader.Next(f.size)
		if err != nil {
			return nil, err
		}
		if len(events) == 0 {
			size, err := f.await(ctx, f.size)
			if err != nil {
				return nil, err
			}
			f.size = size
			continue
		}
		if f.read = events[len(events)-1].Seq; f.read > seq {
			return events[max(0, seq+1-events[0].Seq):], nil
		}
	}
}

// Close closes the journal's file.
func (f *Feed) Close() error { return f.reader.Close() }

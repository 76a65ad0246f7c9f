// Package ledger owns a running spec's state. The only way to change it is to
// record an event, and nobody outside the process is told of one before it is durable.
package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"flowgate/state"
	"flowgate/state/journal"
)

// Ledger is a state and its journal. It is safe for concurrent use.
type Ledger struct {
	mu        sync.Mutex
	state     *state.State
	lock      *journal.Lock
	writer    *journal.Writer
	observers []Observer
	broken    error // the state is ahead of the journal, so nothing more may happen

	changed chan struct{}
	durable *durable
}

// Observer is told of each event just after it is applied. It runs with the
// ledger held, so it must not block or record.
type Observer func(*state.State, state.Event)

// Open folds the journal whose lock is held. The lock is the ledger's from now on.
func Open(lock *journal.Lock) (*Ledger, error) {
	writer, s, err := lock.Open()
	if err != nil {
		return nil, errors.Join(err, lock.Release())
	}
	return &Ledger{state: s, lock: lock, writer: writer, changed: make(chan struct{}, 1), durable: startDurable(writer)}, nil
}

// Observe adds an observer.
func (l *Ledger) Observe(o Observer) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.observers = append(l.observers, o)
}

// Tx is a transaction: while it lasts, one caller has exclusive access to the state.
type Tx struct {
	*state.State
	ledger *Ledger
	events []state.Event
	err    error
}

// Record applies events at once. They are written when the transaction ends.
func (tx *Tx) Record(bodies ...state.Body) {
	for _, body := range bodies {
		e := state.Event{Seq: tx.Seq + 1, At: state.Now(), Body: body}
		if tx.err = tx.apply(e); tx.err != nil {
			return
		}
	}
}

func (tx *Tx) apply(e state.Event) error {
	if tx.err != nil {
		return tx.err
	}
	if err := tx.Apply(e); err != nil {
		return err
	}
	tx.events = append(tx.events, e)
	for _, observe := range tx.ledger.observers {
		observe(tx.State, e)
	}
	return nil
}

// Update runs a transaction. What it recorded is kept even if it returns an error.
// Every job and viewer waits for it, so slow work belongs outside.
func (l *Ledger) Update(change func(*Tx) error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := cmp.Or(l.broken, l.durable.failure()); err != nil {
		return err
	}
	tx := &Tx{State: l.state, ledger: l}
	err := change(tx)
	if len(tx.events) > 0 {
		if err := l.writer.Append(tx.events...); err != nil {
			l.broken = fmt.Errorf("%w; nothing is lost: make room, then `flowgate run`", err)
		}
		l.durable.wake()
		signal(l.changed)
	}
	return errors.Join(l.broken, tx.err, err)
}

// Record is a transaction that only records.
func (l *Ledger) Record(bodies ...state.Body) error {
	return l.Update(func(tx *Tx) error {
		tx.Record(bodies...)
		return nil
	})
}

// Notice records something that a person should know.
func (l *Ledger) Notice(format string, args ...any) error {
	return l.Record(&state.Noticed{Text: fmt.Sprintf(format, args...)})
}

// View lets a function read the state. What it keeps, it must copy.
func (l *Ledger) View(look func(*state.State)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	look(l.state)
}

// Read is like View, but returns the function's result.
func Read[T any](l *Ledger, read func(*state.State) T) (result T) {
	l.View(func(s *state.State) { result = read(s) })
	return result
}

// Until waits until the state is as wanted, or ctx ends.
func (l *Ledger) Until(ctx context.Context, wanted func(*state.State) bool) error {
	for {
		l.mu.Lock()
		holds, size := wanted(l.state), l.writer.Size()
		l.mu.Unlock()
		if holds {
			return nil
		}
		if _, err := l.Await(ctx, size); err != nil {
			return err
		}
	}
}

// Changed has a value when events were recorded since it last gave one.
func (l *Ledger) Changed() <-chan struct{} { return l.changed }

// Close makes everything durable, and gives the lock up. Only then does it tell
// those who wait that no more will come, so that they find the lock free.
func (l *Ledger) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	broken := l.broken
	l.broken = cmp.Or(broken, errClosed)
	defer l.durable.publish(0, errClosed)
	return errors.Join(broken, l.durable.stop(), l.writer.Close(), l.lock.Release())
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

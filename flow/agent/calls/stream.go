package calls

import (
	"sync"
	"time"

	"flowgate/flow/ledger"
	"flowgate/state"
)

// A call's output is journalled in full up to fullBytes. After that only its
// newest line is, now and then, and its last lines at the end. With the time
// limit on a call and the budget on calls, this bounds the journal.
const (
	fullBytes = 128 << 10
	lastLines = 40
	fullEvery = 50 * time.Millisecond
	thinEvery = 2 * time.Second
)

// stream batches a call's lines into events.
type stream struct {
	ledger *ledger.Ledger
	call   int

	mu      sync.Mutex
	lines   []state.Line
	size    int
	skipped int
	timer   *time.Timer // set while a flush is due
}

func newStream(l *ledger.Ledger, call int) *stream { return &stream{ledger: l, call: call} }

func (s *stream) add(line state.Line) {
	const framing = 32
	s.mu.Lock()
	defer s.mu.Unlock()
	full := s.size <= fullBytes
	s.lines, s.size = append(s.lines, line), s.size+len(line.Text)+framing
	every := fullEvery
	switch {
	case full && s.size > fullBytes:
		s.flush()
		return
	case !full:
		every = thinEvery
		s.keepLast(lastLines)
	}
	if s.timer == nil {
		s.timer = time.AfterFunc(every, s.tick)
	}
}

func (s *stream) tick() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.timer = nil
	if s.size > fullBytes {
		s.keepLast(1)
	}
	s.flush()
}

func (s *stream) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.timer != nil {
		s.timer.Stop()
	}
	s.flush()
}

func (s *stream) keepLast(n int) {
	if extra := len(s.lines) - n; extra > 0 {
		s.lines, s.skipped = s.lines[extra:], s.skipped+extra
	}
}

func (s *stream) flush() {
	if len(s.lines) > 0 {
		// If the journal cannot be written, recording the call's end fails too, and that stops the run.
		_ = s.ledger.Record(&state.CallOutput{Call: s.call, Lines: s.lines, Skipped: s.skipped})
		s.lines, s.skipped = nil, 0
	}
}

package ledger_test

import (
	"errors"
	"math"
	"sync"
	"testing"

	"flowgate/flow/control"
	"flowgate/flow/flowtest"
	"flowgate/flow/ledger"
	"flowgate/state"
)

func TestAViewerGetsEveryEventOnceAndThenTheEnd(t *testing.T) {
	l, dir := flowtest.Ledger(t)
	feed, err := ledger.Follow(dir, l.Await)
	if err != nil {
		t.Fatal(err)
	}
	defer feed.Close()
	var writers sync.WaitGroup
	for range 200 {
		writers.Go(func() { _ = l.Notice("hello") })
	}
	go func() {
		writers.Wait()
		_ = l.Close()
	}()

	s := new(state.State)
	for err == nil {
		var events []state.Event
		if events, err = feed.Since(t.Context(), s.Seq); err == nil {
			err = s.Apply(events...)
		}
	}

	if !errors.Is(err, control.ErrGone) || s.Seq != 201 || dir.Running() {
		t.Errorf("the viewer ended at event %d with %v", s.Seq, err)
	}
	if again, err := feed.Since(t.Context(), 199); err != nil || len(again) != 2 || l.Flush(t.Context()) != nil {
		t.Errorf("going back gave %v: %v", again, err)
	}
}

func TestAnEventThatTheStateRefusesIsNotWritten(t *testing.T) {
	l, dir := flowtest.Ledger(t)

	refused := l.Record(&state.BecameBusy{}, &state.CardLanded{}, &state.BecameIdle{})

	if err := l.Notice("it goes on"); refused == nil || err != nil {
		t.Fatalf("the refusal is %v, and then %v", refused, err)
	}
	if s, err := dir.Load(); err != nil || s.Seq != 3 || !s.Busy {
		t.Errorf("the journal folds to %+v: %v", s, err)
	}
}

func TestAfterAFailedWriteNothingIsRecordedOrAnnounced(t *testing.T) {
	l, dir := flowtest.Ledger(t)
	unwritable := &state.BudgetSet{}
	unwritable.Budget.USD = math.Inf(1)

	for step, err := range []error{l.Record(unwritable), l.Notice("later"), l.Flush(t.Context()), l.Close(), l.Flush(t.Context())} {
		if err == nil {
			t.Errorf("step %d went through", step)
		}
	}
	if s, err := dir.Load(); err != nil || s.Seq != 1 {
		t.Errorf("the journal folds to %+v: %v", s, err)
	}
}

package calls

import (
	"flowgate/flow/ledger"
	"flowgate/state"
)

const FullBytes = fullBytes

// OpenStream gives the external tests the stream of one call.
func OpenStream(l *ledger.Ledger, call int) (add func(state.Line), end func()) {
	s := newStream(l, call)
	return s.add, s.close
}

package flowtest

import (
	"strings"
	"testing"

	"flowgate/flow/control"
	"flowgate/state"
)

// Gate waits until a document is at its gate, and returns it.
func (s *Session) Gate(phase state.Phase) *state.Document {
	s.project.t.Helper()
	s.Until("the "+string(phase)+" gate opens", func(seen *state.State) bool {
		return seen.OpenGate() != nil && seen.OpenGate().Phase == phase
	})
	return s.State.Document(phase)
}

// Pass approves each document as its gate opens.
func (s *Session) Pass(phases ...state.Phase) {
	s.project.t.Helper()
	for _, phase := range phases {
		s.Do(control.Command{Verb: control.Approve, Document: phase, Hash: s.Gate(phase).Latest().Hash})
	}
}

// Refuses sends a command that must be refused, for a reason that has the words given.
func (s *Session) Refuses(command control.Command, words string) {
	t := s.project.t
	t.Helper()
	if err := s.Send(t.Context(), command); err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("%s gave %v, want a refusal with %q", command.Verb, err, words)
	}
}

// EndsAs fails the test unless a state has the outcome, and returns that state.
func EndsAs(t testing.TB, want state.Outcome, s *state.State) *state.State {
	t.Helper()
	if got := s.Outcome(); got != want {
		t.Fatalf("the outcome is %s, want %s; phase %s; needs %+v; notices %+v", got, want, s.Phase(), s.Needs(), s.Notices)
	}
	return s
}

// Mentions fails the test unless a text has each of the parts.
func Mentions(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// Equal fails the test unless two values are the same.
func Equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

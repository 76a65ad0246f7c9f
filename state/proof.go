package state

import (
	"errors"
	"time"
)

// FinalProof is a run of every landed task's check and every quality command, in a fresh lane at the branch's tip.
type FinalProof struct {
	FinalProofStarted
	FinalProofEnded
	Round   int // from 1; it counts the proofs since the last green one
	Started time.Time
	Ended   time.Time // zero while it runs
}

// Red reports whether the proof ended with a failure that counts against the run.
func (p *FinalProof) Red() bool { return p != nil && len(p.Failed) > 0 }

// FinalProofStarted begins a final proof. By names the person who asked for it, which starts its rounds again.
type FinalProofStarted struct {
	Commit string `json:"commit"`
	By     string `json:"by,omitzero"`
}

func (e *FinalProofStarted) apply(s *State, at time.Time) error {
	round := 1
	switch last := s.FinalProof; {
	case last == nil || e.By != "":
	case last.Ended.IsZero():
		round = last.Round
	case last.Red():
		round = last.Round + 1
	}
	s.FinalProof, s.ProofOutdated = &FinalProof{FinalProofStarted: *e, Round: round, Started: at}, false
	return nil
}

// FinalProofEnded has a final proof's results, and the fix tasks that it adds.
type FinalProofEnded struct {
	Results    []CheckResult  `json:"results,omitzero"` // only the red ones keep their output
	NotRun     []string       `json:"not_run,omitzero"` // commands, because set-up failed
	Failed     []ProofFailure `json:"failed,omitzero"`
	Superseded []TaskNote     `json:"superseded,omitzero"` // with the reviewer's reason
	Fixes      []TaskAdded    `json:"fixes,omitzero"`
}

// ProofFailure is a red command that counts against the run.
type ProofFailure struct {
	Command string `json:"command"`
	Task    string `json:"task,omitzero"` // whose check it is; empty for a command of the project's
	Remedy  string `json:"cure,omitzero"` // set if the fault is the environment's
}

func (e *FinalProofEnded) apply(s *State, at time.Time) error {
	if s.FinalProof == nil {
		return errors.New("no final proof has started")
	}
	s.FinalProof.FinalProofEnded, s.FinalProof.Ended = *e, at
	for i := range e.Results {
		s.notePassed(&e.Results[i])
	}
	for _, note := range e.Superseded {
		if err := (OfCard{note.Task}).change(s, func(c *Card) { c.Superseded = note.Text }); err != nil {
			return err
		}
	}
	for _, fix := range e.Fixes {
		if err := fix.apply(s, at); err != nil {
			return err
		}
	}
	return nil
}

// Proving reports whether a final proof is still to start, or to end.
func (s *State) Proving() bool {
	return s.ProofOutdated || s.FinalProof != nil && s.FinalProof.Ended.IsZero()
}

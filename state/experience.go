package state

import (
	"slices"
	"time"
)

// Experience is what the curator has learned from this run, and has yet to look at.
type Experience struct {
	Eventful []string // landed cards that were fixed or split, each worth a call
	Clean    []string // landed cards that passed their check at once, looked at together
	Captured []Entry

	curatedStuck  map[string]bool
	curatedRounds map[RoundRef]bool
}

// Entry names one entry of the experience library.
type Entry struct {
	ID    string `json:"id"`
	Title string `json:"title"`
}

// RoundRef names one round of a review. Both numbers count from 1.
type RoundRef struct {
	Review int `json:"review"`
	Round  int `json:"round"`
}

func (x *Experience) landed(c *Card) {
	switch {
	case len(c.Fixes) > 0 || len(c.Subs) > 0:
		x.Eventful = append(x.Eventful, c.Key)
	case !c.Checkpoint() && c.Origin == nil:
		x.Clean = append(x.Clean, c.Key)
	}
}

// UncuratedStuck lists the blocked and skipped cards that the curator has yet to
// look at. A card counts only if an attempt failed because of the work itself.
func (s *State) UncuratedStuck() []string {
	var keys []string
	for _, c := range s.Cards {
		if (c.Status == Blocked || c.Status == Skipped) && !s.Experience.curatedStuck[c.Key] && slices.ContainsFunc(c.Attempts, failedOnTheWork) {
			keys = append(keys, c.Key)
		}
	}
	return keys
}

// failedOnTheWork leaves out an agent that crashed or gave no answer, which says
// nothing about the project.
func failedOnTheWork(a Attempt) bool {
	causes := []Cause{CauseRed, CauseRejected, CauseReported, CauseHook, CausePrerequisite, CauseTooBig}
	return a.Failure != nil && !a.Postponed && slices.Contains(causes, a.Failure.Cause)
}

// UncuratedRounds lists the review rounds with findings that the curator has yet
// to look at. A round waits while its findings are being fixed.
func (s *State) UncuratedRounds() []RoundRef {
	var refs []RoundRef
	for _, r := range s.Reviews {
		for i, round := range r.Rounds {
			ref, fixing := RoundRef{r.ID, i + 1}, r.Status == ReviewFixing && round == r.Last()
			if !fixing && !s.Experience.curatedRounds[ref] && len(s.NewFindings(ref)) > 0 {
				refs = append(refs, ref)
			}
		}
	}
	return refs
}

// NewFindings returns a round's findings in the code, without those that an
// earlier round of the same review had made.
func (s *State) NewFindings(ref RoundRef) []Finding {
	rounds := s.Review(ref.Review).Rounds[:ref.Round]
	return slices.DeleteFunc(slices.Clone(rounds[ref.Round-1].Findings), func(f Finding) bool {
		return f.Spec || slices.ContainsFunc(rounds[:ref.Round-1], func(earlier *Round) bool {
			return slices.ContainsFunc(earlier.Findings, func(old Finding) bool { return old.Title == f.Title })
		})
	})
}

// skipCurationIfEnded runs when a coordinator starts. Opening a run that has ended
// must cost nothing, even if an older version ran it and never showed the curator
// its findings or its skipped tasks.
func (s *State) skipCurationIfEnded() {
	if !s.WorkLeft() && len(s.Unreviewed) == 0 && !slices.ContainsFunc(s.Reviews, func(r *Review) bool { return !r.Over() }) {
		s.Experience.markCurated(s.UncuratedStuck(), s.UncuratedRounds())
	}
}

func (x *Experience) markCurated(stuck []string, rounds []RoundRef) {
	if x.curatedStuck == nil {
		x.curatedStuck, x.curatedRounds = map[string]bool{}, map[RoundRef]bool{}
	}
	for _, key := range stuck {
		x.curatedStuck[key] = true
	}
	for _, ref := range rounds {
		x.curatedRounds[ref] = true
	}
}

// ExperienceCaptured says what the curator has looked at, and what it wrote.
type ExperienceCaptured struct {
	Cards   []string   `json:"cards"`          // landed
	Stuck   []string   `json:"stuck,omitzero"` // blocked or skipped
	Rounds  []RoundRef `json:"rounds,omitzero"`
	Entries []Entry    `json:"entries,omitzero"`
}

func (e *ExperienceCaptured) apply(s *State, _ time.Time) error {
	seen := make(map[string]bool, len(e.Cards))
	for _, key := range e.Cards {
		seen[key] = true
	}
	x := &s.Experience
	x.Eventful = slices.DeleteFunc(x.Eventful, func(key string) bool { return seen[key] })
	x.Clean = slices.DeleteFunc(x.Clean, func(key string) bool { return seen[key] })
	x.markCurated(e.Stuck, e.Rounds)
	x.Captured = append(x.Captured, e.Entries...)
	s.Delivery.ChangesPending = s.Delivery.ChangesPending || len(e.Entries) > 0
	return nil
}

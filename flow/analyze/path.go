package analyze

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"flowgate/state"
)

// CriticalPath is the chain of calls that bounded the wall time, as observed:
// from the call that ended last, back through the call that ended latest before
// each began. The journal does not say why a call began when it did.
type CriticalPath struct {
	WallSeconds  float64 `json:"wall_seconds"`  // from the first call's start to the last one's end
	ChainSeconds float64 `json:"chain_seconds"` // of that, in the chain's calls
	IdleSeconds  float64 `json:"idle_seconds"`  // of that, with no agent working: checks, landings, people and stops
	Chain        []Link  `json:"chain"`
}

// Link is one call of the critical path.
type Link struct {
	Call       int     `json:"call"`
	Role       string  `json:"role"`
	For        string  `json:"for,omitzero"`
	Seconds    float64 `json:"seconds"`
	GapSeconds float64 `json:"gap_seconds"` // since the link before it ended
}

func criticalPath(s *state.State) CriticalPath {
	path := CriticalPath{Chain: []Link{}}
	if len(s.Calls) == 0 {
		return path
	}
	byEnd := slices.Clone(s.Calls)
	slices.SortStableFunc(byEnd, func(a, b *state.Call) int { return end(s, a).Compare(end(s, b)) })
	var later *state.Call
	for _, call := range slices.Backward(byEnd) {
		if later != nil {
			if end(s, call).After(later.Started) {
				continue
			}
			path.Chain[len(path.Chain)-1].GapSeconds = later.Started.Sub(end(s, call)).Seconds()
		}
		link := Link{Call: call.ID, Role: call.Role, For: Subject(call), Seconds: end(s, call).Sub(call.Started).Seconds()}
		path.Chain, later = append(path.Chain, link), call
		path.ChainSeconds += link.Seconds
	}
	slices.Reverse(path.Chain)
	path.WallSeconds = end(s, byEnd[len(byEnd)-1]).Sub(s.Calls[0].Started).Seconds()
	path.IdleSeconds = idle(s).Seconds()
	return path
}

// Subject names what a call was for: a fix, a task, a review or a document.
func Subject(call *state.Call) string {
	if call.Review != 0 {
		return fmt.Sprintf("review %d", call.Review)
	}
	return cmp.Or(call.Fix, call.Card, call.Label)
}

// idle sums the gaps between calls, which the journal lists by their start.
func idle(s *state.State) (total time.Duration) {
	busyUntil := s.Calls[0].Started
	for _, call := range s.Calls {
		total += max(0, call.Started.Sub(busyUntil))
		if ended := end(s, call); ended.After(busyUntil) {
			busyUntil = ended
		}
	}
	return total
}

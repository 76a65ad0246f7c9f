package board

import (
	"slices"
	"time"

	"flowgate/flow/decide"
	"flowgate/spec/plan"
	"flowgate/state"
	"flowgate/ui/kit"
)

// snapshot is the run as every pane sees it: the shared context, and the figures
// that take a pass over all cards. They are counted when the state changes, and
// not for each frame.
type snapshot struct {
	c        *kit.Context
	progress state.Progress
	phases   []phaseTally
	needs    []state.Need
	running  []*state.Card
	graph    *decide.Graph
	left     time.Duration // an estimate, or 0 while there is too little to go on
	outcome  state.Outcome
	ended    bool // nothing more will happen, and nothing waits for an answer here
}

type phaseTally struct{ done, total, running, blocked int }

// live reports whether anything can be running. A coordinator that was killed
// leaves its steps and calls open in the journal.
func (run *snapshot) live() bool { return run.c.State.Busy && !run.c.Gone }

func takeSnapshot(c *kit.Context, graph *decide.Graph) snapshot {
	s := c.State
	t := snapshot{c: c, graph: graph, progress: s.Progress(), needs: s.Needs(), outcome: s.Outcome(), phases: make([]phaseTally, max(1, len(s.Phases)))}
	t.ended = s.Accepted != "" && (c.Gone || !s.Busy && t.outcome != state.Waiting)
	for _, card := range s.Cards {
		phase := &t.phases[phaseOf(s, card)]
		if isReviewFix(card) {
			phase = new(phaseTally) // it is listed under the fixes, and so counts in no phase
		}
		switch {
		case card.Status == state.Done:
			phase.done++
		case card.Kind == plan.Delivery:
			continue
		case card.Status == state.Blocked:
			phase.blocked++
		case card.Step != "" && !c.Gone:
			phase.running++
			t.running = append(t.running, card)
		}
		phase.total++
	}
	t.left = estimate(s, t.progress)
	return t
}

// isReviewFix reports whether a card was made for a review's finding.
func isReviewFix(card *state.Card) bool { return card.Origin != nil && card.Origin.Review != 0 }

// phaseOf is the index of a card's phase. If an edit removed that phase, it is the last one.
func phaseOf(s *state.State, card *state.Card) int { return max(0, min(card.Phase, len(s.Phases)-1)) }

// estimate predicts the time that is left from the pace so far. The pace
// leaves pauses out: it counts only time in which some attempt was open.
func estimate(s *state.State, p state.Progress) time.Duration {
	const enough = 2
	var attempts []state.Attempt
	landed := 0
	for _, card := range s.Cards {
		if card.Status == state.Done && len(card.Attempts) > 0 {
			attempts, landed = append(attempts, card.Attempts...), landed+1
		}
	}
	if landed < enough {
		return 0
	}
	slices.SortFunc(attempts, func(a, b state.Attempt) int { return a.Started.Compare(b.Started) })
	var busy time.Duration
	var until time.Time
	for _, a := range attempts {
		if a.Ended.After(until) {
			busy, until = busy+min(a.Ended.Sub(a.Started), a.Ended.Sub(until)), a.Ended
		}
	}
	return busy / time.Duration(landed) * time.Duration(p.Total-p.Done-p.Skipped-p.Blocked)
}

package board

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// tally is what takes a pass over every card to know.
type tally struct {
	progress  state.Progress
	phases    []phaseTally
	needs     []state.Need
	running   []*state.Card
	firstOpen int           // the place of the first card that is not settled
	left      time.Duration // an estimate, or 0 while there is too little to go on
	outcome   state.Outcome
	ended     bool // nothing more will happen, and nothing waits for an answer here
}

type phaseTally struct{ done, total, running, blocked int }

func count(c *kit.Context) tally {
	s := c.State
	t := tally{progress: s.Progress(), needs: s.Needs(), outcome: s.Outcome(), phases: make([]phaseTally, max(1, len(s.Phases)))}
	t.ended = s.Accepted != "" && (c.Gone || !s.Busy && t.outcome != state.Waiting)
	for _, card := range s.Cards {
		phase := &t.phases[phaseOf(s, card)]
		switch {
		case card.Status == state.Done:
			phase.done++
		case card.Kind == state.KindDelivery:
			continue
		case card.Status == state.Blocked:
			phase.blocked++
		case card.Step != "" && !c.Gone:
			phase.running++
			t.running = append(t.running, card)
		}
		phase.total++
	}
	for t.firstOpen < len(s.Cards) && s.Cards[t.firstOpen].Settled() {
		t.firstOpen++
	}
	t.left = estimate(s, t.progress)
	return t
}

// phaseOf keeps a task that was added to a phase which an edit then removed in the last one.
func phaseOf(s *state.State, card *state.Card) int { return max(0, min(card.Phase, len(s.Phases)-1)) }

// estimate carries the pace so far over to the tasks that are left. The pace
// counts only time in which some attempt was open, so a night's pause is no part of it.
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

// progressLine is the bar and its figures. The figures come first where room is short.
func (b *Screen) progressLine() string {
	const minBar = 8
	t, p := b.c.Theme, b.progress
	done := t.Bold.Render(fmt.Sprintf("%d/%d", p.Done, p.Total))
	var running, blocked, skipped string
	if len(b.running) > 0 {
		running = fmt.Sprintf("%d running", len(b.running))
	}
	if p.Blocked > 0 {
		blocked = t.Say(theme.Needed, fmt.Sprintf("%d blocked", p.Blocked))
	}
	if p.Skipped > 0 {
		skipped = fmt.Sprintf("%d skipped", p.Skipped)
	}
	elapsed := b.elapsed()
	figures := t.Join(done, running, elapsed, b.spend())
	for _, spans := range []string{elapsed, elapsed + b.timeLeft()} {
		if fuller := t.Join(done, running, blocked, skipped, spans, b.spend()); text.Width(fuller) <= b.c.Width-minBar-4 {
			figures = fuller
		}
	}
	return " " + kit.Bar(t, p.Done, p.Total, b.c.Width-text.Width(figures)-4) + "  " + figures
}

func (b *Screen) elapsed() string {
	worked := b.c.State.Worked
	if b.live() {
		worked += max(0, b.c.Now.Sub(b.c.State.Updated))
	}
	return text.Duration(worked)
}

func (b *Screen) timeLeft() string {
	if b.left == 0 || !b.live() || b.c.State.Pause != nil {
		return ""
	}
	if b.left < time.Minute {
		return ", under 1m left"
	}
	if b.left < time.Hour {
		return fmt.Sprintf(", about %dm left", b.left.Round(time.Minute)/time.Minute)
	}
	return ", about " + text.Duration(b.left) + " left"
}

// spend shows the cost, or the calls if they are nearer their limit and that is near.
func (b *Screen) spend() string {
	const near = 0.8
	spent, budget := b.c.State.Spent, b.c.State.Budget
	if budget.Calls == 0 {
		return text.Plural(spent.Calls, "call")
	}
	words, used := fmt.Sprintf("%d of %d calls", spent.Calls, budget.Calls), float64(spent.Calls)/float64(budget.Calls)
	if cost := spent.USD / cmp.Or(budget.USD, 1); spent.USD > 0 && budget.USD > 0 && used < max(near, cost) {
		words, used = "~"+text.Money(spent.USD)+" of "+text.Money(budget.USD), cost
	}
	if used >= near {
		return b.c.Theme.Say(theme.Warning, words)
	}
	return words
}

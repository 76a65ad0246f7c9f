package board

import (
	"cmp"
	"fmt"
	"time"

	"flowgate/ui/kit"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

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

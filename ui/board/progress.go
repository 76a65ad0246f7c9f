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
func (run *snapshot) progressLine() string {
	const minBar = 8
	t, p := run.c.Theme, run.progress
	done := t.Bold.Render(fmt.Sprintf("%d/%d", p.Done, p.Total))
	var running, blocked, skipped string
	if len(run.running) > 0 && run.live() {
		running = fmt.Sprintf("%d running", len(run.running))
	}
	if p.Blocked > 0 {
		blocked = t.Say(theme.NeedsPerson, fmt.Sprintf("%d blocked", p.Blocked))
	}
	if p.Skipped > 0 {
		skipped = fmt.Sprintf("%d skipped", p.Skipped)
	}
	elapsed := run.elapsed()
	figures := t.Join(done, running, elapsed, run.spend())
	for _, spans := range []string{elapsed, elapsed + run.timeLeft()} {
		if fuller := t.Join(done, running, blocked, skipped, spans, run.spend()); text.Width(fuller) <= run.c.Width-minBar-4 {
			figures = fuller
		}
	}
	return " " + kit.Bar(t, p.Done, p.Total, run.c.Width-text.Width(figures)-4) + "  " + figures
}

func (run *snapshot) elapsed() string {
	worked := run.c.State.Worked
	if run.live() {
		worked += max(0, run.c.Now.Sub(run.c.State.Updated))
	}
	return text.Duration(worked)
}

func (run *snapshot) timeLeft() string {
	if run.left == 0 || !run.live() || run.c.State.Pause != nil {
		return ""
	}
	if run.left < time.Minute {
		return ", under 1m left"
	}
	if run.left < time.Hour {
		return fmt.Sprintf(", about %dm left", run.left.Round(time.Minute)/time.Minute)
	}
	return ", about " + text.Duration(run.left) + " left"
}

// spend shows the cost, or the calls if they are nearer their limit and that is near.
func (run *snapshot) spend() string {
	const near = 0.8
	spent, budget := run.c.State.Spent, run.c.State.Budget
	if budget.Calls == 0 {
		return text.Plural(spent.Calls, "call")
	}
	words, used := fmt.Sprintf("%d of %d calls", spent.Calls, budget.Calls), float64(spent.Calls)/float64(budget.Calls)
	if cost := spent.USD / cmp.Or(budget.USD, 1); spent.USD > 0 && budget.USD > 0 && used < max(near, cost) {
		words, used = "~"+text.Money(spent.USD)+" of "+text.Money(budget.USD), cost
	}
	if used >= near {
		return run.c.Theme.Say(theme.Warning, words)
	}
	return words
}

package board

import (
	"fmt"
	"slices"

	"flowgate/flow/report"
	"flowgate/spec/plan"
	"flowgate/state"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// row is a line of a list: a glyph, a name, and at the right how things stand.
type row struct{ mark, name, note string }

func (r row) draw(lead string, width int) string {
	return text.Spread(lead+r.mark+" "+r.name, text.Truncate(r.note, width/2), width)
}

func (b *Screen) row(it item) row {
	card := b.c.State.Card(it.card)
	switch {
	case it.review != 0:
		return b.reviewRow(b.c.State.Review(it.review))
	case it.fix != "":
		return b.fixRow(card, fixOf(card, it.fix))
	case card != nil:
		return b.cardRow(card)
	}
	return b.phaseRow(it.phase)
}

// marked makes a row whose note is quiet, unless it is bad news.
func (b *Screen) marked(mark theme.Mark, name, note string) row {
	t := b.c.Theme
	style := t.Style(mark)
	if mark == theme.Done || mark == theme.Active {
		style = t.Dim
	}
	return row{t.Mark(mark), name, style.Render(note)}
}

func (b *Screen) named(id, title string) string {
	return b.c.Theme.Dim.Render(text.Line(id)) + " " + text.Line(title)
}

func (b *Screen) phaseRow(phase int) row {
	p, mark := b.phases[phase], theme.Pending
	switch {
	case p.blocked > 0:
		mark = theme.Needed
	case p.running > 0:
		mark = theme.Active
	case p.done == p.total && p.total > 0:
		mark = theme.Done
	}
	name := b.c.Theme.Bold.Render(text.Line(b.c.State.Phases[phase]))
	if b.folded[phase] {
		name += b.c.Theme.Dim.Render(" …")
	}
	return b.marked(mark, name, fmt.Sprintf("%d/%d", p.done, p.total))
}

func (b *Screen) cardRow(c *state.Card) row {
	name := b.named(c.Key, c.Title)
	switch fate := report.FateOf(c); {
	case fate.Proven() && c.Commit == "":
		return b.marked(theme.Done, name, "no commit")
	case fate.Proven():
		return b.marked(theme.Done, name, report.Short(c.Commit))
	case fate == report.Ticked:
		return row{b.c.Theme.Dim.Render(string(theme.Done)), name, b.c.Theme.Dim.Render("not checked")}
	case fate == report.ForDelivery:
		return b.marked(theme.Pending, name, "for you")
	case fate == report.Skipped:
		return b.marked(theme.Skipped, name, "skipped")
	case fate == report.Blocked:
		return b.marked(theme.Needed, name, "blocked")
	case stalled(c):
		return b.marked(theme.Needed, name, "can't land")
	case c.Step == "" || b.c.Gone:
		return b.marked(theme.Pending, name, b.waitsFor(c))
	case b.limited(c):
		return b.marked(theme.Paused, name, "rate limit")
	case c.Step == state.StepWait:
		return b.marked(theme.Paused, name, b.step(c))
	case c.Fix(state.FixOpen) != nil:
		return b.marked(theme.Again, name, fmt.Sprintf("fix %d/%d · %s", c.FixesUsed, c.Fix(state.FixOpen).Limit, b.clock(c)))
	case c.Retries > 0 && c.Step == state.StepBuild:
		return b.marked(theme.Again, name, fmt.Sprintf("retry %d · %s", c.Retries, b.clock(c)))
	}
	return b.spinning(name, b.step(c))
}

// stalled reports whether something of the person's is in the way of a card's landing.
func stalled(c *state.Card) bool { return c.Status == state.Evaluated && c.Waiting != "" }

// limited reports whether a card's next call is held back by a rate limit.
func (b *Screen) limited(c *state.Card) bool {
	s := b.c.State
	calling := slices.ContainsFunc(c.Calls, func(id int) bool { return s.Call(id).Ended.IsZero() })
	needsAgent := c.Step == state.StepBuild || c.Step == state.StepEvaluate || c.Step == state.StepSplit
	return needsAgent && !calling && s.Limited != nil && s.Limited.Until.After(b.c.Now)
}

func (b *Screen) spinning(name, note string) row { return row{b.c.Spinner(), name, note} }

func (b *Screen) step(c *state.Card) string { return string(c.Step) + " " + b.clock(c) }

func (b *Screen) clock(c *state.Card) string { return text.Duration(b.c.Now.Sub(c.Since)) }

// waitsFor says why an unfinished card is not running.
func (b *Screen) waitsFor(c *state.Card) string {
	s := b.c.State
	switch open := b.awaited(c); {
	case slices.Contains(s.Held(c.Group), c.Key):
		return "proven, held"
	case len(open) == 1:
		return "after " + text.Line(open[0])
	case len(open) > 1:
		return fmt.Sprintf("after %s +%d", text.Line(open[len(open)-1]), len(open)-1)
	case !b.live() || s.Pause != nil:
		return "not running"
	case b.firstOpen < len(s.Cards) && s.Cards[b.firstOpen].Phase < c.Phase:
		return "later phase"
	case slices.ContainsFunc(s.Reviews, func(r *state.Review) bool { return !r.Over() && r.Phase < c.Phase }):
		return "after review"
	}
	if i := slices.IndexFunc(b.running, func(other *state.Card) bool { return plan.Overlap(other.Files, c.Files) }); i >= 0 {
		return text.Line(b.running[i].Key) + " has its files"
	}
	return "queued"
}

// awaited lists the unfinished cards that a card names, and the nearest of
// those that it waits for only because they come before it.
func (b *Screen) awaited(c *state.Card) (keys []string) {
	s := b.c.State
	for _, key := range slices.Concat(c.Depends, c.Subs) {
		if other := s.Card(key); other != nil && !other.Settled() {
			keys = append(keys, key)
		}
	}
	for i := s.Place(c.From) - 1; i >= b.firstOpen; i-- {
		if other := s.Cards[i]; !other.Settled() {
			return append(slices.DeleteFunc(keys, func(key string) bool { return key == other.Key }), other.Key)
		}
	}
	return keys
}

func (b *Screen) fixRow(c *state.Card, fix *state.Fix) row {
	name := b.named(fix.ID, fix.Title)
	switch {
	case fix.Status == state.FixDone:
		return b.marked(theme.Done, name, "landed")
	case fix.Status == state.FixFailed:
		return b.marked(theme.Failed, name, "failed")
	case c.Status == state.Skipped:
		return b.marked(theme.Skipped, name, "skipped")
	case c.Step == "" || b.c.Gone:
		return b.marked(theme.Pending, name, b.waitsFor(c))
	}
	return b.spinning(name, b.step(c))
}

var reviewMarks = map[state.ReviewStatus]theme.Mark{
	state.ReviewRunning:    theme.Pending,
	state.ReviewFixing:     theme.Again,
	state.ReviewPassed:     theme.Done,
	state.ReviewOpen:       theme.Failed,
	state.ReviewUnanswered: theme.Warning,
}

func (b *Screen) reviewRow(r *state.Review) row {
	name := text.Line(r.Title)
	if r.Status == state.ReviewRunning && b.live() {
		return b.spinning(name, fmt.Sprintf("round %d · %s", len(r.Rounds), text.Duration(b.c.Now.Sub(r.Last().Started))))
	}
	return b.marked(reviewMarks[r.Status], name, report.Standing(r))
}

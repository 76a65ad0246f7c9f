package board

import (
	"fmt"
	"slices"
	"strings"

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

func (run *snapshot) row(it item) row {
	card := run.c.State.Card(it.card)
	switch {
	case it.stage != "":
		return run.stageRow(it.stage)
	case it.review != 0:
		return run.reviewRow(run.c.State.Review(it.review))
	case it.fix != "":
		return run.fixRow(card, fixOf(card, it.fix))
	case card != nil:
		return run.cardRow(card)
	}
	return run.phaseRow(it.phase)
}

// marked makes a row whose note is dim if all is well, and otherwise has the mark's colour.
func (run *snapshot) marked(mark theme.Mark, name, note string) row {
	t := run.c.Theme
	style := t.Style(mark)
	if mark == theme.Done || mark == theme.Active {
		style = t.Dim
	}
	return row{t.Mark(mark), name, style.Render(note)}
}

func (run *snapshot) named(id, title string) string {
	return run.c.Theme.Dim.Render(text.Line(id)) + " " + text.Line(title)
}

func (run *snapshot) phaseRow(phase int) row {
	p, mark := run.phases[phase], theme.Pending
	switch {
	case p.blocked > 0:
		mark = theme.NeedsPerson
	case p.running > 0:
		mark = theme.Active
	case p.done == p.total && p.total > 0:
		mark = theme.Done
	}
	name := run.c.Theme.Bold.Render(text.Line(run.c.State.Phases[phase]))
	return run.marked(mark, name, fmt.Sprintf("%d/%d", p.done, p.total))
}

func (run *snapshot) cardRow(c *state.Card) row {
	name := run.named(c.Key, c.Title)
	switch outcome := report.FateOf(c); {
	case outcome.Proven() && c.Commit == "":
		return run.marked(theme.Done, name, "no commit")
	case outcome.Proven():
		return run.marked(theme.Done, name, report.Short(c.Commit))
	case c.WaitsForPerson():
		return run.marked(theme.NeedsPerson, name, "for you")
	case outcome == report.Ticked || outcome == report.ByPerson:
		return row{run.c.Theme.Dim.Render(string(theme.Done)), name, run.c.Theme.Dim.Render("not checked")}
	case outcome == report.Delivered:
		return run.marked(theme.Done, name, "delivered")
	case outcome == report.ForDelivery:
		return run.marked(theme.Pending, name, "for you")
	case outcome == report.Skipped:
		return run.marked(theme.Skipped, name, "skipped")
	case outcome == report.Blocked:
		return run.marked(theme.NeedsPerson, name, "blocked")
	case landingBlocked(c):
		return run.marked(theme.NeedsPerson, name, "can't land")
	case c.Step == "" || run.c.Gone:
		return run.marked(theme.Pending, name, run.waitsFor(c))
	case run.rateLimited(c):
		return run.marked(theme.Paused, name, "rate limit")
	case c.Step == state.StepWait:
		return run.marked(theme.Paused, name, run.step(c))
	case c.Fix(state.FixOpen) != nil:
		return run.marked(theme.Retrying, name, fmt.Sprintf("fix %d/%d · %s", c.FixesUsed, c.Fix(state.FixOpen).Limit, run.clock(c)))
	case c.Retries > 0 && c.Step == state.StepBuild:
		return run.marked(theme.Retrying, name, fmt.Sprintf("retry %d · %s", c.Retries, run.clock(c)))
	}
	return run.spinning(name, run.step(c))
}

// landingBlocked reports whether a card can't land because it would overwrite one of the user's files.
func landingBlocked(c *state.Card) bool { return c.Status == state.Evaluated && c.Waiting != "" }

// rateLimited reports whether a card's next call is held back by a rate limit.
func (run *snapshot) rateLimited(c *state.Card) bool {
	s := run.c.State
	calling := slices.ContainsFunc(c.Calls, func(id int) bool { return s.Call(id).Ended.IsZero() })
	needsAgent := c.Step == state.StepBuild || c.Step == state.StepEvaluate || c.Step == state.StepSplit
	return needsAgent && !calling && s.Limited != nil && s.Limited.Until.After(run.c.Now)
}

func (run *snapshot) spinning(name, note string) row { return row{run.c.Spinner(), name, note} }

func (run *snapshot) step(c *state.Card) string {
	if c.Step == state.StepQueue {
		return fmt.Sprintf("queue #%d %s", run.placeInQueue(c), run.clock(c))
	}
	return string(c.Step) + " " + run.clock(c)
}

func (run *snapshot) clock(c *state.Card) string { return text.Duration(run.c.Now.Sub(c.Since)) }

// waitsFor says why an unfinished card is not running.
func (run *snapshot) waitsFor(c *state.Card) string {
	s := run.c.State
	var active []string
	for _, other := range run.running {
		active = append(active, other.Group)
	}
	switch wait := run.graph.Why(c.Key, active); {
	case slices.Contains(s.Held(c.Group), c.Key):
		return "proven, lands later"
	case len(wait.After) == 1:
		return "after " + text.Line(wait.After[0])
	case len(wait.After) > 1:
		return fmt.Sprintf("after %s +%d", text.Line(wait.After[len(wait.After)-1]), len(wait.After)-1)
	case c.Kind == plan.Human:
		return "for you"
	case !run.live() || s.Pause != nil:
		return "not running"
	case !s.Prepared && run.activeStage() != "":
		return "after " + strings.ToLower(string(run.activeStage()))
	case wait.Checkpoint != "":
		return text.Line(wait.Checkpoint) + " is red"
	case wait.Files != "":
		return "shares files with " + text.Line(wait.Files)
	}
	return "queued"
}

func (run *snapshot) fixRow(c *state.Card, fix *state.Fix) row {
	name := run.named(fix.ID, fix.Title)
	switch {
	case fix.Status == state.FixDone:
		return run.marked(theme.Done, name, "landed")
	case fix.Status == state.FixFailed:
		return run.marked(theme.Failed, name, "failed")
	case c.Status == state.Skipped:
		return run.marked(theme.Skipped, name, "skipped")
	case c.Step == "" || run.c.Gone:
		return run.marked(theme.Pending, name, run.waitsFor(c))
	}
	return run.spinning(name, run.step(c))
}

var reviewMarks = map[state.ReviewStatus]theme.Mark{
	state.ReviewRunning:    theme.Pending,
	state.ReviewFixing:     theme.Retrying,
	state.ReviewPassed:     theme.Done,
	state.ReviewOpen:       theme.Failed,
	state.ReviewUnanswered: theme.Warning,
}

func (run *snapshot) reviewRow(r *state.Review) row {
	name := text.Line(r.Title)
	if r.Status == state.ReviewRunning && run.live() {
		return run.spinning(name, fmt.Sprintf("round %d · %s", len(r.Rounds), text.Duration(run.c.Now.Sub(r.Last().Started))))
	}
	return run.marked(reviewMarks[r.Status], name, report.ReviewStatus(r))
}

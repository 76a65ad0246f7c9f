// Package chart draws an analysis as bars for a terminal.
package chart

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"flowgate/flow/analyze"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// shown is how many rows of a long list a chart has.
const shown = 12

// Analysis draws all of a, in lines of at most width cells.
func Analysis(t *theme.Theme, a analyze.Analysis, width int) []string {
	return fit(slices.Concat(
		[]string{t.Title.Render(text.Line(a.Spec))},
		Spending(t, a.Spending, width),
		firstTry(t, a.FirstTry, width),
		failures(t, a.Failures, width),
		experience(t, a.Experience, width),
		timeline(t, a.Timeline, width),
		criticalPath(t, a.Path, width),
	), width)
}

// Spending draws the agents' time by role, phase and task, beside what it cost.
func Spending(t *theme.Theme, s analyze.Spending, width int) []string {
	if s.Total.Calls == 0 {
		return text.Wrap("No agent has been called yet.", width)
	}
	total := t.Join(text.Plural(s.Total.Calls, "agent call"), took(s.Total.Seconds)+" of agent time",
		text.Count(s.Total.Tokens())+" tokens", text.Cost(s.Total.USD))
	return fit(slices.Concat(
		text.Wrap(total, width),
		shares(t, "By role", s.Roles, width),
		shares(t, "By phase", s.Phases, width),
		shares(t, "By task", s.Tasks, width),
	), width)
}

func shares(t *theme.Theme, title string, all []analyze.Share, width int) []string {
	return top(t, title, []string{"time", "cost", "calls", "tokens", "prompts"}, all, width, func(s analyze.Share) bar {
		price := "–"
		if s.USD > 0 {
			price = fmt.Sprintf("$%.2f", s.USD)
		}
		return bar{s.Name, s.Seconds, []string{
			took(s.Seconds), price, strconv.Itoa(s.Calls), text.Count(s.Tokens()), text.Count(s.PromptBytes) + "B",
		}}
	})
}

// top draws the first items of a list, and counts the rest.
func top[T any](t *theme.Theme, title string, heads []string, items []T, width int, row func(T) bar) []string {
	var rows []bar
	for _, item := range items[:min(len(items), shown)] {
		rows = append(rows, row(item))
	}
	lines := bars(t, title, heads, rows, width)
	if more := len(items) - len(rows); more > 0 {
		lines = append(lines, t.Dim.Render(fmt.Sprintf("  and %d more, in flowgate analyze --json", more)))
	}
	return lines
}

func firstTry(t *theme.Theme, f analyze.FirstTry, width int) []string {
	if f.Of == 0 {
		return nil
	}
	return bars(t, fmt.Sprintf("First try: %.0f%%", 100*f.Rate), []string{"tasks"}, []bar{
		{"landed at once", float64(f.Landed), []string{strconv.Itoa(f.Landed)}},
		{"failed first", float64(f.Of - f.Landed), []string{strconv.Itoa(f.Of - f.Landed)}},
	}, width)
}

func failures(t *theme.Theme, all []analyze.Failure, width int) []string {
	return top(t, "Failures", []string{"times", "tasks"}, all, width, func(f analyze.Failure) bar {
		tasks := text.Truncate(text.Line(strings.Join(f.Tasks, ", ")), 24)
		return bar{string(f.Cause), float64(f.Count), []string{strconv.Itoa(f.Count), tasks}}
	})
}

func experience(t *theme.Theme, all []analyze.Entry, width int) []string {
	return top(t, "Experience", []string{"given", "applied"}, all, width, func(e analyze.Entry) bar {
		return bar{e.ID, float64(len(e.Given)), []string{strconv.Itoa(len(e.Given)), strconv.Itoa(len(e.Applied))}}
	})
}

// criticalPath draws the chain in order, or its longest links if it is long.
func criticalPath(t *theme.Theme, p analyze.CriticalPath, width int) []string {
	if len(p.Chain) == 0 {
		return nil
	}
	title, chain := "Critical path", p.Chain
	if len(chain) > shown {
		title = "Critical path, longest first"
		chain = slices.SortedStableFunc(slices.Values(chain), func(a, b analyze.Link) int { return cmp.Compare(b.Seconds, a.Seconds) })
	}
	lines := top(t, title, []string{"time", "gap before"}, chain, width, func(l analyze.Link) bar {
		return bar{l.Role + " " + l.For, l.Seconds, []string{took(l.Seconds), took(l.GapSeconds)}}
	})
	sum := fmt.Sprintf("Of %s from the first call to the last, this chain took %s, and no agent was working for %s.",
		took(p.WallSeconds), took(p.ChainSeconds), took(p.IdleSeconds))
	return append(lines, text.Hang("  ", theme.Paint(t.Dim, text.Wrap(sum, width-2)))...)
}

func took(seconds float64) string { return text.Took(time.Duration(seconds * float64(time.Second))) }

func fit(lines []string, width int) []string {
	for i, line := range lines {
		lines[i] = text.Truncate(line, width)
	}
	return lines
}

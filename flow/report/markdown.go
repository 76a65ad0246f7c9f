package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"flowgate/spec/doc"
	"flowgate/state"
)

// bodyLimit keeps clear of the 65,536 characters that GitHub allows a body.
const bodyLimit = 60_000

// Markdown renders the whole report. What is unfinished comes first.
func (r Report) Markdown() string {
	var b strings.Builder
	for _, part := range r.sections() {
		b.WriteString(part.render(-1))
	}
	return strings.TrimSuffix(b.String(), "\n")
}

// PullRequestTitle is the goal's first line, within a subject's usual length.
func (r Report) PullRequestTitle() string {
	const longest = 71
	line, _, _ := strings.Cut(strings.TrimLeft(r.Goal, "# \t\r\n"), "\n")
	return cmp.Or(oneLine(line, longest), r.Spec)
}

// PullRequestBody is Markdown within 60 KB. Long lists are cut, and say so; no
// section is left out.
func (r Report) PullRequestBody() string {
	if whole := r.Markdown(); len(whole) <= bodyLimit {
		return whole
	}
	const reserve = 2000 // for each later section
	var b strings.Builder
	parts := r.sections()
	for i, part := range parts {
		later := len(parts) - 1 - i
		b.WriteString(part.render(bodyLimit - b.Len() - later*reserve))
	}
	return strings.TrimSuffix(b.String(), "\n")
}

// section is a heading and its rows. With no rows, it is not shown.
type section struct {
	head string
	rows []string
}

// render returns the rows that fit in limit bytes, or all if it is negative.
func (s section) render(limit int) string {
	const cutNote = "\n_%d more: `flowgate report` prints them all._\n"
	if len(s.rows) == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString(s.head)
	for i, row := range s.rows {
		if limit >= 0 && b.Len()+len(row)+2*len(cutNote) > limit {
			fmt.Fprintf(&b, cutNote, len(s.rows)-i)
			break
		}
		b.WriteString(row + "\n")
	}
	return b.String() + "\n"
}

func (r Report) sections() []section {
	return []section{
		{"# " + plain(r.Spec) + "\n\n", r.header()},
		{"## Not settled\n\n", r.unsettled()},
		{"## Acceptance criteria\n\n| Criterion | Tasks | Sign-off |\n|---|---|---|\n", r.criterionRows()},
		{"## The bug's reproduction\n\n", r.reproduction()},
		{"## Tasks\n\n| Task | Result | Commit | Check |\n|---|---|---|---|\n", rows(r.Tasks, Task.row)},
		{"## Reviews\n\n", r.reviewRows()},
		{"## Approvals\n\n", rows(r.Approvals, Approval.row)},
		{"## Assumptions\n\nNobody was asked: each is the recommended answer.\n\n", rows(r.Assumptions, Assumption.row)},
	}
}

func rows[T any](items []T, row func(T) string) []string {
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = row(item)
	}
	return all
}

var outcomes = map[state.Outcome]string{
	state.Complete:   "Complete",
	state.ReviewLeft: "A review or the final proof is not settled",
	state.Waiting:    "Waiting for a person",
	state.Incomplete: "Work is left",
}

func (r Report) header() []string {
	proven := 0
	for _, t := range r.Tasks {
		if t.Fate.Proven() {
			proven++
		}
	}
	line := fmt.Sprintf("**%s.** Tasks proven and landed on %s: %d of %d. Time: %s. Agent calls: %d.", outcomes[r.Outcome],
		code(r.Branch), proven, r.Progress.Total, time.Duration(r.Seconds)*time.Second, r.Spent.Calls)
	if r.Spent.USD > 0 {
		line += fmt.Sprintf(" Estimated cost: $%.2f.", r.Spent.USD)
	}
	if r.FinalProof != nil && len(r.FinalProof.Checks) > 0 {
		line += " Final proof: " + r.FinalProof.String() + "."
	}
	line = strings.TrimSpace(line + " " + r.Disclaimer)
	if r.Goal == "" {
		return []string{line}
	}
	return []string{"Goal: " + plain(r.Goal), "", line}
}

func (r Report) unsettled() []string {
	lines := rows(r.Unsettled, func(what string) string { return "- " + plain(what) })
	for _, review := range r.Reviews {
		for _, f := range review.Findings {
			if f.Open {
				lines = append(lines, fmt.Sprintf("- Open finding of review %d: %s", review.ID, f.text()))
			}
		}
	}
	for _, caveat := range r.Caveats {
		lines = append(lines, "- "+plain(caveat.Text))
	}
	if len(r.Unreviewed) > 0 {
		lines = append(lines, "- Landed, but not reviewed: "+plain(strings.Join(r.Unreviewed, ", ")))
	}
	for _, t := range r.Tasks {
		if t.Fate.Proven() || t.Fate == Delivered {
			continue
		}
		line := fmt.Sprintf("- Task %s, %s: **%s**", plain(t.ID), plain(t.Title), t.Fate)
		if t.Failure != "" {
			line += " (" + plain(t.Failure) + ")"
		}
		lines = append(lines, line)
	}
	return lines
}

func (r Report) criterionRows() []string {
	tasks := make(map[string]Task, len(r.Tasks))
	for _, t := range r.Tasks {
		tasks[t.ID] = t
	}
	return rows(r.Criteria, func(c Coverage) string {
		chain := strings.Join(rows(c.Tasks, func(id string) string { return link(id, tasks) }), "<br>")
		if chain == "" {
			chain = "**no task covers it**"
		}
		return fmt.Sprintf("| **%s** %s | %s | %s |", plain(c.ID), plain(c.Text), chain, verdict(c.SignOff))
	})
}

// link is one step of a criterion's chain: a task, its commit and its result.
func link(id string, tasks map[string]Task) string {
	t, ok := tasks[id]
	switch {
	case !ok:
		return plain(id) + ": " + string(NotDone)
	case t.Commit == "":
		return plain(id) + ": " + string(t.Fate)
	}
	return fmt.Sprintf("%s in %s: %s", plain(id), Short(t.Commit), t.Fate)
}

func verdict(j *doc.Judgment) string {
	if j == nil {
		return "not judged"
	}
	word := "**fail**"
	if j.Pass {
		word = "pass"
	}
	if j.Evidence == "" {
		return word
	}
	return word + ": " + plain(j.Evidence)
}

func (r Report) reproduction() []string {
	if r.Before == nil && r.After == nil {
		return nil
	}
	line := func(when string, c *Check) string {
		if c == nil {
			return "- " + when + ": not run"
		}
		return fmt.Sprintf("- %s: %s, %s", when, code(c.Command), c.result())
	}
	return []string{line("Before", r.Before), line("After", r.After)}
}

func (c *Check) result() string {
	return (&state.CheckResult{Exit: c.Exit, TimedOut: c.TimedOut}).Ending()
}

func (t Task) row() string {
	result, check := string(t.Fate), "none run"
	if t.Fixes > 0 {
		result += fmt.Sprintf("; fixes: %d", t.Fixes)
	}
	for _, j := range t.Verdicts {
		if !j.Pass {
			result += "; **" + plain(j.ID) + " failed**"
		}
	}
	if len(t.Unjudged) > 0 {
		result += "; not judged: " + plain(strings.Join(t.Unjudged, ", "))
	}
	if t.After != nil {
		check = cell(code(t.After.Command)) + ": " + t.After.result()
		if t.Before != nil {
			check += " (before: " + t.Before.result() + ")"
		}
	}
	return fmt.Sprintf("| %s %s | %s | %s | %s |", plain(t.ID), plain(t.Title), result, Short(t.Commit), check)
}

func (r Report) reviewRows() []string {
	var lines []string
	for _, review := range r.Reviews {
		lines = append(lines, fmt.Sprintf("- Review %d, %s: %s", review.ID, plain(review.Title), review.Standing))
		for _, f := range review.Findings {
			lines = append(lines, fmt.Sprintf("  - Round %d: %s", f.Round, f.text()))
		}
	}
	return lines
}

func (f Finding) text() string { return plain(f.Title) + " (" + plain(f.Fate) + ")" }

func (a Approval) row() string {
	switch a.By {
	case "":
		return "- " + code(a.Document) + ": **not approved**"
	case state.ByQuickMode, state.ByAdoption:
		return fmt.Sprintf("- %s: accepted by %s, not by a person", code(a.Document), a.By)
	}
	return fmt.Sprintf("- %s: approved by %s on %s, text %s",
		code(a.Document), plain(a.By), a.At.UTC().Format("2006-01-02 15:04 MST"), code(Short(a.Hash)))
}

func (a Assumption) row() string {
	return "- Asked: " + plain(a.Question) + " Assumed: " + plain(a.Answer)
}

package board

import (
	"fmt"
	"slices"
	"strings"

	"flowgate/flow/report"
	"flowgate/spec/doc"
	"flowgate/state"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// writeCause says why a fix exists: a card's failure or, with no fix, the
// finding that the card itself was made for.
func writeCause(w *textBuilder, c *state.Card, fix *state.Fix) {
	w.heading("Lineage")
	if isReviewFix(c) {
		w.live(func() row { return w.run.reviewRow(w.run.c.State.Review(c.Origin.Review)) })
	}
	if c.Origin != nil {
		if parent := w.run.c.State.Card(c.Origin.Parent); parent != nil {
			w.live(func() row { return w.run.cardRow(parent) })
		}
	}
	writeFixTree(w, c, len(w.entries)-1)
	w.heading("Cause")
	if fix != nil {
		writeFailure(w, &fix.Failure)
		if fix.Block != "" {
			w.heading("The fix task")
			w.plain(fix.Block)
		}
		return
	}
	for _, round := range w.run.c.State.Review(c.Origin.Review).Rounds {
		for _, f := range round.Findings {
			if f.Fix == c.Key {
				writeFinding(w, theme.Warning, f)
			}
		}
	}
}

// writeFixTree draws a card at some depth, and each fix under what it fixes.
func writeFixTree(w *textBuilder, c *state.Card, depth int) {
	branch := func(depth int, of func() row) {
		w.live(func() row {
			r := of()
			if depth > 0 {
				r.mark = text.Spaces(2*depth-2) + w.run.c.Theme.Faint.Render("└ ") + r.mark
			}
			return r
		})
	}
	branch(depth, func() row { return w.run.cardRow(c) })
	depths := map[string]int{c.Key: depth}
	for _, fix := range c.Fixes {
		depths[fix.ID] = depths[fix.Of] + 1
		branch(depths[fix.ID], func() row { return w.run.fixRow(c, fix) })
	}
}

func writeFinding(w *textBuilder, mark theme.Mark, f state.Finding) {
	w.mark(mark, f.Title)
	w.subtext(f.Detail)
	w.subtext(strings.Join(f.Files, ", "))
}

var verdicts = map[state.Verdict]string{
	"":           "no verdict yet",
	state.Pass:   "passed",
	state.Fail:   "did not pass",
	state.Silent: "the reviewer gave no verdict",
}

func writeReview(w *textBuilder, r *state.Review) {
	w.mark(reviewMarks[r.Status], capitalize(report.ReviewStatus(r))+".")
	w.subtext("Over " + text.Plural(len(r.Cards), "task") + ": " + strings.Join(r.Cards, ", "))
	findings := report.Findings(w.run.c.State, r)
	for i, round := range r.Rounds {
		w.heading(fmt.Sprintf("Round %d: %s", i+1, verdicts[round.Verdict]))
		for _, f := range round.Findings {
			writeFinding(w, findingMark(w.run.c.State, f, findings[0]), f)
			w.add("  "+w.t.Accent.Render("→")+" ", w.t.Plain, findings[0].Fate)
			findings = findings[1:]
		}
		writeResults(w, round.Quality)
		for _, j := range round.Verdicts {
			w.mark(passMark(j.Pass), j.ID+" "+criterionText(w.run.c.State, j.ID))
			w.subtext(j.Evidence)
		}
	}
}

// criterionText finds what a reviewer's id stands for: "1.2/B1" of a card, or "AC-1.1" of the requirements.
func criterionText(s *state.State, id string) string {
	var criteria []doc.Criterion
	if key, own, ofCard := strings.Cut(id, "/"); ofCard && s.Card(key) != nil {
		id, criteria = own, s.Card(key).Criteria
	} else if briefing := s.Document(state.PhaseTasks).Briefing; briefing != nil {
		for _, covered := range briefing.Coverage {
			criteria = append(criteria, covered.Criterion)
		}
	}
	if i := slices.IndexFunc(criteria, func(c doc.Criterion) bool { return doc.CriterionKey(c.ID) == doc.CriterionKey(id) }); i >= 0 {
		return criteria[i].Text
	}
	return ""
}

func findingMark(s *state.State, f state.Finding, outcome report.Finding) theme.Mark {
	switch fix := s.Card(f.Fix); {
	case outcome.Open:
		return theme.Failed
	case fix != nil && fix.Status == state.Done:
		return theme.Done
	}
	return theme.Pending
}

package board

import (
	"slices"

	"flowgate/flow/analyze"
	"flowgate/state"
	"flowgate/ui/chart"
	"flowgate/ui/kit"
	"flowgate/ui/narrate"
	"flowgate/ui/theme"
)

var pageTitles = map[page]string{spendPage: "Spend", noticesPage: "Notices", summaryPage: "Summary"}

func writePhase(w *textBuilder, phase int) {
	for _, card := range w.run.c.State.Cards {
		if phaseOf(w.run.c.State, card) == phase && !isReviewFix(card) {
			w.entries = append(w.entries, entry{card.Key + " " + card.Title, func(width int) []string {
				return []string{w.run.cardRow(card).draw("", width)}
			}})
		}
	}
}

func writeSpend(w *textBuilder) {
	s := w.run.c.State
	if s.Budget.Calls > 0 {
		w.addRows(w.t.Join(w.t.Bold.Render("The run pauses at "+narrate.Budget(s.Limits(s.Budget))), keyHints(w.t, "+", "raise")))
	}
	w.addRows(chart.Spending(w.t, analyze.Spend(s), kit.Inner(w.run.c.Width))...)
}

func writeNotices(w *textBuilder) {
	for _, notice := range slices.Backward(w.run.c.State.Notices) {
		w.add(w.t.Dim.Render(notice.At.Local().Format("15:04:05"))+"  ", w.t.Plain, notice.Text)
	}
	if len(w.entries) == 0 {
		w.hint("What you should know, but need not act on, appears here.")
	}
}

var toneMarks = map[narrate.Tone]theme.Mark{
	narrate.Plain:   theme.Pending,
	narrate.Good:    theme.Done,
	narrate.Warning: theme.Warning,
	narrate.Bad:     theme.Failed,
}

// writeSummary puts the next step under the verdict and what landed last, so
// that good news cannot push the rest out of sight.
func (b *Screen) writeSummary(w *textBuilder) {
	sections := narrate.Sections(b.c.State)
	if i := 1 + slices.IndexFunc(sections[1:], func(s narrate.Section) bool { return s.Tone == narrate.Good }); i > 0 {
		sections = slices.Concat(sections[:i], sections[i+1:], sections[i:i+1])
	}
	for i, section := range sections {
		mark := toneMarks[section.Tone]
		lead, title, body := w.t.Mark(mark)+" ", w.t.Bold, w.t.Plain
		if i == 0 {
			title, body = w.t.Style(mark).Bold(true), w.t.Dim
		}
		w.gap()
		w.add(lead, title, section.Title)
		for _, line := range section.Lines {
			w.add("  ", body, line)
		}
		if i == 0 {
			b.writeNext(w)
		}
	}
}

func (b *Screen) writeNext(w *textBuilder) {
	w.gap()
	next := func(keys string) { w.addRows("  " + keys) }
	guide, complete := b.c.Guide(), b.run.outcome == state.Complete
	needsShell := b.c.Gone && !complete || complete && len(guide.NextSteps) > 0
	if guide.ReviewHint != "" && complete && len(b.c.State.Changes.Requests) == 0 {
		next(keyHints(w.t, "c", guide.ReviewHint))
	} else if b.run.progress.Done > 0 {
		next(keyHints(w.t, "c", "review the changes, comment on them, or ask for one more"))
	}
	switch {
	case b.openingPull:
		next("Opening the pull request…")
	case b.pullURL != "":
		w.add("  Pull request: ", w.t.Accent, b.pullURL)
	case b.canOpenPull() && !b.c.ReadOnly:
		next(keyHints(w.t, "P", "open a pull request, with the report as its body"))
	}
	switch {
	case needsShell:
	case len(b.run.needs) > 0:
		next(keysForNeed(b.run, b.run.needs[0], nil))
	case b.run.outcome == state.ReviewLeft:
		next(keyHints(w.t, "R", "review it again"))
	case b.run.progress.Skipped > 0:
		next(keyHints(w.t, "r", "retry a skipped task, once it is selected in the list"))
	}
	next(keyHints(w.t, "esc", "the lists, with diffs and proof", "$", "spend"))
	if needsShell {
		w.heading("From a shell")
		for _, line := range narrate.Next(b.c.State) {
			w.add("  ", w.t.Plain, line)
		}
	}
}

// writePage writes a page that takes the place of the lists.
func (b *Screen) writePage(w *textBuilder) {
	switch b.page {
	case spendPage:
		writeSpend(w)
	case noticesPage:
		writeNotices(w)
	case summaryPage:
		b.writeSummary(w)
	default:
	}
}

package board

import (
	"slices"

	"flowgate/flow/analyze"
	"flowgate/state"
	"flowgate/ui/chart"
	"flowgate/ui/kit"
	"flowgate/ui/narrate"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

var pageTitles = map[page]string{spendPage: "Spend", noticesPage: "Notices", summaryPage: "Summary"}

func (b *Screen) writePhase(w *writer, phase int) {
	for _, card := range b.c.State.Cards {
		if card.Phase == phase {
			w.entries = append(w.entries, entry{card.Key + " " + card.Title, func(width int) []string {
				return []string{b.cardRow(card).draw("", width)}
			}})
		}
	}
}

func (b *Screen) writeSpend(w *writer) {
	s := b.c.State
	if s.Budget.Calls > 0 {
		w.drawn(w.t.Join(w.t.Bold.Render("The run pauses at "+narrate.Budget(s.Budget)), b.keys("+", "raise")))
	}
	w.drawn(chart.Spending(w.t, analyze.Spend(s), kit.Inner(b.c.Width))...)
}

func (b *Screen) writeNotices(w *writer) {
	for _, notice := range slices.Backward(b.c.State.Notices) {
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

// writeSummary puts the next step under the verdict, where no list can push it out of sight.
func (b *Screen) writeSummary(w *writer) {
	for i, section := range narrate.Sections(b.c.State) {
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

func (b *Screen) writeNext(w *writer) {
	w.gap()
	next := func(keys string) { w.drawn("  " + keys) }
	switch {
	case b.requesting:
		next("Opening the pull request…")
	case b.request != "":
		w.add("  Pull request: ", w.t.Accent, b.request)
	case b.deliverable() && !b.c.ReadOnly:
		next(b.keys("P", "open a pull request, with the report as its body"))
	}
	switch {
	case b.c.Gone && b.outcome != state.Complete:
		for _, line := range narrate.Next(b.c.State) {
			w.add("  ", w.t.Plain, line)
		}
	case len(b.needs) > 0:
		next(b.answers(b.needs[0]))
	case b.outcome == state.ReviewLeft:
		next(b.keys("R", "have it reviewed again"))
	}
	next(b.keys("esc", "the lists of "+text.Plural(b.progress.Total, "task")+", with diffs and proof", "$", "spend"))
}

package board

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// banner is what a person must not miss, with the keys that answer it.
func (b *Screen) banner() []string {
	t, s := b.c.Theme, b.c.State
	var rows []string
	if limit := b.c.RateLimit(); limit != "" {
		rows = append(rows, t.Join(limit, t.Dim.Render(text.Line(s.Limited.Why))))
	}
	switch {
	case b.page == summaryPage: // it says all of this itself
	case len(b.needs) > 0:
		rows = append(rows, b.needRows(b.pressing())...)
	case b.ended:
		rows = append(rows, t.Bold.Render("The run has ended.")+"  "+b.keys("S", "summary"))
	}
	if n := len(s.Notices); n > 0 && s.Notices[n-1].At.After(b.noticed) {
		rows = append(rows, text.Spread(t.Mark(theme.Warning)+" "+text.Line(s.Notices[n-1].Text), b.keys("i", "notices"), b.c.Width-2))
	}
	return text.Hang(" ", rows)
}

// pressing is the need to show: the first, or the selected card's among cards.
func (b *Screen) pressing() state.Need {
	if card := b.selectedCard(); card != nil && b.needs[0].Card != "" {
		for _, need := range b.needs {
			if need.Card == card.Key {
				return need
			}
		}
	}
	return b.needs[0]
}

func (b *Screen) needRows(need state.Need) []string {
	t, width := b.c.Theme, b.c.Width-4
	mark, words := theme.Needed, text.Line(need.Text)
	if need.Card != "" {
		words = sentence(words)
	}
	if need.Kind == state.NeedResume {
		mark, words = theme.Paused, "Paused: "+words
		if len(b.running) > 0 {
			words = fmt.Sprintf("Pausing, with %s still running: %s", text.Plural(len(b.running), "task"), text.Line(need.Text))
		}
	}
	said := theme.Paint(t.Warn.Bold(true), kit.Clip(text.Wrap(words, width), max(1, b.c.Height/10), width))
	keys := b.answers(need)
	if more := len(b.needs) - 1; more > 0 {
		keys = t.Join(keys, b.keys("S", fmt.Sprintf("%d more", more)))
	}
	return text.Hang(t.Mark(mark)+" ", append(said, keys))
}

// answers names the keys that meet a need.
func (b *Screen) answers(need state.Need) string {
	card := b.selectedCard()
	switch {
	case b.c.Gone:
		return b.c.Theme.Dim.Render("Nothing is running. To go on: flowgate run " + text.Line(b.c.State.Spec.Name))
	case b.c.ReadOnly:
		return b.c.Theme.Dim.Render("You are watching read-only, so someone else must answer.")
	case need.Kind == state.NeedResume && b.c.State.Pause.Reason == state.PausedBudget:
		return b.keys("+", "raise the budget", "$", "see the spend")
	case need.Kind == state.NeedResume && b.c.State.Pause.Reason == state.PausedBlocked:
		return b.keys("p", "resume", "b", "go to a blocked task", "R", "retry all")
	case need.Kind == state.NeedResume:
		return b.keys("p", "resume")
	case need.Kind == state.NeedAnswer:
		return b.keys("a", "answer")
	case need.Kind == state.NeedVerdict:
		return b.keys("a", "go to the gate")
	case need.Kind == state.NeedRetry:
		return b.keys("R", "ask the writer again")
	case need.Kind == state.NeedRoom:
		return b.c.Theme.Dim.Render("It lands once that is out of the way.")
	}
	retry := "retry"
	if asks(b.c.State.Card(need.Card)) {
		retry = "answer"
	}
	switch {
	case card == nil || card.Key != need.Card:
		return b.keys("b", "go to it, to "+retry+", mend or skip it")
	case card.Lane == "":
		return b.keys("r", retry+" with a note", "s", "skip")
	}
	return b.keys("r", retry, "!", "shell in its lane", "m", "mended", "s", "skip")
}

// keys draws pairs of a key and what it does.
func (b *Screen) keys(pairs ...string) string {
	var parts []string
	for i := 0; i < len(pairs); i += 2 {
		parts = append(parts, b.c.Theme.Title.Render(pairs[i])+" "+pairs[i+1])
	}
	return b.c.Theme.Join(parts...)
}

// sentence gives a phrase its capital.
func sentence(phrase string) string {
	_, first := utf8.DecodeRuneInString(phrase)
	return strings.ToUpper(phrase[:first]) + phrase[first:]
}

package board

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// banner is the rows under the progress bar: what a person must not miss, with
// the keys that answer it.
type banner struct {
	run         *snapshot
	noticesRead time.Time // of the last notice that was shown in full
}

// view draws the banner. On the summary page it omits what the summary already says.
func (b *banner) view(open page, selected *state.Card) []string {
	c := b.run.c
	t, s := c.Theme, c.State
	var rows []string
	if limit := c.RateLimit(); limit != "" {
		rows = append(rows, t.Join(limit, t.Dim.Render(text.Line(s.Limited.Why))))
	}
	switch {
	case open == summaryPage:
	case len(b.run.needs) > 0:
		rows = append(rows, needRows(b.run, mostUrgent(b.run.needs, selected), selected)...)
	case b.run.ended:
		rows = append(rows, t.Bold.Render("The run has ended.")+"  "+keyHints(t, "S", "summary"))
	}
	if inquiry := c.Answering(); inquiry != nil && inquiry.Card != "" && inquiry.By != c.Viewer {
		rows = append(rows, t.Mark(theme.Question)+" "+text.Line(inquiry.By+" asks about task "+inquiry.Card+": "+inquiry.Text))
	}
	if n := len(s.Notices); n > 0 && s.Notices[n-1].At.After(b.noticesRead) {
		rows = append(rows, text.Spread(t.Mark(theme.Warning)+" "+text.Line(s.Notices[n-1].Text), keyHints(t, "i", "notices"), c.Width-2))
	}
	return text.Hang(" ", rows)
}

func (b *banner) markNoticesRead() {
	if notices := b.run.c.State.Notices; len(notices) > 0 {
		b.noticesRead = notices[len(notices)-1].At
	}
}

// mostUrgent picks the need to show: the first one, or the selected card's if the first is also about a card.
func mostUrgent(needs []state.Need, selected *state.Card) state.Need {
	if selected != nil && needs[0].Card != "" {
		for _, need := range needs {
			if need.Card == selected.Key {
				return need
			}
		}
	}
	return needs[0]
}

func needRows(run *snapshot, need state.Need, selected *state.Card) []string {
	t, width := run.c.Theme, run.c.Width-4
	mark, words := theme.NeedsPerson, text.Clean(strings.TrimSpace(need.Text))
	if need.Card != "" {
		words = capitalize(words)
	}
	if need.Kind == state.NeedResume {
		mark, words = theme.Paused, "Paused: "+words
		if len(run.running) > 0 {
			words = fmt.Sprintf("Pausing, with %s still running: %s", text.Plural(len(run.running), "task"), text.Line(need.Text))
		}
	}
	said := theme.Paint(t.Warn.Bold(true), kit.Clip(text.Wrap(words, width), max(1, run.c.Height/10), width))
	keys := keysForNeed(run, need, selected)
	if more := len(run.needs) - 1; more > 0 {
		keys = t.Join(keys, keyHints(t, "S", fmt.Sprintf("%d more", more)))
	}
	return text.Hang(t.Mark(mark)+" ", append(said, keys))
}

// keysForNeed names the keys with which a person can give the run what it waits for.
func keysForNeed(run *snapshot, need state.Need, card *state.Card) string {
	t := run.c.Theme
	switch {
	case run.c.Gone:
		return t.Dim.Render("Nothing is running. To resume: flowgate run " + text.Line(run.c.State.Spec.Name))
	case run.c.ReadOnly:
		return t.Dim.Render("You are watching read-only, so someone else must answer.")
	case need.Kind == state.NeedResume && run.c.State.Pause.Reason == state.PausedBudget:
		return keyHints(t, "+", "raise the budget", "$", "see the spend")
	case need.Kind == state.NeedResume && run.c.State.Pause.Reason == state.PausedBlocked:
		return keyHints(t, "p", "resume", "b", "go to a blocked task", "R", "retry all")
	case need.Kind == state.NeedResume:
		return keyHints(t, "p", "resume")
	case need.Kind == state.NeedAnswer:
		return keyHints(t, "a", "answer")
	case need.Kind == state.NeedApproval:
		return keyHints(t, "a", "go to the gate")
	case need.Kind == state.NeedRetry:
		return keyHints(t, "R", "ask the writer again")
	case need.Kind == state.NeedTask:
		return keyHints(t, "m", "I have done it")
	case need.Kind == state.NeedClearCheckout:
		return t.Dim.Render("It lands once that file is out of the way.")
	case need.Kind != state.NeedUnblock:
		return keyHints(t, "F", "see the pull request, and follow it again")
	}
	retry := "retry"
	if hasQuestion(run.c.State.Card(need.Card)) {
		retry = "answer"
	}
	switch {
	case card == nil || card.Key != need.Card:
		return keyHints(t, "b", "go to task "+text.Line(need.Card)+", to "+retry+", fix or skip it")
	case card.Lane == "":
		return keyHints(t, "r", retry+" with a note", "s", "skip")
	}
	return keyHints(t, "r", retry, "!", "shell in its lane", "m", "I fixed it", "s", "skip")
}

// keyHints draws pairs of a key and what it does.
func keyHints(t *theme.Theme, pairs ...string) string {
	var parts []string
	for i := 0; i < len(pairs); i += 2 {
		parts = append(parts, t.Title.Render(pairs[i])+" "+pairs[i+1])
	}
	return t.Join(parts...)
}

// capitalize makes the first letter upper case.
func capitalize(phrase string) string {
	_, first := utf8.DecodeRuneInString(phrase)
	return strings.ToUpper(phrase[:first]) + phrase[first:]
}

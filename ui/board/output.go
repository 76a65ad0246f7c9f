package board

import (
	"slices"

	"flowgate/flow/report"
	"flowgate/spec/plan"
	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// callOutput is a call's output, then what came of it. The state only appends to a
// call's lines or replaces them, so the returned text stays valid.
func callOutput(run *snapshot, call *state.Call) paneText {
	t, lines := run.c.Theme, call.Lines
	head, tail := newTextBuilder(run), newTextBuilder(run)
	if call.Dropped > 0 {
		head.hint("Not kept here: " + text.Plural(call.Dropped, "line") + " of this call's output.")
	}
	writeEnding(tail, call)
	first, last := len(head.entries), len(head.entries)+len(lines)
	return paneText{last + len(tail.entries), func(i int) entry {
		switch {
		case i < first:
			return head.entries[i]
		case i < last:
			lead, style := kit.OutputStyle(t, lines[i-first])
			return hanging(lead, style, lines[i-first].Text)
		}
		return tail.entries[i-last]
	}}
}

// writeEnding says how a call ended, and what flowgate made of its attempt.
func writeEnding(w *textBuilder, call *state.Call) {
	if call.Ended.IsZero() {
		if len(call.Lines) == 0 {
			w.hint("The " + call.Role + " has said nothing yet.")
		}
		return
	}
	w.addRows("")
	if call.Outcome != state.CallDone {
		w.mark(theme.Warning, "The call ended: "+string(call.Outcome))
		w.subtext(call.Detail)
	}
	if merge := w.run.c.State.Pull.LastMerge; merge != nil && slices.Contains(merge.Calls, call.ID) {
		writeMerge(w)
	}
	card := w.run.c.State.Card(call.Card)
	if card == nil {
		return
	}
	for _, attempt := range slices.Backward(card.Attempts) {
		if !attempt.Started.After(call.Started) {
			// A question is already in the output above, and in the card's status below.
			if f := attempt.Failure; f != nil && f.Cause != state.CauseQuestion {
				writeFailure(w, f)
			}
			break
		}
	}
	if call.ID == card.Calls[len(card.Calls)-1] {
		writeStatus(w, card)
	}
}

// writeNoCalls fills the Output tab of something that has had no call.
func writeNoCalls(w *textBuilder, card *state.Card) {
	if card == nil {
		w.hint("The reviewer's output appears here.")
		return
	}
	writeStatus(w, card)
	switch w.gap(); {
	case card.WaitsForPerson():
		w.plain(card.Block)
	case report.FateOf(card) == report.NotDone && card.Kind != plan.Human:
		w.hint("An agent's output appears here as it works.")
	default:
		w.hint("No agent was called for this task.")
	}
}

package board

import (
	"cmp"
	"fmt"
	"slices"

	"flowgate/flow/analyze"
	"flowgate/flow/report"
	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// stream is a call's output, then what came of it. The state only appends to a
// call's lines or replaces them, so the passage stays as it is.
func (b *Screen) stream(call *state.Call) passage {
	t, lines := b.c.Theme, call.Lines
	head, tail := &writer{t: t}, &writer{t: t}
	if call.Dropped > 0 {
		head.hint("Not kept here: " + text.Plural(call.Dropped, "line") + " of this call's output.")
	}
	b.writeEnding(tail, call)
	first, last := len(head.entries), len(head.entries)+len(lines)
	return passage{last + len(tail.entries), func(i int) entry {
		switch {
		case i < first:
			return head.entries[i]
		case i < last:
			lead, style := kit.Voice(t, lines[i-first])
			return hanging(lead, style, lines[i-first].Text)
		}
		return tail.entries[i-last]
	}}
}

// writeEnding says how a call ended, and what flowgate made of its attempt.
func (b *Screen) writeEnding(w *writer, call *state.Call) {
	if call.Ended.IsZero() {
		if len(call.Lines) == 0 {
			w.hint("The " + call.Role + " has said nothing yet.")
		}
		return
	}
	w.drawn("")
	if call.Outcome != state.CallDone {
		w.mark(theme.Warning, "The call ended: "+string(call.Outcome))
		w.aside(call.Detail)
	}
	card := b.c.State.Card(call.Card)
	if card == nil {
		return
	}
	for _, attempt := range slices.Backward(card.Attempts) {
		if !attempt.Started.After(call.Started) {
			writeFailure(w, attempt.Failure)
			break
		}
	}
	if call.ID == card.Calls[len(card.Calls)-1] {
		b.writeStanding(w, card)
	}
}

// writeSilence fills the Output tab of something that has had no call.
func (b *Screen) writeSilence(w *writer, card *state.Card) {
	if card == nil {
		w.hint("The reviewer's output appears here.")
		return
	}
	b.writeStanding(w, card)
	if w.gap(); report.FateOf(card) == report.NotDone {
		w.hint("An agent's output appears here as it works.")
	} else {
		w.hint("No agent was called for this task.")
	}
}

// streamFooter says which call this is, and whether more is coming.
func (b *Screen) streamFooter(call *state.Call) string {
	t, calls := b.c.Theme, b.calls()
	which := text.Line(call.Role + " " + call.Fix)
	if len(calls) > 1 {
		which = fmt.Sprintf("‹ %d/%d › %s", slices.Index(calls, call.ID)+1, len(calls), which)
	}
	if b.reader.scrolledBack() {
		return t.Join(t.Dim.Render(which), t.Say(theme.Paused, "scrolled back"), b.keys("f", "follow"))
	}
	if call.Ended.IsZero() && b.live() {
		return t.Dim.Render(which + " · last output " + text.Duration(b.c.Now.Sub(call.Heard)))
	}
	if !call.Ended.IsZero() {
		which += " · took " + text.Took(call.Ended.Sub(call.Started))
	}
	return t.Dim.Render(which)
}

// streamsView shows the end of every running call at once, and of the last
// call of each card that is being checked, so that panes don't come and go.
func (b *Screen) streamsView(height int) []string {
	const columnWidth, paneHeight = 70, 3
	t, s := b.c.Theme, b.c.State
	var calls []*state.Call
	for _, card := range b.running {
		if n := len(card.Calls); n > 0 {
			calls = append(calls, s.Call(card.Calls[n-1]))
		}
	}
	for _, call := range s.Running() {
		if b.live() && !slices.Contains(calls, call) {
			calls = append(calls, call)
		}
	}
	if len(calls) == 0 {
		empty := kit.Empty(t, "No agent is working now. Each one's output appears here, side by side.", kit.Inner(b.c.Width))
		return kit.Stack(t, b.c.Width, kit.Pane{Title: "All streams", Lines: empty, Height: height - 2})
	}
	across := max(1, min(b.c.Width/columnWidth, len(calls)))
	shown := calls[:min(len(calls), across*max(1, (height-1)/paneHeight))]
	var columns [][]string
	for x := range across {
		width := b.c.Width*(x+1)/across - b.c.Width*x/across
		column := shown[len(shown)*x/across : len(shown)*(x+1)/across]
		room, panes := height-1-len(column), make([]kit.Pane, len(column))
		for y, call := range column {
			panes[y] = b.streamPane(call, width, room*(y+1)/len(column)-room*y/len(column))
		}
		if more := len(calls) - len(shown); more > 0 && x == across-1 {
			panes[len(panes)-1].Footer = t.Dim.Render(fmt.Sprintf("%d more in a larger window", more))
		}
		columns = append(columns, kit.Stack(t, width, panes...))
	}
	return kit.Beside(columns...)
}

func (b *Screen) streamPane(call *state.Call, width, height int) kit.Pane {
	title, note := cmp.Or(analyze.Subject(call), call.Role), text.Line(call.Role)+" "+text.Duration(b.c.Now.Sub(call.Started))
	if card := b.c.State.Card(call.Card); card != nil {
		title, note = card.Key+" "+card.Title, b.step(card)
		if call.Fix != "" {
			note = "fix " + text.Line(call.Fix) + " · " + note
		}
	}
	var end kit.Log
	p := b.stream(call)
	lines := end.View(height, p.count, func(i int) []string { return p.entry(i).draw(kit.Inner(width)) })
	return kit.Pane{Title: text.Line(title), Note: b.c.Spinner() + " " + note, Lines: lines, Height: height}
}

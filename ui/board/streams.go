package board

import (
	"cmp"
	"fmt"
	"slices"

	"flowgate/flow/analyze"
	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/text"
)

// streamsView shows the end of every running call at once, and of the last
// call of each card that is being checked, so that panes don't come and go.
func streamsView(run *snapshot, height int) []string {
	const columnWidth, paneHeight = 70, 3
	t, s := run.c.Theme, run.c.State
	var calls []*state.Call
	for _, card := range run.running {
		if n := len(card.Calls); n > 0 {
			calls = append(calls, s.Call(card.Calls[n-1]))
		}
	}
	for _, call := range s.Running() {
		if run.live() && !slices.Contains(calls, call) {
			calls = append(calls, call)
		}
	}
	if len(calls) == 0 {
		empty := kit.Empty(t, "No agent is working now. Each one's output appears here, side by side.", kit.Inner(run.c.Width))
		return kit.Stack(t, run.c.Width, kit.Pane{Title: "All streams", Lines: empty, Height: height - 2})
	}
	across := max(1, min(run.c.Width/columnWidth, len(calls)))
	shown := calls[:min(len(calls), across*max(1, (height-1)/paneHeight))]
	var columns [][]string
	for x := range across {
		width := run.c.Width*(x+1)/across - run.c.Width*x/across
		column := shown[len(shown)*x/across : len(shown)*(x+1)/across]
		room, panes := height-1-len(column), make([]kit.Pane, len(column))
		for y, call := range column {
			panes[y] = streamPane(run, call, width, room*(y+1)/len(column)-room*y/len(column))
		}
		if more := len(calls) - len(shown); more > 0 && x == across-1 {
			panes[len(panes)-1].Footer = t.Dim.Render(fmt.Sprintf("%d more in a larger window", more))
		}
		columns = append(columns, kit.Stack(t, width, panes...))
	}
	return kit.Beside(columns...)
}

func streamPane(run *snapshot, call *state.Call, width, height int) kit.Pane {
	title, note := cmp.Or(analyze.Subject(call), call.Role), text.Line(call.Role)+" "+text.Duration(run.c.Now.Sub(call.Started))
	if card := run.c.State.Card(call.Card); card != nil {
		title, note = card.Key+" "+card.Title, run.step(card)
		if call.Fix != "" {
			note = "fix " + text.Line(call.Fix) + " · " + note
		}
	}
	var end kit.Log
	p := callOutput(run, call)
	lines := end.View(height, p.count, func(i int) []string { return p.entry(i).draw(kit.Inner(width)) })
	return kit.Pane{Title: text.Line(title), Note: run.c.Spinner() + " " + note, Lines: lines, Height: height}
}

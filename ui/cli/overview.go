package cli

import (
	"context"
	"fmt"
	"math"
	"time"

	"flowgate/flow/control"
	"flowgate/ui/text"
)

func (p project) listSpecs(ctx context.Context, asJSON bool) error {
	overview, err := p.Overview(ctx)
	switch {
	case err != nil:
		return failed(err)
	case asJSON:
		return showJSON(control.Overview{Specs: orEmpty(overview.Specs), Epics: orEmpty(overview.Epics)})
	case len(overview.Specs)+len(overview.Epics) == 0:
		return show("There are no specs here yet. Start one with `flowgate start GOAL`, or run a plan with `flowgate run PLAN.md`.")
	}
	rows := [][]string{{"  SPEC", "PHASE", "DONE", "UPDATED", "STATE"}}
	for _, spec := range overview.Specs {
		rows = append(rows, listingRow(spec))
	}
	for _, epic := range overview.Epics {
		rows = append(rows, listingRow(epic.Listing))
		for _, spec := range epic.Specs {
			status := spec.Status
			if spec.Waits != "" {
				status += " by " + spec.Waits
			}
			rows = append(rows, []string{"    " + text.Line(spec.Name), "", "", "", text.Line(status)})
		}
	}
	return show(align(rows, columns(math.MaxInt))...)
}

func listingRow(l control.Listing) []string {
	mark, done, updated := "  ", "", ""
	if l.Current {
		mark = "* "
	}
	if l.Total > 0 {
		done = fmt.Sprintf("%d/%d", l.Done, l.Total)
	}
	if !l.Updated.IsZero() {
		updated = text.Ago(time.Since(l.Updated))
	}
	return []string{mark + text.Line(l.Name), text.Line(string(l.Phase)), done, updated, text.Line(listingState(l))}
}

func listingState(l control.Listing) string {
	switch {
	case l.Waiting != "":
		return "waits for you: " + l.Waiting
	case l.Finished:
		return "finished"
	case l.Running:
		return "running"
	}
	return "stopped"
}

// align pads by cells, which text/tabwriter cannot do for Chinese.
func align(rows [][]string, width int) []string {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], text.Width(cell))
		}
	}
	lines := make([]string, len(rows))
	for r, row := range rows {
		last := len(row) - 1
		for i, cell := range row[:last] {
			lines[r] += text.Pad(cell, widths[i]+2)
		}
		lines[r] = text.Truncate(lines[r]+row[last], width)
	}
	return lines
}

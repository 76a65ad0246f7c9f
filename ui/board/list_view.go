package board

import (
	"fmt"

	"flowgate/ui/kit"
	"flowgate/ui/text"
)

var listTitles = [3]string{"Tasks", "Fixes", "Reviews"}

// width is what the lists need to show every title whole, up to half of the screen.
func (ls *lists) width() int {
	const (
		least = 42
		frame = 10 // the borders, the pointer, the indent and the mark
		note  = 16 // how the task stands, such as "fix 1/3 · 1m20s"
	)
	return min(max(least, ls.widest+frame+note), ls.run.c.Width/2)
}

// stacked gives the fixes and the reviews the rows they need, within a share
// that grows when they have the selection, and the tasks the rest.
func (ls *lists) stacked(width, room int, focused bool) []region {
	share := func(k kind) int {
		most := room / 5
		if k == ls.active {
			most = room / 2
		}
		return max(1, min(len(ls.all[k].items), most))
	}
	f, r := share(fixes), share(reviews)
	return []region{ls.region(tasks, width, room-f-r, focused), ls.region(fixes, width, f, focused), ls.region(reviews, width, r, focused)}
}

func (ls *lists) tabbed(width, height int, focused bool) region {
	z := ls.region(ls.active, width, height, focused)
	for k, title := range listTitles {
		if kind(k) != tasks {
			title = kit.CountedTab(title, len(ls.all[k].items))
		}
		z.pane.Tabs = append(z.pane.Tabs, title)
	}
	z.pane.Tab = int(ls.active)
	return z
}

func (ls *lists) region(k kind, width, height int, focused bool) region {
	t, l, inner := ls.run.c.Theme, &ls.all[k], kit.Inner(width)
	pane := kit.Pane{Title: listTitles[k], Height: height, Focused: k == ls.active && focused}
	pane.Lines = l.View(height, len(l.items), func(i int, selected bool) string {
		selected = selected && k == ls.active
		lead := t.Point(selected)
		if k == tasks && ls.groupedByPhase() && l.items[i].card != "" {
			lead += "  "
		}
		r := ls.run.row(l.items[i])
		if it := l.items[i]; k == tasks && it == (item{phase: it.phase}) && ls.folded[it.phase] {
			r.name += t.Dim.Render(" …")
		}
		line := r.draw(lead, inner)
		if selected && pane.Focused {
			return t.Highlight(line)
		}
		return line
	})
	switch {
	case len(l.items) == 0:
		pane.Lines = kit.Empty(t, ls.emptyText(k), inner)
	case len(l.items) > height:
		pane.Note = t.Dim.Render(fmt.Sprintf("%d/%d", l.Cursor+1, len(l.items)))
	}
	if ls.filter != "" {
		pane.Title += " /" + text.Line(ls.filter)
	} else if k == ls.active && ls.following && ls.run.live() {
		pane.Title += t.Dim.Render(" · following")
	}
	return region{pane: pane, list: k}
}

func (ls *lists) emptyText(k kind) string {
	if ls.filter != "" {
		return "Nothing matches. Esc clears the filter."
	}
	return [...]string{
		tasks:   "Tasks appear here once the plan is approved.",
		fixes:   "Fixes appear when something fails.",
		reviews: "Reviews appear as tasks land.",
	}[k]
}

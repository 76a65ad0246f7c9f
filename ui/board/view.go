package board

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/ui/kit"
	"flowgate/ui/text"
)

var listTitles = [3]string{"Tasks", "Fixes", "Reviews"}

// zone is a pane's place on the screen, its top border included.
type zone struct {
	x, y, width int
	pane        kit.Pane
	list        kind
	detail      bool
}

// View implements kit.Screen.
func (b *Screen) View() string {
	rows := append([]string{b.progressLine()}, b.banner()...)
	for i, row := range rows {
		rows[i] = text.Truncate(row, b.c.Width)
	}
	b.zones = b.zones[:0]
	return strings.Join(append(rows, b.body(len(rows), b.c.Height-len(rows))...), "\n")
}

func (b *Screen) body(y, height int) []string {
	const previewFrom = 14 // rows, below which a narrow screen shows one pane
	width := b.c.Width
	switch {
	case b.page == streamsPage:
		return b.streamsView(height)
	case b.page != listsPage, b.reading && (b.zoomed || b.c.Narrow()):
		return b.stack(0, y, width, b.detailZone(width, height-2))
	case b.zoomed, b.c.Narrow() && height < previewFrom:
		return b.stack(0, y, width, b.tabbedList(width, height-2))
	case b.c.Narrow():
		listed := max(3, min((height-3)/2+1, len(b.lists[tasks].items)))
		return b.stack(0, y, width, b.tabbedList(width, listed), b.detailZone(width, height-3-listed))
	}
	left := min(max(42, width*3/8), 64)
	return kit.Beside(
		b.stack(0, y, left, b.listZones(left, height-4)...),
		b.stack(left, y, width-left, b.detailZone(width-left, height-2)),
	)
}

// stack draws panes, and remembers where for the mouse.
func (b *Screen) stack(x, y, width int, zones ...zone) []string {
	panes := make([]kit.Pane, len(zones))
	for i, z := range zones {
		z.x, z.y, z.width = x, y, width
		b.zones, panes[i], y = append(b.zones, z), z.pane, y+z.pane.Height+1
	}
	return kit.Stack(b.c.Theme, width, panes...)
}

// listZones gives the fixes and the reviews the rows they need, within a share
// that grows when they have the selection, and the tasks the rest.
func (b *Screen) listZones(width, room int) []zone {
	share := func(k kind) int {
		most := room / 5
		if k == b.active {
			most = room / 2
		}
		return max(1, min(len(b.lists[k].items), most))
	}
	f, r := share(fixes), share(reviews)
	return []zone{b.listZone(tasks, width, room-f-r), b.listZone(fixes, width, f), b.listZone(reviews, width, r)}
}

func (b *Screen) tabbedList(width, height int) zone {
	z := b.listZone(b.active, width, height)
	for k, title := range listTitles {
		if n := len(b.lists[k].items); n > 0 && kind(k) != tasks {
			title = fmt.Sprintf("%s %d", title, n)
		}
		z.pane.Tabs = append(z.pane.Tabs, title)
	}
	z.pane.Tab = int(b.active)
	return z
}

func (b *Screen) listZone(k kind, width, height int) zone {
	t, l, inner := b.c.Theme, &b.lists[k], kit.Inner(width)
	pane := kit.Pane{Title: listTitles[k], Height: height, Focused: k == b.active && !b.reading}
	pane.Lines = l.View(height, len(l.items), func(i int, selected bool) string {
		selected = selected && k == b.active
		lead := t.Point(selected)
		if k == tasks && b.outlined() && l.items[i].card != "" {
			lead += "  "
		}
		line := b.row(l.items[i]).draw(lead, inner)
		if selected && pane.Focused {
			return t.Highlight(line)
		}
		return line
	})
	switch {
	case len(l.items) == 0:
		pane.Lines = kit.Empty(t, b.emptyList(k), inner)
	case len(l.items) > height:
		pane.Note = t.Dim.Render(fmt.Sprintf("%d/%d", l.Cursor+1, len(l.items)))
	}
	if b.filter != "" {
		pane.Title += " /" + text.Line(b.filter)
	} else if k == b.active && b.following && b.live() {
		pane.Title += t.Dim.Render(" · following")
	}
	return zone{pane: pane, list: k}
}

func (b *Screen) emptyList(k kind) string {
	if b.filter != "" {
		return "Nothing matches. Esc clears the filter."
	}
	return [...]string{
		tasks:   "Tasks appear here once the plan is approved.",
		fixes:   "Fixes appear when something fails.",
		reviews: "Reviews appear as tasks land.",
	}[k]
}

func (b *Screen) detailZone(width, height int) zone {
	pane := kit.Pane{Title: pageTitles[b.page], Height: height, Focused: b.inReader()}
	pane.Lines = b.reader.view(b.c.Theme, kit.Inner(width), height)
	if it, ok := b.selected(); ok && b.page == listsPage {
		pane.Title = bare(b.row(it).name)
	}
	if b.tabbed() {
		pane.Tab = b.openTab()
		for _, name := range tabsOf[b.active] {
			pane.Tabs = append(pane.Tabs, string(name))
		}
	}
	if call := b.reader.about.call; call != nil {
		pane.Footer = b.streamFooter(call)
	} else if n := b.reader.passage.count; n > height || b.reader.Top() > 0 {
		pane.Footer = b.c.Theme.Dim.Render(fmt.Sprintf("%d/%d", b.reader.Top()+1, n))
	}
	return zone{pane: pane, detail: true}
}

func (b *Screen) mouse(m tea.MouseMsg) {
	i := slices.IndexFunc(b.zones, func(z zone) bool {
		return z.x <= m.X && m.X < z.x+z.width && z.y <= m.Y && m.Y <= z.y+z.pane.Height
	})
	if i < 0 {
		return
	}
	switch z, wheel := b.zones[i], kit.Wheel(m); {
	case wheel != 0 && z.detail:
		b.scroll(wheel * kit.WheelRows)
	case wheel != 0:
		b.active, b.reading = z.list, false
		b.move(wheel)
	case kit.Clicked(m):
		b.click(z, m.X-z.x, m.Y-z.y)
	}
}

func (b *Screen) click(z zone, x, y int) {
	switch at := z.pane.TabAt(x, z.width); {
	case y == 0 && at >= 0 && z.detail:
		b.turnTab(at - b.openTab())
	case y == 0 && at >= 0:
		b.active, b.following = kind(at), false
	case z.detail:
		b.reading = b.reading || b.page == listsPage
	default:
		b.active, b.reading, b.following = z.list, false, false
		b.lists[z.list].Click(y-1, len(b.lists[z.list].items))
	}
}

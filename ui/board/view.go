package board

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/ui/kit"
	"flowgate/ui/text"
)

// region is a pane's place on the screen, its top border included.
type region struct {
	x, y, width int
	pane        kit.Pane
	list        kind
	detail      bool
}

// View implements kit.Screen.
func (b *Screen) View() string {
	rows := append([]string{b.run.progressLine()}, b.banner.view(b.page, b.selectedCard())...)
	for i, row := range rows {
		rows[i] = text.Truncate(row, b.c.Width)
	}
	b.regions = b.regions[:0]
	return strings.Join(append(rows, b.body(len(rows), b.c.Height-len(rows))...), "\n")
}

func (b *Screen) body(y, height int) []string {
	const previewFrom = 14 // rows, below which a narrow screen shows one pane
	width := b.c.Width
	switch {
	case b.page == streamsPage:
		return streamsView(b.run, height)
	case b.page == timelinePage:
		return timelineView(b.run, height)
	case b.page != listsPage, b.reading && (b.zoomed || b.c.Narrow()):
		return b.stack(0, y, width, b.detailRegion(width, height-2))
	case b.zoomed, b.c.Narrow() && height < previewFrom:
		return b.stack(0, y, width, b.lists.tabbed(width, height-2, !b.reading))
	case b.c.Narrow():
		listed := max(3, min((height-3)/2+1, len(b.lists.all[b.lists.active].items)))
		return b.stack(0, y, width, b.lists.tabbed(width, listed, !b.reading), b.detailRegion(width, height-3-listed))
	}
	left := b.lists.width()
	return kit.Beside(
		b.stack(0, y, left, b.lists.stacked(left, height-4, !b.reading)...),
		b.stack(left, y, width-left, b.detailRegion(width-left, height-2)),
	)
}

// stack draws panes, and remembers where for the mouse.
func (b *Screen) stack(x, y, width int, regions ...region) []string {
	panes := make([]kit.Pane, len(regions))
	for i, z := range regions {
		z.x, z.y, z.width = x, y, width
		b.regions, panes[i], y = append(b.regions, z), z.pane, y+z.pane.Height+1
	}
	return kit.Stack(b.c.Theme, width, panes...)
}

func (b *Screen) detailRegion(width, height int) region {
	pane := b.detail.pane(width, height)
	if pane.Focused = b.inReader(); b.page != listsPage {
		pane.Title = pageTitles[b.page]
	}
	return region{pane: pane, detail: true}
}

func (b *Screen) mouse(m tea.MouseMsg) {
	i := slices.IndexFunc(b.regions, func(z region) bool {
		return z.x <= m.X && m.X < z.x+z.width && z.y <= m.Y && m.Y <= z.y+z.pane.Height
	})
	if i < 0 {
		return
	}
	switch z, wheel := b.regions[i], kit.Wheel(m); {
	case wheel != 0 && z.detail:
		b.detail.scroll(wheel * kit.WheelRows)
	case wheel != 0:
		b.lists.active, b.reading = z.list, false
		b.move(wheel)
	case kit.Clicked(m):
		b.click(z, m.X-z.x, m.Y-z.y)
	}
}

func (b *Screen) click(z region, x, y int) {
	switch at := z.pane.TabAt(x, z.width); {
	case y == 0 && at >= 0 && z.detail:
		b.detail.switchTab(at - b.detail.openTab())
	case y == 0 && at >= 0:
		b.lists.open(kind(at))
	case z.detail:
		b.reading = b.reading || b.page == listsPage
	default:
		b.reading = false
		b.lists.open(z.list)
		b.lists.all[z.list].Click(y-1, len(b.lists.all[z.list].items))
	}
}

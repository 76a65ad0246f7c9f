package kit

import (
	"fmt"
	"strings"

	"flowgate/ui/text"
)

// Layout places a main pane beside a stack of three lists. On a narrow screen it
// shows one of them at a time, under a row of tabs. The main pane is number 0, and
// the lists are 1 to 3 from the top.
type Layout struct {
	SideWidth, MainWidth int // SideWidth is 0 on a narrow screen
	Height               int // rows inside the main pane

	c      *Context
	status bool
}

// ListLengths are how many rows the second and the third list have.
type ListLengths [2]int

// Layout returns the layout for the present size, with or without a status line under the panes.
func (c *Context) Layout(status bool) Layout {
	l := Layout{c: c, Height: c.Height - 2}
	if c.Narrow() {
		l.Height--
	} else {
		l.SideWidth = min(44, c.Width*3/10)
	}
	if l.status = status; status {
		l.Height--
	}
	l.MainWidth, l.Height = c.Width-l.SideWidth, max(1, l.Height)
	return l
}

// listHeights gives the second and the third list what they need, up to a quarter each, and the first the rest.
func (l Layout) listHeights(lengths ListLengths) [3]int {
	room := l.Height - 2
	second, third := max(1, min(lengths[0], room/4)), max(1, min(lengths[1], room/4))
	return [3]int{room - second - third, second, third}
}

// PaneAt returns the pane under a cell, and the row within it.
func (l Layout) PaneAt(x, y, focus int, lengths ListLengths) (pane, row int) {
	switch {
	case l.c.Narrow():
		return focus, y - 2
	case x >= l.SideWidth:
		return 0, y - 1
	}
	list, row, heights := 0, y-1, l.listHeights(lengths)
	for ; list < 2 && row >= heights[list]; list++ {
		row -= heights[list] + 1
	}
	return list + 1, row
}

// Panes is what a Layout draws. Main and List are called only for the panes that show.
type Panes struct {
	Main    func() Pane
	List    func(pane, width, height int) Pane
	Lengths ListLengths
	Focus   int
	Tabs    []string
	Tab     int
	Status  string
}

// View draws the whole screen.
func (l Layout) View(p Panes) string {
	t, width := l.c.Theme, l.c.Width
	rows := []string{text.Truncate(" "+Tabs(t, p.Tabs, p.Tab), width)} // a wide screen has no tabs
	switch {
	case !l.c.Narrow():
		var lists []Pane
		for i, height := range l.listHeights(p.Lengths) {
			lists = append(lists, p.List(i+1, l.SideWidth, height))
		}
		rows = Beside(Stack(t, l.SideWidth, lists...), Stack(t, l.MainWidth, p.Main()))
	case p.Focus == 0:
		rows = append(rows, Stack(t, width, p.Main())...)
	default:
		rows = append(rows, Stack(t, width, p.List(p.Focus, width, l.Height))...)
	}
	if l.status {
		rows = append(rows, text.Truncate(" "+p.Status, width))
	}
	return strings.Join(rows, "\n")
}

// CountedTab names a tab, with its number of rows unless it has none.
func CountedTab(title string, rows int) string {
	if rows == 0 {
		return title
	}
	return fmt.Sprintf("%s %d", title, rows)
}

// PagerPane draws a pager with the matches of a search marked. Its footer has that search and how far the cursor is.
func (c *Context) PagerPane(p *Pager, sheet Sheet, query string) Pane {
	t := c.Theme
	rows, atEnd := p.View(sheet)
	progress, searched := "end", ""
	if !atEnd {
		progress = fmt.Sprintf("%d%%", 100*p.Cursor/sheet.Count)
	}
	if query != "" {
		searched = t.Accent.Render("/" + text.Truncate(text.Line(query), 20))
	}
	return Pane{Lines: MarkMatches(t, rows, query), Height: sheet.Height, Footer: t.Join(searched, t.Dim.Render(progress))}
}

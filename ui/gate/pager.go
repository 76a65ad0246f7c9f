package gate

import "flowgate/ui/kit"

// sheet is what the main pane scrolls through: entries of one or more rows.
type sheet struct {
	count, height int
	rows          func(entry int, selected bool) []string
	text          func(entry int) string // what a search looks in
}

func (s sheet) size(entry int) int { return len(s.rows(entry, false)) }

// pager is a cursor in a sheet. The view hangs from the cursor and not from
// its own top, so the cursor stays put while the entries around it change
// height, and only the entries in view are ever drawn.
type pager struct {
	cursor int
	y      int // the row of the view where the cursor's entry begins; it may be above it
}

const (
	margin = 2 // rows kept in view beyond the cursor
	stride = 3 // rows for a step within a tall entry
)

// settle leaves no empty rows above the first entry, and as few as it can below the last.
func (p *pager) settle(s sheet) {
	p.cursor = max(0, min(p.cursor, s.count-1))
	p.y = min(p.y, max(s.height-1, 0))
	p.fill(s)
}

func (p *pager) fill(s sheet) {
	bottom := p.y
	for i := p.cursor; i < s.count && bottom < s.height; i++ {
		bottom += s.size(i)
	}
	p.y += max(0, s.height-bottom)
	above := 0
	for i := p.cursor - 1; i >= 0 && above < p.y; i-- {
		above += s.size(i)
	}
	p.y = min(p.y, above)
}

// top returns the entry that holds a row at or above the cursor's, and the row where it begins.
func (p *pager) top(s sheet, row int) (entry, y int) {
	for entry, y = p.cursor, p.y; entry > 0 && y > row; {
		entry--
		y -= s.size(entry)
	}
	return entry, y
}

// span is the entries in view, or within some rows of it.
func (p *pager) span(s sheet, beyond int) (first, end int) {
	p.settle(s)
	first, y := p.top(s, -beyond)
	for end = first; end < s.count && y < s.height+beyond; end++ {
		y += s.size(end)
	}
	return first, end
}

// view also reports whether the sheet's end shows.
func (p *pager) view(s sheet) (rows []string, atEnd bool) {
	first, end := p.span(s, 0)
	_, y := p.top(s, 0)
	for i := first; i < end; i++ {
		rows = append(rows, s.rows(i, i == p.cursor)...)
	}
	rows = rows[min(-y, len(rows)):]
	return rows[:min(len(rows), s.height)], end == s.count && len(rows) <= s.height
}

// move takes the rows of kit.Motions: one is a step, and more are scrolled.
func (p *pager) move(s sheet, rows int) {
	p.settle(s)
	switch {
	case s.count == 0:
	case rows == 1:
		p.down(s)
	case rows == -1:
		p.up(s)
	case rows >= kit.Far:
		p.cursor, p.y = s.count-1, s.height-s.size(s.count-1)
	case rows <= -kit.Far:
		*p = pager{}
	default:
		p.scroll(s, rows)
	}
}

// down shows the rest of a tall entry before it leaves it.
func (p *pager) down(s sheet) {
	if hidden := p.y + s.size(p.cursor) - s.height; hidden > 0 {
		p.y -= min(stride, hidden)
	} else if p.cursor < s.count-1 {
		p.y += s.size(p.cursor)
		p.cursor++
		p.y = min(p.y, max(0, s.height-margin-s.size(p.cursor)))
	}
}

func (p *pager) up(s sheet) {
	if p.y < 0 {
		p.y = min(0, p.y+stride)
	} else if p.cursor > 0 {
		p.cursor--
		p.y = max(p.y-s.size(p.cursor), min(margin, s.height-s.size(p.cursor)))
	}
}

// scroll moves the view, and drags the cursor along only to keep it in sight.
func (p *pager) scroll(s sheet, rows int) {
	p.y -= rows
	p.fill(s)
	for p.y < 0 && p.cursor < s.count-1 && p.y+s.size(p.cursor) < s.height {
		p.y += s.size(p.cursor)
		p.cursor++
	}
	p.cursor, p.y = p.top(s, s.height-1)
}

// click puts the cursor on the entry at a row of the view.
func (p *pager) click(s sheet, row int) {
	p.cursor, p.y = p.top(s, row)
	for p.cursor < s.count-1 && p.y+s.size(p.cursor) <= row {
		p.y += s.size(p.cursor)
		p.cursor++
	}
}

// jump puts an entry near the top.
func (p *pager) jump(entry int) { p.cursor, p.y = entry, margin }

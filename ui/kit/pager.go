package kit

// Sheet is what a pager scrolls through: entries of one or more rows.
type Sheet struct {
	Count, Height int
	Rows          func(entry int, selected bool) []string
	Text          func(entry int) string // what a search looks in
}

func (s Sheet) size(entry int) int { return len(s.Rows(entry, false)) }

// Pager is a cursor in a sheet. The view is positioned relative to the cursor and
// not to its own top, so the cursor stays put while the entries around it change
// height, and only the entries in view are ever drawn.
type Pager struct {
	Cursor int
	Y      int // the row of the view where the cursor's entry begins; it may be above it
}

const (
	// PagerMargin is how many rows are kept in view beyond the cursor.
	PagerMargin = 2
	stepRows    = 3 // rows for a step within a tall entry
)

// clamp leaves no empty rows above the first entry, and as few as it can below the last.
func (p *Pager) clamp(s Sheet) {
	p.Cursor = max(0, min(p.Cursor, s.Count-1))
	p.Y = min(p.Y, max(s.Height-1, 0))
	p.fill(s)
}

func (p *Pager) fill(s Sheet) {
	bottom := p.Y
	for i := p.Cursor; i < s.Count && bottom < s.Height; i++ {
		bottom += s.size(i)
	}
	p.Y += max(0, s.Height-bottom)
	above := 0
	for i := p.Cursor - 1; i >= 0 && above < p.Y; i-- {
		above += s.size(i)
	}
	p.Y = min(p.Y, above)
}

// top returns the entry that holds a row at or above the cursor's, and the row where it begins.
func (p *Pager) top(s Sheet, row int) (entry, y int) {
	for entry, y = p.Cursor, p.Y; entry > 0 && y > row; {
		entry--
		y -= s.size(entry)
	}
	return entry, y
}

// Span is the entries in view, or within some rows of it.
func (p *Pager) Span(s Sheet, beyond int) (first, end int) {
	p.clamp(s)
	first, y := p.top(s, -beyond)
	for end = first; end < s.Count && y < s.Height+beyond; end++ {
		y += s.size(end)
	}
	return first, end
}

// View also reports whether the sheet's end shows.
func (p *Pager) View(s Sheet) (rows []string, atEnd bool) {
	first, end := p.Span(s, 0)
	_, y := p.top(s, 0)
	for i := first; i < end; i++ {
		rows = append(rows, s.Rows(i, i == p.Cursor)...)
	}
	rows = rows[min(-y, len(rows)):]
	return rows[:min(len(rows), s.Height)], end == s.Count && len(rows) <= s.Height
}

// Move takes the rows of Motions: one is a step, and more are scrolled.
func (p *Pager) Move(s Sheet, rows int) {
	p.clamp(s)
	switch {
	case s.Count == 0:
	case rows == 1:
		p.down(s)
	case rows == -1:
		p.up(s)
	case rows >= Far:
		p.Cursor, p.Y = s.Count-1, s.Height-s.size(s.Count-1)
	case rows <= -Far:
		*p = Pager{}
	default:
		p.scroll(s, rows)
	}
}

// down shows the rest of a tall entry before it leaves it.
func (p *Pager) down(s Sheet) {
	if hidden := p.Y + s.size(p.Cursor) - s.Height; hidden > 0 {
		p.Y -= min(stepRows, hidden)
	} else if p.Cursor < s.Count-1 {
		p.Y += s.size(p.Cursor)
		p.Cursor++
		p.Y = min(p.Y, max(0, s.Height-PagerMargin-s.size(p.Cursor)))
	}
}

func (p *Pager) up(s Sheet) {
	if p.Y < 0 {
		p.Y = min(0, p.Y+stepRows)
	} else if p.Cursor > 0 {
		p.Cursor--
		p.Y = max(p.Y-s.size(p.Cursor), min(PagerMargin, s.Height-s.size(p.Cursor)))
	}
}

// scroll moves the view, and drags the cursor along only to keep it in sight.
func (p *Pager) scroll(s Sheet, rows int) {
	p.Y -= rows
	p.fill(s)
	for p.Y < 0 && p.Cursor < s.Count-1 && p.Y+s.size(p.Cursor) < s.Height {
		p.Y += s.size(p.Cursor)
		p.Cursor++
	}
	p.Cursor, p.Y = p.top(s, s.Height-1)
}

// Click puts the cursor on the entry at a row of the view.
func (p *Pager) Click(s Sheet, row int) {
	p.Cursor, p.Y = p.top(s, row)
	for p.Cursor < s.Count-1 && p.Y+s.size(p.Cursor) <= row {
		p.Y += s.size(p.Cursor)
		p.Cursor++
	}
}

// Jump puts an entry near the top.
func (p *Pager) Jump(entry int) { p.Cursor, p.Y = entry, PagerMargin }

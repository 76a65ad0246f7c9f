package kit

// Log scrolls through entries that may each take several rows, and draws only
// those that show. The zero value follows the end; Show(0) starts at the top.
type Log struct {
	pinned     bool
	entry, row int // the first row in view

	// What the last View was given.
	height, count int
	below         bool
	rows          func(entry int) []string
}

// Following reports whether the log keeps its end in view.
func (l *Log) Following() bool { return !l.pinned }

// Below reports whether the last View left rows out below it.
func (l *Log) Below() bool { return l.below }

// Top is the first entry in view.
func (l *Log) Top() int { return l.entry }

// Show holds the log with an entry at the top, or as near as it can be.
func (l *Log) Show(entry int) { l.pinned, l.entry, l.row = true, max(0, entry), 0 }

// Scroll moves by rows of what View last drew. Reaching the end follows it again.
func (l *Log) Scroll(by int) {
	switch {
	case by <= -Far:
		l.Show(0)
	case by >= Far:
		l.pinned = false
	case l.rows != nil:
		l.pinned, l.row = true, l.row+by
		l.pinned = !l.clamp() || by < 0 && l.entry+l.row > 0
	}
}

// View returns at most height rows. It keeps rows for the next Scroll, so rows
// must go on working for every entry below count.
func (l *Log) View(height, count int, rows func(entry int) []string) []string {
	l.height, l.count, l.rows = max(0, height), count, rows
	l.below = !l.clamp()
	var view []string
	for entry := l.entry; entry < count && len(view) < l.row+l.height; entry++ {
		view = append(view, rows(entry)...)
	}
	return view[min(l.row, len(view)):min(l.row+l.height, len(view))]
}

// clamp brings the place within bounds, and reports whether the end is in view.
func (l *Log) clamp() bool {
	entry, row := l.locate(l.count, -l.height)
	if l.pinned && l.entry < l.count {
		l.entry, l.row = l.locate(l.entry, l.row)
		if l.entry < entry || l.entry == entry && l.row < row {
			return false
		}
	}
	l.entry, l.row = entry, row
	return true
}

// locate turns a row, counted from the start of an entry and possibly negative or
// past its end, into the entry that holds it and the row within that.
func (l *Log) locate(entry, row int) (int, int) {
	for row < 0 && entry > 0 {
		entry--
		row += len(l.rows(entry))
	}
	for row > 0 && entry < l.count {
		n := len(l.rows(entry))
		if row < n {
			break
		}
		entry, row = entry+1, row-n
	}
	return entry, max(0, row)
}

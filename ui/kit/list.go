package kit

import (
	"strings"

	"github.com/sahilm/fuzzy"

	"flowgate/ui/theme"
)

// List is a cursor in rows that scroll to keep it in view. The zero value is ready.
type List struct {
	Cursor int
	top    int
}

// Move moves the cursor among count rows, and stops at the ends.
func (l *List) Move(by, count int) { l.Cursor = max(0, min(l.Cursor+by, count-1)) }

// View draws only the rows that show, of count in all.
func (l *List) View(height, count int, row func(i int, selected bool) string) []string {
	l.Move(0, count)
	margin := min(2, max(0, height-1)/2)
	l.top = max(min(l.top, l.Cursor-margin), l.Cursor+margin+1-height)
	l.top = max(0, min(l.top, count-height))
	var rows []string
	for i := l.top; i < min(count, l.top+height); i++ {
		rows = append(rows, row(i, i == l.Cursor))
	}
	return rows
}

// Click moves the cursor to line y of the last View, and reports whether a row is there.
func (l *List) Click(y, count int) bool {
	if y < 0 || l.top+y >= count {
		return false
	}
	l.Cursor = l.top + y
	return true
}

// Filter returns the items that match a fuzzy pattern, the best first. An
// empty pattern matches all, in their order.
func Filter(pattern string, items []string) fuzzy.Matches {
	if pattern = strings.TrimSpace(pattern); pattern != "" {
		return wholeFirst(pattern, fuzzy.Find(pattern, items))
	}
	all := make(fuzzy.Matches, len(items))
	for i, item := range items {
		all[i] = fuzzy.Match{Str: item, Index: i}
	}
	return all
}

// wholeFirst puts the items that contain the pattern as a substring before those that
// only contain its letters in order, as nearly every long item does.
func wholeFirst(pattern string, matches fuzzy.Matches) fuzzy.Matches {
	var whole, scattered fuzzy.Matches
	pattern = strings.ToLower(pattern)
	for _, match := range matches {
		at := strings.Index(strings.ToLower(match.Str), pattern)
		if at < 0 {
			scattered = append(scattered, match)
			continue
		}
		match.MatchedIndexes = nil
		for i := range pattern {
			match.MatchedIndexes = append(match.MatchedIndexes, at+i)
		}
		whole = append(whole, match)
	}
	return append(whole, scattered...)
}

// Matched draws a match with the letters that the pattern found in the accent.
func Matched(t *theme.Theme, match fuzzy.Match) string {
	var b strings.Builder
	found := match.MatchedIndexes
	for at, r := range match.Str {
		if len(found) > 0 && found[0] == at {
			b.WriteString(t.Title.Render(string(r)))
			found = found[1:]
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

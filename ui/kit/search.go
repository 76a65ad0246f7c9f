package kit

import (
	"regexp"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// Pattern matches a query literally, ignoring case.
func Pattern(query string) *regexp.Regexp {
	return regexp.MustCompile("(?i)" + regexp.QuoteMeta(strings.ToValidUTF8(query, "")))
}

// MarkMatches returns rows with each match of query marked, and their other styles kept.
func MarkMatches(t *theme.Theme, rows []string, query string) []string {
	if query == "" {
		return rows
	}
	pattern, marked := Pattern(query), make([]string, len(rows))
	for i, row := range rows {
		var ranges []lipgloss.Range
		bare := ansi.Strip(row)
		for _, at := range pattern.FindAllStringIndex(bare, -1) {
			ranges = append(ranges, lipgloss.NewRange(text.Width(bare[:at[0]]), text.Width(bare[:at[1]]), t.Match))
		}
		marked[i] = lipgloss.StyleRanges(row, ranges...)
	}
	return marked
}

package text

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	resetStyle = "\x1b[0m"
	// closers may not begin a row of Chinese.
	closers = "，。、；：！？）》」』】"
)

// Wrap breaks s into rows of at most width cells: at line ends, at spaces,
// between Chinese characters, and inside a word only if it fills a row. A style
// that spans rows is closed on each and opened again on the next.
func Wrap(s string, width int) []string {
	var rows []string
	style := ""
	for line := range strings.SplitSeq(s, "\n") {
		for _, row := range Break(line, width) {
			row = style + trimEnd(row)
			if style = openStyle(row); style != "" {
				row += resetStyle
			}
			rows = append(rows, row)
		}
	}
	return rows
}

// trimEnd drops the spaces that end a row, and keeps the styles among them.
func trimEnd(row string) string {
	end, styles := 0, ""
	for at := 0; at < len(row); {
		cluster, _ := next(row[at:])
		if at += len(cluster); cluster[0] == ansi.ESC {
			styles += cluster
		} else if cluster != " " {
			end, styles = at, ""
		}
	}
	return row[:end] + styles
}

// Break splits one line where Wrap would, and keeps every byte: the spaces at a
// break stay at the end of their row, even beyond width.
func Break(line string, width int) []string {
	var rows []string
	start, used := 0, 0     // of this row
	breakAt, before := 0, 0 // the last place to break it, and the cells before that
	mayBreak, seenText := false, false
	for at := 0; at < len(line); {
		cluster, cells := next(line[at:])
		if cluster == " " {
			mayBreak = seenText
		} else if cells > 0 {
			if seenText && (mayBreak || cells > 1) && !strings.Contains(closers, cluster) {
				breakAt, before = at, used
			}
			for used > 0 && used+cells > width {
				if breakAt <= start {
					breakAt, before = at, used
				}
				rows, start, used = append(rows, line[start:breakAt]), breakAt, used-before
			}
			mayBreak, seenText = cells > 1, true
		}
		at, used = at+len(cluster), used+cells
	}
	return append(rows, line[start:])
}

// next returns the first style or grapheme of s, and its width.
func next(s string) (string, int) {
	if s[0] == ansi.ESC {
		sequence, _, _, _ := ansi.DecodeSequence(s, ansi.NormalState, nil)
		return sequence, 0
	}
	return ansi.FirstGraphemeCluster(s, ansi.GraphemeWidth)
}

// openStyle returns the styles that are still in force at the end of a row.
func openStyle(row string) string {
	style := ""
	for {
		at := strings.Index(row, "\x1b[")
		if at < 0 {
			return style
		}
		sequence, _ := next(row[at:])
		if style += sequence; sequence == resetStyle || sequence == ansi.ResetStyle {
			style = ""
		}
		row = row[at+len(sequence):]
	}
}

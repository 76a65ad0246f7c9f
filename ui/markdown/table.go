package markdown

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const columnGap = 2

// table is what the rows of one table share. Rows are read here because
// goldmark drops the cells that a row has beyond its header's.
type table struct {
	headings []string
	natural  []int // the widest cell of each column
}

// tableStart finds the header row among a paragraph's lines, or returns their count.
func tableStart(lines []string) int {
	for i := 1; i < len(lines); i++ {
		if line := lines[i]; strings.Trim(line, "|-: ") == "" && strings.Contains(line, "|") && strings.Contains(line, "-") {
			return i - 1
		}
	}
	return len(lines)
}

func (c *splitter) table(lines []string, line int) {
	t := &table{headings: cells(lines[0])}
	for i, source := range lines {
		p := part{kind: row, text: source, line: line + i, table: t, cells: cells(source)}
		switch i {
		case 0:
			p.kind = header
		case 1:
			continue
		}
		for column, cell := range p.cells {
			if column == len(t.natural) {
				t.natural = append(t.natural, 1)
			}
			if len(cell) > t.natural[column] {
				t.natural[column] = max(t.natural[column], ansi.StringWidth(cell))
			}
		}
		c.add(p, false)
	}
}

func cells(line string) []string {
	line = strings.TrimPrefix(strings.TrimSpace(line), "|")
	var cells []string
	start := 0
	for i := 0; i <= len(line); i++ {
		if i == len(line) && start < i || i < len(line) && line[i] == '|' && (i == 0 || line[i-1] != '\\') {
			cells = append(cells, strings.ReplaceAll(strings.TrimSpace(line[start:i]), `\|`, "|"))
			start = i + 1
		}
	}
	return cells
}

// columns shares a width among the columns, widest last. It returns nil when
// one would be too narrow to read, and the rows must become records.
func (t *table) columns(width int) []int {
	const readable = 20
	left := width - columnGap*(len(t.natural)-1)
	limit := left
	for i, need := range slices.Sorted(slices.Values(t.natural)) {
		if share := left / (len(t.natural) - i); need > share {
			if limit = share; limit < readable {
				return nil
			}
			break
		}
		left -= need
	}
	columns := make([]int, len(t.natural))
	for i, need := range t.natural {
		columns[i] = min(need, limit)
	}
	return columns
}

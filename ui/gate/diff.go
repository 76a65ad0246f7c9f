package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// diff is what changed between two revisions.
type diff struct {
	lines          []string // a unified diff, without its file names
	places         []int    // for each, the line of the later revision where it stands
	touched        []int    // the places of added and removed lines, in order
	added, removed int
}

// diffReady delivers a page's diff.
type diffReady struct {
	page *page
	diff *diff
}

func compare(before, after string) *diff {
	d, place := new(diff), 0
	_, hunks, _ := strings.Cut(udiff.Unified("before", "after", before, after), "+++ after\n")
	for line := range strings.Lines(hunks) {
		if line[0] == '@' {
			_, later, _ := strings.Cut(line, "+")
			_, _ = fmt.Sscanf(later, "%d", &place) // udiff wrote it
			place = max(0, place-1)
		}
		d.lines, d.places = append(d.lines, strings.TrimSuffix(line, "\n")), append(d.places, place)
		switch line[0] {
		case '-':
			d.touched, d.removed = append(d.touched, place), d.removed+1
		case '+':
			d.touched, d.added = append(d.touched, place), d.added+1
			place++
		case ' ':
			place++
		}
	}
	return d
}

func (d *diff) touches(line, end int) bool {
	i, _ := slices.BinarySearch(d.touched, line)
	return i < len(d.touched) && d.touched[i] < end
}

// entryAt is the first line of the diff at or after a place. A nil diff has only its top.
func (d *diff) entryAt(place int) int {
	if d == nil {
		return 0
	}
	i, _ := slices.BinarySearch(d.places, place)
	return i
}

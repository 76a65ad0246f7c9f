package plan

import (
	"path"
	"slices"
	"strings"
)

// Overlapping returns, for each entry of Files, the indexes of all the entries that
// it overlaps, itself included. It compares only entries that begin alike, so a
// long plan does not cost a comparison for every pair.
func Overlapping(patterns []string) [][]int {
	starts, sorted := make([]string, len(patterns)), make([]int, len(patterns))
	for i, pattern := range patterns {
		starts[i], sorted[i] = fixedStart(pattern), i
	}
	slices.SortFunc(sorted, func(a, b int) int { return strings.Compare(starts[a], starts[b]) })
	overlapping := make([][]int, len(patterns))
	var shorter []int // the entries whose start begins the present one's
	for _, i := range sorted {
		for len(shorter) > 0 && !strings.HasPrefix(starts[i], starts[shorter[len(shorter)-1]]) {
			shorter = shorter[:len(shorter)-1]
		}
		for _, j := range shorter {
			if Overlap(patterns[i:i+1], patterns[j:j+1]) {
				overlapping[i], overlapping[j] = append(overlapping[i], j), append(overlapping[j], i)
			}
		}
		overlapping[i], shorter = append(overlapping[i], i), append(shorter, i)
	}
	return overlapping
}

// fixedStart is the text that begins every path that an entry of Files can name.
func fixedStart(pattern string) string {
	pattern = path.Clean(pattern)
	mark := strings.IndexAny(pattern, globMarks)
	switch {
	case pattern == ".", mark >= 0 && !strings.Contains(pattern, "/"):
		return ""
	case mark >= 0:
		return pattern[:mark]
	}
	return pattern
}
